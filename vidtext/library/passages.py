"""The unit that the word index finds: a few seconds of lines, with those that are near them."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from vidtext.assembly import passages
from vidtext.formats.escaping import to_json
from vidtext.library import terms
from vidtext.results import Box, Line

NEAR = 5.0  # Seconds between two captions whose words still count as together.
_LONGEST = 15.0  # Seconds in which a passage's own lines begin.
# Characters. PostgreSQL indexes at most 1 MB of terms for a row.
_MOST_OWN, _MOST_BORROWED = 8_000, 24_000


class Row(NamedTuple):
    number: int  # In the file. A row that reads on from another has the next number.
    text: str
    start: float
    end: float
    box: Box
    is_caption: bool
    is_own: bool = True  # A passage reports only the hits that have a row of its own.


def are_near(first: Row, second: Row) -> bool:
    """Whether two rows are on one slide, or within a few seconds of captions."""
    gap = max(first.start, second.start) - min(first.end, second.end)
    # Slides overlap a little as they dissolve.
    overlap = min(0.5, (first.end - first.start) / 2, (second.end - second.start) / 2)
    return gap <= (NEAR if first.is_caption and second.is_caption else -overlap)


def records(lines: Sequence[Line]) -> Iterator[dict[str, Any]]:
    """Yield the values of each passage's columns."""
    rows = sorted(_rows(lines), key=lambda row: (row.start, row.number))
    earlier: list[Row] = []
    at = 0
    while at < len(rows):
        start = rows[at].start
        own = _at_most(_MOST_OWN, (rows[i] for i in range(at, len(rows))), start + _LONGEST)
        near = (row for row in earlier if row.end >= start - NEAR * row.is_caption)
        earlier = [row._replace(is_own=False) for row in _at_most(_MOST_BORROWED, near)]
        passage = sorted(earlier + own)
        yield {"rows": to_json(passage), "terms": _terms(passage)}
        earlier, at = own[::-1] + earlier, at + len(own)


def loaded(stored: str) -> list[Row]:
    return [*map(Row._make, json.loads(stored))]


def texts(stored: str) -> list[str]:
    return [text for _, text, *_ in json.loads(stored)]


def runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Split a passage where a phrase cannot run on."""
    for _, group in groupby(enumerate(rows), lambda pair: pair[1].number - pair[0]):
        yield [row for _, row in group]


def _rows(lines: Sequence[Line]) -> Iterator[Row]:
    number = 0
    for run in passages.runs(lines):
        in_turns = len({line.start for line in run}) > 1
        for line in run:
            text = f"{line.text} … {line.last_text}" if line.last_text else line.text
            is_caption = line.role == "subtitle" or (in_turns and passages.is_caption([line]))
            yield Row(number := number + 1, text, line.start, line.end, line.box, is_caption)
        number += 1


def _at_most(characters: int, rows: Iterator[Row], until: float = float("inf")) -> list[Row]:
    taken: list[Row] = []
    for row in rows:
        characters -= len(row.text)
        if taken and (characters < 0 or row.start >= until):
            break
        taken.append(row)
    return taken


def _terms(rows: list[Row]) -> str:
    found: set[str] = set()
    for run in runs(rows):
        words = [word for row in run for word in terms.words_of(row.text)]
        found.update(map(terms.term, words), terms.pair_terms(words))
    return " ".join(sorted(found))
