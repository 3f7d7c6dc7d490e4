"""Remembers lines by place, and finds those that read on from one, however full the screen is."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product

from vidtext.assembly.passages import WIDEST_SPACE, caption_distance, row_distance, side_distance
from vidtext.results import Line
from vidtext.text.direction import is_rtl

REMEMBERED_LINES = 150  # Of those that have ended.
_CONTEXT_WORDS = 24  # On either side of a line.
_AT_ONCE = 0.1  # Seconds.
_COLUMNS, _BANDS = 16, 64
_REACH = 7.5  # In a line's heights: how far from its top the top of the next row may be.

_Distance = Callable[[Line, Line], float | None]


class Neighbours:
    def __init__(self) -> None:
        self.lines: dict[int, Line] = {}
        self._cells: dict[tuple[int, int], set[int]] = defaultdict(set)
        self._ended: deque[int] = deque()
        # Short captions jump about the picture, so they are also looked for among the latest.
        self._latest: deque[int] = deque(maxlen=2 * REMEMBERED_LINES)

    def remember(self, line: Line, ended: bool) -> int | None:
        """Take note of a line's latest state. Return the id of the line that made room for it."""
        self._forget(line.id)
        self.lines[line.id] = line if ended else replace(line, end=math.inf)
        self._latest.append(line.id)
        for cell in _cells(line):
            self._cells[cell].add(line.id)
        if ended:
            self._ended.append(line.id)
        if len(self._ended) <= REMEMBERED_LINES:
            return None
        self._forget(oldest := self._ended.popleft())
        return oldest

    def passages(self, line: Line) -> Iterator[list[Line]]:
        """Yield a line among the rows and captions before and after it, in reading order.

        Where captions change beside a row that stays, such as a title, a second one leaves it out.
        Words or letters that are spaced so widely that each is a line make another.
        """
        before, after = self._chain(line, forwards=False), self._chain(line, forwards=True)
        yield [*before[::-1], line, *after]
        if any(
            row_distance(upper, lower) is not None for lower, upper in pairwise([line, *before])
        ):
            without = self._chain(line, forwards=False, past_standing=True)
            if without != before:
                yield [*without[::-1], line, *after]
        level = [
            *self._beside(line, forwards=False)[::-1],
            line,
            *self._beside(line, forwards=True),
        ]
        if len(level) > 1:
            yield level[::-1] if is_rtl(line.text) else level

    def _forget(self, line_id: int) -> None:
        if line := self.lines.pop(line_id, None):
            for cell in _cells(line):
                self._cells[cell].remove(line_id)

    def _chain(self, line: Line, forwards: bool, past_standing: bool = False) -> list[Line]:
        chain, words = {line.id: line}, 0
        while words < _CONTEXT_WORDS:
            following = self._next_row(line, forwards, chain)
            if not following or (past_standing and following.start < line.start - _AT_ONCE):
                following = self._next_caption(line, forwards, chain, past_standing) or following
            if not following:
                break
            line = chain[following.id] = following
            words += len(line.words)
        return list(chain.values())[1:]

    def _beside(self, line: Line, forwards: bool) -> list[Line]:
        chain: list[Line] = []
        while len(chain) < _CONTEXT_WORDS:
            others = self._known(self._around(line, 1, WIDEST_SPACE), ())
            if not (following := _nearest(line, others, side_distance, forwards)):
                break
            chain.append(line := following)
        return chain

    def _next_row(self, line: Line, forwards: bool, taken: Container[int]) -> Line | None:
        others = self._known(self._around(line), taken)
        # The caption before may not have been reported as ended yet.
        own = [other for other in others if abs(other.start - line.start) < _AT_ONCE]
        return _nearest(line, own, row_distance, forwards) or _nearest(
            line, others, row_distance, forwards
        )

    def _next_caption(
        self, line: Line, forwards: bool, taken: Container[int], past_standing: bool
    ) -> Line | None:
        others = self._known(self._around(line).union(self._latest), taken)
        row = _nearest(line, _in_turn(line, others, forwards), caption_distance, forwards)
        # A caption is entered by its top row, and left by its bottom one.
        for _ in range(_CONTEXT_WORDS):
            outer = row and self._next_row(row, not forwards, taken)
            if not row or not outer or abs(outer.start - row.start) >= _AT_ONCE:
                break
            if past_standing and outer.end > row.end + _AT_ONCE:
                break
            row = outer
        return row

    def _around(self, line: Line, heights: float = _REACH, across: float = 0.0) -> set[int]:
        down = heights * (line.box[3] - line.box[1])
        return set().union(*(self._cells[cell] for cell in _cells(line, down, across)))

    def _known(self, ids: Iterable[int], taken: Container[int]) -> list[Line]:
        return [
            line for id in ids if id not in taken and (line := self.lines.get(id)) and line.words
        ]


def _in_turn(line: Line, others: list[Line], forwards: bool) -> list[Line]:
    """Rolling rows all appear in one place. Of those, keep the one next in time."""
    apart = {
        other.id: abs(other.start - line.start)
        for other in others
        if (other.start > line.start if forwards else other.start < line.start)
        and (line if forwards else other).end == math.inf
        and other.box[1] < (line.box[1] + line.box[3]) / 2 < other.box[3]
        and min(line.box[2], other.box[2]) > max(line.box[0], other.box[0])
    }
    least = min(apart.values(), default=0)
    return [other for other in others if apart.get(other.id, 0) < least + _AT_ONCE]


def _nearest(line: Line, others: list[Line], distance: _Distance, forwards: bool) -> Line | None:
    links = [
        (apart, other.box[1] if forwards else -other.box[1], other.id, other)
        for other in others
        if (apart := distance(line, other) if forwards else distance(other, line)) is not None
    ]
    return min(links)[3] if links else None


def _cells(line: Line, down: float = 0.0, across: float = 0.0) -> Iterator[tuple[int, int]]:
    """Yield the cells of a grid that lie along a line's top edge, or this near to it."""

    def span(start: float, stop: float, count: int) -> range:
        first, last = (min(max(int(edge * count), 0), count - 1) for edge in (start, stop))
        return range(first, last + 1)

    left, top, right, _ = line.box
    return product(
        span(left - across, right + across, _COLUMNS), span(top - down, top + down, _BANDS)
    )
