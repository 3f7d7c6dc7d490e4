"""Gives each line its role, from where it stands, how it moves and what takes its place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vidtext.assembly.passages import cues
from vidtext.results import Box, Line, Role

_LONGEST_CUE = 12.0  # Seconds.
_NEIGHBOURHOOD = 15.0
_MOST_NEIGHBOURS = 60
_MOST_ROWS = 4  # More at once are a slide.


def with_roles(lines: list[Line], duration: float) -> list[Line]:
    """Decide again with hindsight. `lines` are sorted by start."""
    starts = [line.start for line in lines]

    def near(index: int) -> list[Line]:
        first, last = (
            bisect_left(starts, starts[index] - _NEIGHBOURHOOD),
            bisect_right(starts, starts[index] + _NEIGHBOURHOOD),
        )
        return (
            lines[max(first, index - _MOST_NEIGHBOURS) : index]
            + lines[index + 1 : min(last, index + _MOST_NEIGHBOURS)]
        )

    judged = [
        replace(line, role=role_of(line, near(index), duration)) for index, line in enumerate(lines)
    ]
    index_of = {id(line): index for index, line in enumerate(judged)}

    def lends_role(line: Line, row: Line) -> bool:
        # One row of a left-aligned name caption may be centred by chance.
        return (
            line.role == "subtitle"
            and _set_alike(row, line)
            and (_share_centre(row, line) or bool(_turns(line, near(index_of[id(line)]))))
        )

    # A cue's upper rows may stand too high to pass for subtitles on their own.
    for cue in cues(x for x in judged if x.role != "watermark" and _may_be_cue(x)):
        for row in cue if len(cue) <= _MOST_ROWS else ():
            if row.role == "other" and any(lends_role(line, row) for line in cue):
                judged[index_of[id(row)]] = replace(row, role="subtitle")
    return judged


def role_of(line: Line, neighbours: Iterable[Line], duration: float | None) -> Role:
    """`duration` is the whole video's, where it is known."""
    lasts = line.end - line.start
    left, top, right, bottom = line.box
    if line.path and _scrolls(line):
        return "scrolling"
    persistent = lasts > 30 or (duration is not None and lasts > max(0.8 * duration, 4))
    in_corner = (right < 0.4 or left > 0.6) and (bottom < 0.25 or top > 0.75)
    if (
        persistent
        and right - left < 0.35
        and (in_corner or line.path or (lasts > 30 and len(line.words) < 3))
    ):
        return "watermark"
    if not _may_be_cue(line):
        return "other"
    return "subtitle" if _is_cue(line, [n for n in neighbours if not n.path]) else "other"


def _may_be_cue(line: Line) -> bool:
    still = not line.path and abs(line.angle) <= 3 and not line.last_text
    return still and 0.15 < line.end - line.start < _LONGEST_CUE


def _share_centre(line: Line, other: Line) -> bool:
    return abs(_centre(other.box) - _centre(line.box)) < 0.06


def _set_alike(line: Line, other: Line) -> bool:
    """Whether two rows have one size of type, and share their centre or a margin."""
    (left, top, right, bottom), (other_left, other_top, other_right, other_bottom) = (
        line.box,
        other.box,
    )
    return 0.55 < (other_bottom - other_top) / max(bottom - top, 1e-6) < 1.8 and (
        _share_centre(line, other) or min(abs(other_left - left), abs(other_right - right)) < 0.01
    )


def _scrolls(line: Line) -> bool:
    """Whether it crosses the picture along one axis, always the same way."""
    boxes = np.array([point.box for point in line.path])
    steps = np.diff((boxes[:, :2] + boxes[:, 2:]) / 2, axis=0)
    travel, effort = np.abs(steps.sum(0)), np.abs(steps).sum()
    at_edge = boxes.min() < 0.03 or boxes.max() > 0.97
    # A title flies in and then rests. A row wider than the picture only seems to.
    resting = (np.abs(steps).max(1) < 0.002) & (boxes[1:, 2] - boxes[1:, 0] < 0.98)
    far = travel.max() > (0.1 if at_edge else 0.3)
    return bool(far and resting.mean() < 0.5 and travel.max() > 0.9 * effort)


def _centre(box: Box) -> float:
    return (box[0] + box[2]) / 2


def _is_cue(line: Line, neighbours: list[Line]) -> bool:
    top = line.box[1]
    together = [
        n for n in neighbours if abs(n.start - line.start) < 0.15 and abs(n.end - line.end) < 0.15
    ]
    if len(together) >= _MOST_ROWS:
        return False
    if abs(_centre(line.box) - 0.5) < 0.04 and top > 0.72:
        return True
    turns = _turns(line, neighbours)
    in_quick_succession = (
        len({round(n.start, 1) for n in turns if abs(n.start - line.start) < 8}) >= 3
    )
    return in_quick_succession and (
        top > 0.6 or (abs(_centre(line.box) - 0.5) < 0.04 and _mostly_unbroken(line, turns))
    )


def _turns(line: Line, neighbours: list[Line]) -> list[Line]:
    """Return the other cues that take their turn in the same place, at the same size."""
    _, top, _, bottom = line.box
    return [
        n
        for n in neighbours
        if (n.end <= line.start + 0.05 or n.start >= line.end - 0.05)
        and abs(n.box[3] - bottom) < 1.8 * (bottom - top)
        and _set_alike(line, n)
        and n.text != line.text
    ]


def _mostly_unbroken(line: Line, turns: list[Line]) -> bool:
    return any(min(abs(n.start - line.end), abs(line.start - n.end)) < 0.1 for n in turns)
