"""Writes one screen as Markdown: its title, paragraphs, lists, tables and code."""

import math
import re
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from vidtext.assembly.layout import blocks
from vidtext.assembly.passages import are_level, captions, height, is_column, joined, needs_no_space
from vidtext.formats import grids
from vidtext.formats.editing import columns
from vidtext.formats.escaping import printable
from vidtext.formats.grids import pitch
from vidtext.results import Line, enclosing
from vidtext.text.direction import is_rtl

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=:]")
# Before an amount, as in "> 90%", the sign is no bullet.
_MARKER = re.compile(
    r"[•·▪■●○◦・]\s*|[-–—*»°]\s+|>\s+(?![$€£¥]?\d)|(?P<number>\d{1,2})[.)]\s+|(?=[a-h]\)\s)"
)
_STOPS = tuple(".!?:。！？：")
_LARGER = 1.2  # How much larger type must be to stand out.


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable(text).strip())
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", text)  # It would begin a list.


@dataclass
class _Entry:
    """A paragraph or list item."""

    rows: list[Line]

    @property
    def text(self) -> str:
        return joined(row.text for row in self.rows)

    @property
    def size(self) -> float:
        return median(map(_size, self.rows))

    @property
    def marker(self) -> re.Match[str] | None:
        return _MARKER.match(self.rows[0].text)


def render(lines: list[Line], aspect: float) -> tuple[str, list[str]]:
    """Return a screen's title, which may be empty, and its blocks in reading order."""
    lines = grids.levelled(lines, aspect)
    ready: dict[int, str] = {}  # The Markdown of what is set aside, by its stand-in's identity.
    stand_ins: list[Line] = []

    def set_aside(parts: list[Line], text: str, among: list[Line]) -> list[Line]:
        stand_ins.append(replace(parts[0], box=enclosing(part.box for part in parts)))
        ready[id(stand_ins[-1])] = text
        taken = set(map(id, parts))
        return [line for line in among if id(line) not in taken]

    for passage in captions(filter(is_column, lines)):
        lines = set_aside(passage, _paragraph([_Entry([line]) for line in passage]), lines)
    for listing in grids.listings(lines):
        lines = set_aside(listing, _code(listing), lines)
    rows = grids.whole_rows(lines)
    for table in grids.tables(rows):
        rows = set_aside([cell for band in table for cell in band if cell], _table(table), rows)

    flows: list[list[Line]] = []
    for row in (row for block in blocks(rows + stand_ins) for row in block):
        if flows and not {id(row), id(flows[-1][-1])} & set(ready) and _is_below(row, flows[-1]):
            flows[-1].append(row)
        else:
            flows.append([row])
    written = [ready.get(id(flow[0])) or _entries(flow) for flow in flows]
    usual = median([_size(row) for row in rows] or [0])
    title = _title([e for c in written if not isinstance(c, str) for e in c], stand_ins)
    parts: list[str] = []
    for column in written:
        if isinstance(column, str):
            parts.append(column)
        else:
            parts += _column([entry for entry in column if entry is not title], usual)
    return escaped(title.text) if title else "", parts


def _size(row: Line) -> float:
    """A row's height depends on its ascenders, and its letters' width on its words: use both."""
    return math.sqrt(max(height(row) * pitch(row), 0))


def _is_below(row: Line, flow: list[Line]) -> bool:
    left, _, right, _ = enclosing(line.box for line in flow[-3:])
    return row.box[1] > flow[-1].box[1] and row.box[0] < right and left < row.box[2]


def _code(lines: list[Line]) -> str:
    text = "\n".join(map(printable, grids.code_rows(lines)))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _table(table: grids.Table) -> str:
    cells = [[escaped(cell.text) if cell else "" for cell in band] for band in table]
    cells.insert(1, ["---"] * len(cells[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _entries(flow: list[Line]) -> list[_Entry]:
    entries: list[_Entry] = []
    for index, row in enumerate(flow):
        if entries and _wraps(entries[-1], row, flow[max(index - 8, 0) : index + 8]):
            entries[-1].rows.append(row)
        else:
            entries.append(_Entry([row]))
    return entries


def _wraps(entry: _Entry, row: Line, near: list[Line]) -> bool:
    """Whether a row goes on from the one above, because its first word had no room there."""
    above = entry.rows[-1]
    alike = 1 / 1.3 < _size(row) / (_size(above) or 1) < 1.3
    if _MARKER.match(row.text) or not alike or row.box[1] - above.box[3] > 1.4 * height(row):
        return False
    widest = max(line.box[2] - line.box[0] for line in near if _size(line) < 1.3 * _size(above))
    unspaced = needs_no_space(row.text[0])
    first_word = pitch(row) * (4 if unspaced else len(row.text.split()[0]) + 3)
    is_full = above.box[2] - above.box[0] + first_word > 0.9 * widest
    if entry.marker:  # An item's further rows begin under its text.
        hangs = 0.8 < (_indent(row) - _indent(entry.rows[0])) / pitch(row) < 6
        is_flush = abs(_indent(row) - _text_margin(entry)) < 0.8 * pitch(row)
        return hangs and len(above.text) > 15 and (is_full or (is_flush and row.text[0].islower()))
    shift = abs(_indent(row) - _indent(above)) / pitch(row)
    is_centred = shift > 0.4 and _share_centre(row, above)
    if above.text.endswith(_STOPS) or not (shift < 2.5 or is_centred):
        return False
    if row.text[0].islower():
        is_prose = not entry.text[0].islower() or (is_full and len(above.text) > 50)
        return is_prose and len(above.text) > 0.4 * len(row.text)
    caseless = row.text[0].isalpha() and not row.text[0].isupper() and columns(above.text) >= 20
    return is_full and (caseless or is_centred or len(entry.rows) > 2 or above.text[-1] == ",")


def _share_centre(first: Line, second: Line) -> bool:
    return abs(sum(first.box[::2]) - sum(second.box[::2])) < 2 * pitch(first)


def _indent(row: Line) -> float:
    return 1 - row.box[2] if is_rtl(row.text) else row.box[0]


def _title(entries: list[_Entry], stand_ins: list[Line]) -> _Entry | None:
    """Return the first entry in large type, if it is also the highest and stands alone."""
    tops = sorted(entry.rows[0].box[1] for entry in entries)
    upper = [e for e in entries if len(e.text) > 2 and e.rows[0].box[1] <= tops[len(tops) // 2]]
    largest = max((entry.size for entry in upper), default=0)
    large = [entry for entry in upper if entry.size * _LARGER > largest]
    if not large or large[0].marker or len(large[0].text) > 120:
        return None
    title, top = large[0], large[0].rows[0]
    others = [_size(row) for entry in entries if entry is not title for row in entry.rows]
    rivals = [entry.rows[0] for entry in large[1:]] + stand_ins
    is_first = all(x.box[1] > top.box[1] and not are_level(x, top) for x in rivals)
    return title if is_first and title.size > 1.1 * median(others or [0]) else None


def _column(entries: list[_Entry], usual: float) -> list[str]:
    """Split a column at its headings and wide gaps, and write each part."""
    parts: list[list[_Entry]] = []
    for entry in entries:
        if parts and _belong_together(parts[-1][-1], entry):
            parts[-1].append(entry)
        else:
            parts.append([entry])
    texts = []
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        first = part[0]
        heads = following and first.size > _LARGER * max(following[0].size, 0.9 * usual)
        if heads and len(part) == 1 and not first.marker and len(first.text) < 80:
            texts.append(f"### {escaped(first.text)}")
        else:
            texts += (_list(x) if _is_list(x) else _paragraph(x) for x in _around_lists(part))
    return texts


def _around_lists(entries: list[_Entry]) -> list[list[_Entry]]:
    """Part a list from the prose before and after it, which begins left of its items' text."""
    marked = [entry for entry in entries if entry.marker]
    margin = min(map(_text_margin, marked), default=0)

    def is_outside(entry: _Entry) -> bool:
        return not entry.marker and _text_margin(entry) < margin - pitch(entry.rows[0])

    outside = list(filter(is_outside, entries))
    # Or they are the upper level of an outline, whose bullets are pictures.
    if len(outside) > 1 and not any(entry.text.endswith(_STOPS) for entry in outside):
        return [entries]
    return [list(group) for _, group in groupby(entries, is_outside)]


def _belong_together(above: _Entry, entry: _Entry) -> bool:
    first, last = entry.rows[0], above.rows[-1]
    gap = (first.box[1] - last.box[3]) / max(height(first), height(last), 1e-6)
    nested = abs(_indent(first) - _indent(above.rows[0])) > 1.5 * pitch(first)
    if above.marker or (nested and not _share_centre(first, last) and gap < 2.5):
        return gap < 4 and 1 / 1.5 < above.size / (entry.size or 1) < 1.5
    return gap < 2 and 1 / _LARGER < above.size / (entry.size or 1) < _LARGER


def _is_list(entries: list[_Entry]) -> bool:
    """The reader often misses bullets, so short rows flush with one another count too."""
    rows = [entry.rows[0] for entry in entries]
    if any(entry.marker for entry in entries):
        return True
    centred = all(_share_centre(row, rows[0]) for row in rows)
    are_items = all(len(entry.rows) <= 2 and not entry.text[0].islower() for entry in entries)
    levels = _levels(entries)
    is_outline = max(levels) > 0 and levels.count(0) > 1
    return len(entries) > 2 and not centred and (are_items or is_outline)


def _text_margin(entry: _Entry) -> float:
    """Return where the text begins, since a bullet may be read in one row and not in another."""
    row = entry.rows[0]
    if entry.marker and len(row.words) > 1 and not row.path and len(row.words[0].text) <= 3:
        return _indent(replace(row, box=enclosing(word.box for word in row.words[1:])))
    return _indent(row) + (entry.marker.end() * pitch(row) if entry.marker else 0)


def _levels(entries: list[_Entry]) -> list[int]:
    levels, margins = [], list[float]()
    for entry in entries:
        margin, slack = _text_margin(entry), 1.2 * pitch(entry.rows[0])
        while margins and margin < margins[-1] - slack:
            margins.pop()
        if not margins or margin > margins[-1] + slack:
            margins.append(margin)
        levels.append(len(margins) - 1)
    return levels


def _list(entries: list[_Entry]) -> str:
    items = []
    for entry, level in zip(entries, _levels(entries), strict=True):
        number = entry.marker and entry.marker["number"]
        text = entry.text[entry.marker.end() :] if entry.marker else entry.text
        items.append(f"{'    ' * level}{f'{number}.' if number else '-'} {escaped(text)}")
    return "\n".join(items)


def _paragraph(entries: list[_Entry]) -> str:
    """Rows of their own, as in an address, keep their breaks. Wrapped ones are paragraphs."""
    is_prose = any(len(entry.rows) > 1 for entry in entries)
    return ("\n\n" if is_prose else "  \n").join(escaped(entry.text) for entry in entries)
