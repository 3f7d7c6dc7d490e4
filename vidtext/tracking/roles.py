"""Gives each line its role, from where it stands, how it moves and what takes its place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from vidtext.results import Box, Line, Role

_LONGEST_CUE = 12.0  # Seconds.
_NEIGHBOURHOOD = 15.0
_MOST_NEIGHBOURS = 60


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

    return [
        replace(line, role=role_of(line, near(index), duration)) for index, line in enumerate(lines)
    ]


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
    if line.path or abs(line.angle) > 3 or line.last_text or not 0.15 < lasts < _LONGEST_CUE:
        return "other"
    return "subtitle" if _is_cue(line, [n for n in neighbours if not n.path]) else "other"


def _scrolls(line: Line) -> bool:
    """Whether it crosses the picture along one axis, always the same way."""
    boxes = np.array([point.box for point in line.path])
    steps = np.diff((boxes[:, :2] + boxes[:, 2:]) / 2, axis=0)
    travel, effort = np.abs(steps.sum(0)), np.abs(steps).sum()
    at_edge = boxes.min() < 0.03 or boxes.max() > 0.97
    return bool(travel.max() > (0.1 if at_edge else 0.3) and travel.max() > 0.9 * effort)


def _centre(box: Box) -> float:
    return (box[0] + box[2]) / 2


def _is_cue(line: Line, neighbours: list[Line]) -> bool:
    _, top, _, bottom = line.box
    height = bottom - top
    together = [
        n for n in neighbours if abs(n.start - line.start) < 0.15 and abs(n.end - line.end) < 0.15
    ]
    if len(together) > 3:
        return False  # A slide.
    # Other cues take their turn in the same place, at the same size.
    turns = [
        n
        for n in neighbours
        if (n.end <= line.start + 0.05 or n.start >= line.end - 0.05)
        and abs(n.box[3] - bottom) < 1.8 * height
        and 0.55 < (n.box[3] - n.box[1]) / max(height, 1e-6) < 1.8
        and abs(_centre(n.box) - _centre(line.box)) < 0.06
        and n.text != line.text
    ]
    if abs(_centre(line.box) - 0.5) < 0.04 and top > 0.72:
        return True
    in_quick_succession = (
        len({round(n.start, 1) for n in turns if abs(n.start - line.start) < 8}) >= 3
    )
    return in_quick_succession and (
        top > 0.6 or (abs(_centre(line.box) - 0.5) < 0.04 and _mostly_unbroken(line, turns))
    )


def _mostly_unbroken(line: Line, turns: list[Line]) -> bool:
    return any(min(abs(n.start - line.end), abs(line.start - n.end)) < 0.1 for n in turns)
