"""Which lines read on from one another: the next row of a caption, or the next caption."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from vidtext.results import Box, Line, enclosing
from vidtext.text.direction import is_rtl
from vidtext.text.folding import is_unspaced

WIDEST_SPACE = 0.25  # Of the picture's width.
_LONGEST_PAUSE = 1.0  # Seconds between captions.
_LONGEST_UNSURE_CAPTION = 4.0  # Seconds.
_MOST_AT_ONCE = 200
AT_ONCE = 0.3  # Seconds within which two rows come or go together.
_WIDE_PUNCTUATION = re.compile("[\u3000-\u303f\uff00-\uff65]")


def joined(texts: Iterable[str]) -> str:
    """Join rows or captions with a space, except within a script that has none."""
    parts: list[str] = []
    for text in filter(None, texts):
        if parts and not (needs_no_space(parts[-1][-1]) and needs_no_space(text[0])):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def needs_no_space(char: str) -> bool:
    return is_unspaced(char) or bool(_WIDE_PUNCTUATION.match(char))


def height(line: Line) -> float:
    return line.box[3] - line.box[1]


def is_column(line: Line) -> bool:
    """Whether a line reads downwards, as Chinese and Japanese may. The next is then to its left."""
    return abs(line.angle + 90) < 10


def turned(box: Box) -> Box:
    """Turn a column into a row, so that the column to its left is the row below."""
    left, top, right, bottom = box
    return top, 1 - right, bottom, 1 - left


def are_level(first: Line, second: Line) -> bool:
    shared = min(first.box[3], second.box[3]) - max(first.box[1], second.box[1])
    return shared > 0.6 * min(height(first), height(second))


def one_row(pieces: list[Line]) -> Line:
    """Join lines that stand side by side."""
    if len(pieces) == 1:
        return pieces[0]
    main = max(pieces, key=lambda piece: len(piece.text))
    pieces = sorted(pieces, key=lambda piece: piece.box[0], reverse=is_rtl(main.text))
    return replace(
        main,
        text=" ".join(piece.text for piece in pieces),
        start=min(piece.start for piece in pieces),
        end=max(piece.end for piece in pieces),
        box=enclosing(piece.box for piece in pieces),
        words=tuple(word for piece in pieces for word in piece.words),
    )


def overlapping(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Yield the indices of lines that are shown at one time. `lines` are sorted by start."""
    showing: list[int] = []
    for index, line in enumerate(lines):
        showing = [other for other in showing[-_MOST_AT_ONCE:] if lines[other].end >= line.start]
        yield from ((other, index) for other in showing)
        showing.append(index)


def side_by_side(lines: list[Line], belong: Callable[[Line, Line], bool]) -> list[list[int]]:
    """Group the pieces of each row that end together, and that `belong`, left before right."""
    links = []
    for pair in overlapping(lines):
        left, right = sorted(pair, key=lambda index: lines[index].box[0])
        first, second = lines[left], lines[right]
        gap = second.box[0] - first.box[2]
        if (
            -0.01 < gap < WIDEST_SPACE
            and abs(first.end - second.end) < AT_ONCE
            and max(first.start, second.start) < min(first.end, second.end) - 0.05
            and are_level(first, second)
            and belong(first, second)
        ):
            links.append((gap, left, right))
    return chains(len(lines), links)


def chains(count: int, links: Iterable[tuple[float, int, int]]) -> list[list[int]]:
    """String indices together by links of (distance, first, second). The nearest join first."""
    following: dict[int, int] = {}
    # Each chain's first index by its last, and its last by its first.
    first_of, last_of = {i: i for i in range(count)}, {i: i for i in range(count)}
    for _, before, after in sorted(links):
        if before in first_of and after in last_of and first_of[before] != after:
            following[before] = after
            first, last = first_of.pop(before), last_of.pop(after)
            first_of[last], last_of[first] = first, last
    found = []
    for index in last_of:
        found.append([index])
        while found[-1][-1] in following:
            found[-1].append(following[found[-1][-1]])
    return sorted(found, key=min)


def row_distance(first: Line, second: Line) -> float | None:
    """Return how far below `first` the row `second` stands, if the two belong to one caption."""
    if not together(first, second) or is_column(first) != is_column(second):
        return None
    upper, lower = _boxes_at_one_time(first, second)
    if is_column(first):
        upper, lower = turned(upper), turned(lower)
    (left, top, right, bottom), (other_left, other_top, other_right, other_bottom) = upper, lower
    low, high = sorted((bottom - top, other_bottom - other_top))
    gap = other_top - bottom
    stacked = min(right, other_right) > max(left, other_left) and -0.5 * low < gap < 1.5 * high
    return max(gap, 0) if stacked and high < 3 * low else None


def _boxes_at_one_time(first: Line, second: Line) -> tuple[Box, Box]:
    """A moving line's own box is from the middle of its time, when rolling rows are all alike."""
    if first.path and second.path:
        start = max(first.path[0].time, second.path[0].time)
        end = min(first.path[-1].time, second.path[-1].time)
        if start < end:
            return first.box_at((start + end) / 2), second.box_at((start + end) / 2)
        if _rolls_on(first) and _rolls_on(second):
            return first.box_at(start), second.box_at(start)
    return first.box, second.box


def _rolls_on(line: Line) -> bool:
    """Whether a line that is still up was going up or down the picture when it was last seen."""
    first, last = line.path[0].box, line.path[-1].box
    return line.end == math.inf and abs(last[1] - first[1]) > abs(last[0] - first[0])


def side_distance(first: Line, second: Line) -> float | None:
    """Return how far right of `first` `second` stands, if they are parts of one row.

    Lone words and letters may stand far apart.
    """
    level = first.box[1] < (second.box[1] + second.box[3]) / 2 < first.box[3]
    gap = second.box[0] - first.box[2]
    beside = level and first.box[0] < second.box[0] and gap < WIDEST_SPACE
    close = abs(gap) < 0.75 * min(height(first), height(second))
    joined = beside and together(first, second) and (close or _is_lone(first, second))
    return gap if joined else None


def _is_lone(*lines: Line) -> bool:
    return all(len(x.words) == 1 or all(len(word.text) == 1 for word in x.words) for x in lines)


def together(first: Line, second: Line) -> bool:
    return first.start == second.start or (second.start < first.end and first.start < second.end)


def _is_displaced(first: Line, second: Line) -> bool:
    """A line whose end is not yet known has gone from its place if a later one stands there."""
    if first.end != math.inf or second.start <= first.start:
        return False
    (_, top, _, bottom), (_, other_top, _, other_bottom) = _boxes_at_one_time(first, second)
    return top < (other_top + other_bottom) / 2 < bottom


def caption_distance(first: Line, second: Line) -> float | None:
    """Return how far `second` is in time and place, if it takes over from `first`."""
    if not first.start < second.start <= first.end + _LONGEST_PAUSE:
        return None
    (left, top, right, bottom), (other_left, other_top, other_right, other_bottom) = (
        first.box,
        second.box,
    )
    pause = 0 if _is_displaced(first, second) else second.start - first.end
    if pause < -0.1:
        return None
    taller = max(bottom - top, other_bottom - other_top)
    near = (
        abs(other_top - top) < 3 * taller and min(right, other_right) > max(left, other_left) - 0.1
    )
    # One-word captions often jump about the picture.
    if not near and max(len(first.words), len(second.words)) > 2:
        return None
    return max(pause, 0) + math.dist((left + right, top), (other_left + other_right, other_top)) / 4


def captions(lines: Iterable[Line]) -> list[list[Line]]:
    """Group rows that stand under one another and come or go together, top row first."""
    rows = sorted(lines, key=lambda line: (line.start, line.box[1]))
    links = [
        (apart, upper, lower)
        for earlier, later in overlapping(rows)
        if _in_step(rows[earlier], rows[later])
        for upper, lower in ((earlier, later), (later, earlier))
        if (apart := row_distance(rows[upper], rows[lower])) is not None
    ]
    return [[rows[index] for index in chain] for chain in chains(len(rows), links)]


def _in_step(first: Line, second: Line) -> bool:
    return min(abs(first.start - second.start), abs(first.end - second.end)) < AT_ONCE


def cues(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Split captions where a row outlasts its neighbour: one cue's rows all go together."""
    for first, *rest in captions(lines):
        cue = [first]
        for line in rest:
            if abs(line.end - cue[0].end) >= AT_ONCE or abs(line.start - cue[0].start) >= 3:
                yield cue
                cue = []
            cue.append(line)
        yield cue


def runs(lines: Iterable[Line]) -> list[list[Line]]:
    """Put lines in the order in which a phrase may run on: row by row and caption by caption."""
    groups = captions(lines)
    # Each group as one line, so that a caption of three rows is as near to the next as one of one.
    wholes = [
        replace(
            rows[0],
            start=min(row.start for row in rows),
            end=max(row.end for row in rows) + _LONGEST_PAUSE,
            box=enclosing(row.box for row in rows),
        )
        for rows in groups
    ]
    links = []
    for pair in overlapping(wholes):
        for before, after in (pair, pair[::-1]):
            if (apart := _reads_on(groups[before], groups[after], wholes[after])) is not None:
                links.append((apart, before, after))
    return [[row for i in chain for row in groups[i]] for chain in chains(len(groups), links)]


def is_caption(rows: list[Line]) -> bool:
    """Whether rows look like speech, which runs on in time as a slide's text does not."""
    brief = len(rows) <= 2 and rows[0].end - rows[0].start < _LONGEST_UNSURE_CAPTION
    return rows[0].role == "subtitle" or (brief and rows[0].role == "other")


def _reads_on(before: list[Line], after: list[Line], whole: Line) -> float | None:
    last, first = before[-1], after[0]
    if last.role == first.role and together(last, first):
        if last.start < first.start and (apart := row_distance(last, first)) is not None:
            return apart - 1  # A roll-up row follows the row above, not the one whose place it has.
        gap = max(first.box[0] - last.box[2], last.box[0] - first.box[2])
        onwards = (last.box[0] < first.box[0]) != is_rtl(last.text) and not is_column(last)
        if len(before) == len(after) == 1 and onwards and are_level(last, first):
            return gap - 2 if gap < 2 * height(last) and _in_step(last, first) else None
    if is_caption(before) and is_caption(after):
        return caption_distance(last, replace(whole, end=first.end))
    return None
