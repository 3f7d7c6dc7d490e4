"""Reads lists of terms, typed a row each or saved from a spreadsheet.

A row that is taken for a term by mistake would match nothing, and every upload would pass. So
whatever is not plainly one term is refused.
"""

import csv
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from vidtext.errors import InputError, OptionError
from vidtext.moderation.patterns import compile_pattern
from vidtext.moderation.terms import Term, is_pattern, key_of, why_never_read

Row = tuple[int, list[str]]  # Its number, and its cells.

_LONGEST_TERM, _MOST_FAULTS_SHOWN, _MOST_TITLE_ROWS = 200, 10, 10
_COLUMNS = {
    "category": r"(\w+ )?(categor(y|ies|ie|ia|ía)|catégorie|kategorie|type|topic|reason|label)",
    "severity": r"(\w+ )?(severity|level|priority|risk)",
    "term": r"((block|bann|bad|forbidden|prohibited|allow|search)\w* ?)?"
    r"(terms?|(key)?words?|phrases?|patterns?)|(block|black|deny|allow)list|text",
}
_SEVERITY = re.compile(
    r"(very )?(low|high)|med(ium)?|moderate|mild|minor|major|strong|severe|critical|info|warn(ing)?"
    r"|review|block|p?\d+([.,]\d+)?|",
    re.I,
)
_COMMENT = re.compile(r"(#+|//)(\s|$)")
_ADDRESS = re.compile(r"(https?://|www\.)\S+", re.I)
_NOT_ONE_TERM = [
    (re.compile(pattern), cause)
    for pattern, cause in (
        (
            r"^[\[{]|^[\]}],?$|</?\w[^<>]*>|^\*\*\w.*\*\*$|^`.*`$",
            "looks like JSON or markup; save plain text or CSV",
        ),
        (
            r"\\|\.[*+]|\w[\[{].*[\]}]|^\^|\(\?|\(\w*\|",
            "looks like a regular expression; put it between slashes",
        ),
        (r"^/.+/[gimsux]+$", "has flags after its last slash; drop them, as case is ignored"),
        (r"[^\W\d]\([^\W\d]+\)", "has optional letters; list each spelling, or end it with *"),
        (r"[\x01-\x08\x0e-\x1f]", "holds control codes"),
        (
            r"^%\w.*%$|^%[^\W\d]|[^\W\d]%$|[^\W\d]\?[^\W\d]",
            "has % or ? as a wildcard; use * at a word's end, or an /expression/",
        ),
        (
            r"^#[A-Z/0]+[?!]$|^\d[.,]\d+E\+\d+$|^=\S",
            "is a spreadsheet's formula, error or rounding",
        ),
        (
            r"^(\d+\.|\(?(\d+|[a-z])\))\s+\D",
            "looks like an item of a numbered list; remove the number",
        ),
        (
            r"\s(#|//|--)(\s|$)|\s\s#|\s\(\D*\)$",
            "seems to hold a comment; give it a row of its own",
        ),
        (
            r"(?<!\d),|,(?!\d)|[;\t-\r\x85\u2028\u2029，、；،؛]"
            r'|"\s+"|[a-z"] (OR|AND) [a-z"]|\s[·•]\s'
            r"|\s\|\s|\w\w\|\w\w|\s/\s|\S {3,}\S|\w ?(: |=)|\D\s[-–—]\s",
            "looks like several terms or columns; put each term on a row of its own, head the "
            "columns term,category,severity, or drop the punctuation from a phrase",
        ),
    )
]


def read_terms(path: str | os.PathLike[str]) -> list[Term]:
    """Read a UTF-8 file with one term to a row, and perhaps its category and severity."""
    try:
        return parse_terms(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse_terms(data: bytes, name: str) -> list[Term]:
    """Read the contents of a term file. A `name` in .csv or .tsv says that it is a table."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{name}: it is not UTF-8 text; save it as UTF-8 text or CSV UTF-8")
    terms, faults = [], []
    try:
        columns, rows = _table(text, name.lower().endswith((".csv", ".tsv")))
    except ValueError as error:
        raise InputError(f"{name}, {error}") from None
    for number, cells in rows:
        try:
            terms.append(_term(cells, columns))
        except ValueError as error:
            faults.append(f"{name}, row {number}: {error}")
    if faults:
        more = len(faults) - _MOST_FAULTS_SHOWN
        shown = faults[:_MOST_FAULTS_SHOWN] + [f"and {more:,} more rows"] * (more > 0)
        raise InputError(". ".join(shown))
    return terms


def _table(text: str, is_table: bool) -> tuple[list[str], list[Row]]:
    """Return the name of each column, and the rows that hold terms."""
    lines = io.StringIO(text, newline=None).readlines()
    if lines and re.fullmatch(r"sep=.\n", lines[0]):
        lines[0], is_table = "\n", True
    lines = ["\n" if _COMMENT.match(line.lstrip(' "')) else line for line in lines]
    filled = [index for index, line in enumerate(lines) if line.strip(",; \t\n")]
    for index in filled[:_MOST_TITLE_ROWS]:
        for delimiter in "\t;,":
            cells = next(_rows([lines[index][:1000]], delimiter, strict=False), (0, []))[1]
            columns = list(map(_column, cells))
            is_header = "term" in columns or {"category", "severity"} <= set(columns)
            named = sum(map(bool, columns))
            is_first = index == filled[0] and (is_table or len(cells) > 1)
            if is_header and (named > 1 or is_first):
                return columns, _below_header(list(_rows(lines, delimiter)), index + 1, columns)
    plain = [(index + 1, [lines[index].strip()]) for index in filled]
    # A row of a plain list may hold an expression's commas, but tabs come from a spreadsheet.
    others = "".join(cells[0] for _, cells in plain if not is_pattern(cells[0]))
    if not is_table and "\t" not in others:
        return ["term"], plain
    delimiter = "\t" if "\t" in others else max(",;", key=others.count)
    rows = list(_rows(lines, delimiter))
    _check_order_of_columns(rows)
    return ["term", "category", "severity"], rows


def _rows(lines: list[str], delimiter: str, strict: bool = True) -> Iterator[Row]:
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"row {number}: its quotes do not pair up ({error})") from None


def _column(heading: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", heading.casefold()))
    return next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, words)), "")


def _below_header(rows: list[Row], header: int, columns: list[str]) -> list[Row]:
    if columns.count("term") != 1:
        raise ValueError(f"row {header}: exactly one column must be headed term, word or phrase")
    for number, cells in rows:
        # Above the header there may be a title, but terms would be lost.
        if number < header and sum(map(bool, cells)) > 1:
            raise ValueError(f"row {number}: it stands above the header, in row {header}")
    return [row for row in rows if row[0] > header]


def _check_order_of_columns(rows: list[Row]) -> None:
    """With no header, only the cells can show that they are a term, a category and a severity."""
    advice = "put each term on a row of its own, or head the columns term,category,severity"
    wide = [row for row in rows if len(row[1]) > 1]
    for number, cells in wide:
        if len(cells) > 3 or not _SEVERITY.fullmatch("".join(cells[2:])):
            raise ValueError(
                f"row {number}: its cells are no term, category and severity; {advice}"
            )
    if not wide:
        return
    firsts, seconds = ({cells[column] for _, cells in wide} for column in (0, 1))
    is_list = len(wide) == 1 and len(wide[0][1]) == 2
    # The first row may be a header in other words, such as "id,name" or "category,name".
    is_numbered = all(re.fullmatch(r"\d{1,6}", cells[0]) for _, cells in wide[1:] or wide)
    is_misplaced = _column(wide[0][1][0]) in ("category", "severity")
    if is_list or is_numbered or is_misplaced or len(firsts) < min(len(seconds), 0.8 * len(wide)):
        raise ValueError(f"row {wide[0][0]}: it is unclear which cells are terms; {advice}")


def _term(cells: list[str], columns: list[str]) -> Term:
    if len(cells) > len(columns):
        raise ValueError("it has more cells than the header")
    values = dict(zip(columns[: len(cells)][::-1], cells[::-1], strict=True))
    text = values.get("term", "")
    if len(text) > _LONGEST_TERM:
        raise ValueError(f"over {_LONGEST_TERM} characters; put each term on a row of its own")
    if is_pattern(text):
        try:
            compile_pattern(text)
        except OptionError as error:
            raise ValueError(str(error)) from None
    else:
        text = _one_term(text)
    return Term(text, values.get("category") or None, values.get("severity") or None)


def _one_term(text: str) -> str:
    text = re.sub(r"^[-*•]\s+(?=\w)", "", text).rstrip(",;")  # A bullet, or empty cells.
    if not text.isalpha() and not _ADDRESS.fullmatch(text):
        for pattern, cause in _NOT_ONE_TERM:
            if pattern.search(text):
                raise ValueError(f"{text!r} {cause}")
    if why := why_never_read(text):
        raise ValueError(f"{text!r} can never match: {why}")
    if not key_of(text):
        raise ValueError("it has no term")
    return " ".join(text.split())
