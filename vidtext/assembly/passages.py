"""Which lines read on from one another: the next row of a caption, or the next caption."""

import math
from collections.abc import Iterable, Iterator

from vidtext.results import Box, Line

WIDEST_SPACE = 0.25  # Of the picture's width.
_LONGEST_PAUSE = 1.0  # Seconds between captions.
_MOST_AT_ONCE = 200


def row_distance(first: Line, second: Line) -> float | None:
    """Return how far below `first` the row `second` stands, if the two belong to one caption."""
    if not _together(first, second):
        return None
    upper, lower = _boxes_at_one_time(first, second)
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
    """Return how far right of `first` `second` stands, if both are lone words or letters."""
    level = first.box[1] < (second.box[1] + second.box[3]) / 2 < first.box[3]
    gap = second.box[0] - first.box[2]
    beside = level and first.box[0] < second.box[0] and gap < WIDEST_SPACE
    return gap if beside and _together(first, second) and _is_lone(first, second) else None


def _is_lone(*lines: Line) -> bool:
    return all(len(x.words) == 1 or all(len(word.text) == 1 for word in x.words) for x in lines)


def _together(first: Line, second: Line) -> bool:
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
    height = max(bottom - top, other_bottom - other_top)
    near = (
        abs(other_top - top) < 3 * height and min(right, other_right) > max(left, other_left) - 0.1
    )
    # One-word captions often jump about the picture.
    if not near and max(len(first.words), len(second.words)) > 2:
        return None
    return max(pause, 0) + math.dist((left + right, top), (other_left + other_right, other_top)) / 4


def captions(lines: Iterable[Line]) -> list[list[Line]]:
    """Group rows that stand under one another and come or go together, top row first."""
    rows = sorted(lines, key=lambda line: (line.start, line.box[1]))
    links: list[tuple[float, int, int]] = []
    showing: list[int] = []
    for index, line in enumerate(rows):
        showing = [other for other in showing[-_MOST_AT_ONCE:] if rows[other].end >= line.start]
        links += [
            (apart, upper, lower)
            for other in showing
            if _in_step(rows[other], line)
            for upper, lower in ((other, index), (index, other))
            if (apart := row_distance(rows[upper], rows[lower])) is not None
        ]
        showing.append(index)
    # The nearest rows join first, whichever of them came first.
    groups = [[index] for index in range(len(rows))]
    for _, upper, lower in sorted(links):
        above, below = groups[upper], groups[lower]
        if above is not below and above[-1] == upper and below[0] == lower:
            above += below
            for index in below:
                groups[index] = above
    distinct = {group[0]: group for group in groups}
    return [[rows[index] for index in group] for group in distinct.values()]


def _in_step(first: Line, second: Line) -> bool:
    return min(abs(first.start - second.start), abs(first.end - second.end)) < 0.3


def cues(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """Split captions where a row outlasts its neighbour: one cue's rows all go together."""
    for first, *rest in captions(lines):
        cue = [first]
        for line in rest:
            if abs(line.end - cue[0].end) >= 0.3 or abs(line.start - cue[0].start) >= 3:
                yield cue
                cue = []
            cue.append(line)
        yield cue
