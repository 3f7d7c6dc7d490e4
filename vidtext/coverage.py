"""Where text stands at a given time, and how much of a video it covers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vidtext.results import Box

_MOVING_STEP = 0.2  # Seconds between measurements of text that moves.


@dataclass(frozen=True)
class Coverage:
    """Shares from 0 to 1. Overlapping boxes count once."""

    area: float  # Of the picture, averaged over the time that was read.
    peak_area: float  # Of the picture, at the moment with the most text.
    duration: float  # Of the time that was read, during which any text shows.
    complete: bool  # If not, some frames went unseen, and the true shares may be higher.


class _Shown(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    def box_at(self, time: float) -> Box: ...


class Timeline:
    """Finds the boxes at any time."""

    def __init__(self, texts: Iterable[_Shown]) -> None:
        self._texts = list(texts)
        spans = np.array([(text.start, text.end) for text in self._texts]).reshape(-1, 2)
        self._starts, self._ends = spans.T.copy()

    def boxes_at(self, time: float) -> list[Box]:
        time = round(time, 3)  # As a transcript's times are, so that a frame's own time finds it.
        showing = (self._starts <= time) & ((time < self._ends) | (time == self._starts))
        boxes = (_clipped(self._texts[index].box_at(time)) for index in np.flatnonzero(showing))
        return [box for box in boxes if box[0] < box[2] and box[1] < box[3]]

    def coverage(self, start: float, end: float, complete: bool) -> Coverage:
        if end <= start:  # A still.
            area = round(union_area(self.boxes_at(start)), 6)
            return Coverage(area, area, float(area > 0), complete)
        moving = (t for t in self._texts if getattr(t, "path", None))
        moves = [np.arange(t.start, t.end, _MOVING_STEP) for t in moving]
        steps = [np.round(times / _MOVING_STEP) * _MOVING_STEP for times in moves]
        edges = np.concatenate([[start, end], self._starts, self._ends, *steps])
        edges = np.unique(edges.clip(start, end).round(3))
        # Between two edges, the same text shows and hardly moves.
        areas = np.array([union_area(self.boxes_at(t)) for t in (edges[:-1] + edges[1:]) / 2])
        weights = np.diff(edges) / (end - start)
        shares = areas @ weights, areas.max(initial=0), weights[areas > 0].sum()
        mean, peak, duration = (round(float(share), 6) for share in shares)
        return Coverage(mean, peak, duration, complete)


def _clipped(box: Box) -> Box:
    left, top, right, bottom = (min(max(edge, 0.0), 1.0) for edge in box)
    return left, top, right, bottom


def union_area(boxes: Sequence[Box]) -> float:
    """Cut the picture along every edge, and add up the cells that are covered."""
    if not boxes:
        return 0.0
    edges = np.array(boxes)
    xs, ys = np.unique(edges[:, ::2]), np.unique(edges[:, 1::2])
    covered = np.zeros((len(ys) - 1, len(xs) - 1), bool)
    columns, rows = np.searchsorted(xs, edges[:, ::2]), np.searchsorted(ys, edges[:, 1::2])
    for (left, right), (top, bottom) in zip(columns, rows, strict=True):
        covered[top:bottom, left:right] = True
    return float(np.diff(ys) @ covered @ np.diff(xs))


def pixels_of(box: Box, width: int, height: int) -> tuple[slice, slice]:
    """The rows and columns that a box touches."""
    left, top, right, bottom = _clipped(box)
    return (
        slice(math.floor(top * height + 1e-6), math.ceil(bottom * height - 1e-6)),
        slice(math.floor(left * width + 1e-6), math.ceil(right * width - 1e-6)),
    )


def mask_of(boxes: Iterable[Box], width: int, height: int) -> NDArray[np.bool_]:
    mask = np.zeros((height, width), bool)
    for box in boxes:
        mask[pixels_of(box, width, height)] = True
    return mask
