"""Oriented rectangles in a frame's pixels, and the grids of cells laid over them."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vidtext.inference.pixels import Mask
from vidtext.results import Box

Size = tuple[int, int]
Span = tuple[float, float]


class Rect(NamedTuple):
    x: float  # The centre.
    y: float
    length: float  # Along the text.
    height: float
    angle: float = 0.0  # Radians, clockwise.

    @classmethod
    def spanning(cls, along: Span, across: Span, angle: float) -> Rect:
        """The inverse of `spans`."""
        u, v, cos, sin = sum(along) / 2, sum(across) / 2, math.cos(angle), math.sin(angle)
        return cls(
            u * cos - v * sin, u * sin + v * cos, along[1] - along[0], across[1] - across[0], angle
        )

    @classmethod
    def around(cls, rects: Iterable[Rect], angle: float) -> Rect:
        along, across = zip(*(rect.spans(angle) for rect in rects), strict=True)
        return cls.spanning(hull(along), hull(across), angle)

    def spans(self, angle: float) -> tuple[Span, Span]:
        """Return the extent along and across a direction, taking the rectangle to lie in it."""
        u, v, length, height, own_angle = self
        if angle:
            cos, sin = math.cos(angle), math.sin(angle)
            u, v = u * cos + v * sin, v * cos - u * sin
        if angle != own_angle and _is_crosswise(angle - own_angle):
            length, height = height, length
        return (u - length / 2, u + length / 2), (v - height / 2, v + height / 2)

    def point[Number: (float, np.ndarray)](
        self, along: Number, across: Number
    ) -> tuple[Number, Number]:
        """Map offsets from the centre to the frame."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos

    def moved(self, right: float, down: float) -> Rect:
        return Rect(self.x + right, self.y + down, self.length, self.height, self.angle)

    def grown(self, along: float, across: float) -> Rect:
        """Add these margins on each side."""
        return Rect(self.x, self.y, self.length + 2 * along, self.height + 2 * across, self.angle)

    def bounds(self) -> tuple[float, float, float, float]:
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        across, down = (
            (self.length * cos + self.height * sin) / 2,
            (self.length * sin + self.height * cos) / 2,
        )
        return self.x - across, self.y - down, self.x + across, self.y + down

    def fractions(self, size: Size) -> Box:
        left, top, right, bottom = (
            round(min(max(edge / side, 0.0), 1.0), 4)
            for edge, side in zip(self.bounds(), size * 2, strict=True)
        )
        return left, top, right, bottom

    def share_inside(self, other: Rect) -> float:
        """Return about how much of this rectangle lies within the other."""
        reach = (self.length + self.height + other.length + other.height) / 2
        if abs(self.x - other.x) > reach or abs(self.y - other.y) > reach:
            return 0.0
        (along, across), (other_along, other_across) = (
            self.spans(other.angle),
            other.spans(other.angle),
        )
        area = max(shared(along, other_along), 0) * max(shared(across, other_across), 0)
        return area / max(self.length * self.height, 1e-6)

    def overlap(self, other: Rect) -> float:
        """Return about how much of the smaller rectangle lies within the larger."""
        return max(self.share_inside(other), other.share_inside(self))

    def repeats(self, other: Rect) -> bool:
        """Whether it is a part of the other's text, and not much smaller text on top of that."""
        return self.share_inside(other) > 0.7 and not self.lies_over(other)

    def lies_over(self, other: Rect) -> bool:
        """Whether it is a row of its own on larger text, as a cue on a title is."""
        is_row = self.length > 1.8 * self.height and self.height < 0.55 * other.height
        return is_row and self.share_inside(other) > 0.3

    def crosses(self, other: Rect) -> bool:
        return _is_crosswise(self.angle - other.angle) and self.share_inside(other) > 0

    def on_same_row(self, other: Rect) -> bool:
        """Whether the two meet, in line with each other and at a like size."""
        (along, across), (other_along, other_across) = (
            self.spans(self.angle),
            other.spans(self.angle),
        )
        low, high = sorted((self.height, other_across[1] - other_across[0]))
        # A short word may lack both ascenders and descenders, so its height says less.
        short = min(self.length, other.length) < 3 * high
        in_line = shared(across, other_across) > 0.55 * low and high < (2.6 if short else 1.9) * low
        return in_line and shared(along, other_along) > 0

    @property
    def centre(self) -> complex:
        return complex(self.x, self.y)


def _is_crosswise(angle: float) -> bool:
    return abs(math.sin(angle)) > math.sqrt(0.5)


class Pose(NamedTuple):
    """A shift, zoom and roll. A point is a complex number, x + yj, and goes to `self(point)`."""

    turn: complex = 1
    shift: complex = 0

    def __call__(self, point: complex) -> complex:
        return self.turn * point + self.shift

    def __matmul__(self, first: Pose) -> Pose:
        """Apply `first`, and then this."""
        return Pose(self.turn * first.turn, self.turn * first.shift + self.shift)

    def inverse(self) -> Pose:
        return Pose(1 / self.turn, -self.shift / self.turn)

    def moved(self, shift: complex) -> Pose:
        return Pose(self.turn, self.shift + shift)

    def level(self, at: complex) -> Pose:
        """Drop a slight roll, keeping the point `at` where it goes."""
        return Pose(abs(self.turn), self(at) - abs(self.turn) * at) if self.turn.imag else self

    def place(self, rect: Rect) -> Rect:
        centre, (scale, roll) = self(rect.centre), cmath.polar(self.turn)
        if not rect.angle and abs(roll) * rect.length < 1:
            roll = 0.0  # A level row stays level until its ends are a pixel apart.
        return Rect(
            centre.real, centre.imag, scale * rect.length, scale * rect.height, rect.angle + roll
        )


STILL = Pose()


class RectIndex[Item]:
    """A spatial hash: finds what lies near a rectangle without looking at everything."""

    _BUCKET = 128, 32  # Pixels. Rows of text are wide and low.

    def __init__(self, entries: Iterable[tuple[Rect, Item]] = ()) -> None:
        self._items: list[Item] = []
        self._buckets: dict[tuple[int, int], list[int]] = defaultdict(list)
        for rect, item in entries:
            self.add(rect, item)

    def add(self, rect: Rect, item: Item) -> None:
        for key in self._keys(rect):
            self._buckets[key].append(len(self._items))
        self._items.append(item)

    def near(self, rect: Rect) -> list[Item]:
        """Return all that may meet `rect`, in the order of adding."""
        found = {index for key in self._keys(rect) for index in self._buckets.get(key, ())}
        return [self._items[index] for index in sorted(found)]

    def _keys(self, rect: Rect) -> Iterator[tuple[int, int]]:
        left, top, right, bottom = rect.bounds()
        width, height = self._BUCKET
        for y in range(int(top // height), int(bottom // height) + 1):
            for x in range(int(left // width), int(right // width) + 1):
                yield x, y


def corners_of(times: np.ndarray, values: np.ndarray, tolerance: float) -> list[int]:
    """Choose the rows of `values` between which straight lines stay within `tolerance` of all.

    This is the Ramer-Douglas-Peucker algorithm.
    """
    kept, spans = {0, len(times) - 1}, [(0, len(times) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        shares = (times[first:last] - times[first]) / ((times[last] - times[first]) or 1)
        straight = values[first] + shares[:, None] * (values[last] - values[first])
        errors = np.abs(values[first:last] - straight).max(1)
        if errors.max() > tolerance:
            worst = first + int(errors.argmax())
            kept.add(worst)
            spans += [(first, worst), (worst, last)]
    return sorted(kept)


def shared(first: Span, second: Span) -> float:
    """Return the length of the overlap, or minus the gap."""
    return min(first[1], second[1]) - max(first[0], second[0])


def hull(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return min(starts), max(ends)


def cells_near(
    rects: Iterable[Rect], shape: tuple[int, ...], cell: tuple[float, float], reach: float
) -> Mask:
    """Mark the cells, of size `cell`, whose centre is within `reach` cells of a rect."""
    marked = np.zeros(shape, bool)
    for rect in rects:
        grown = rect.grown(reach * cell[0], reach * cell[1])
        left, top, right, bottom = (
            max(0, math.floor(edge / side + 0.5))
            for edge, side in zip(grown.bounds(), cell * 2, strict=True)
        )
        view = marked[top:bottom, left:right]
        if not rect.angle:
            view[:] = True
            continue
        rows, columns = np.indices(view.shape)
        dx, dy = (columns + left + 0.5) * cell[0] - rect.x, (rows + top + 0.5) * cell[1] - rect.y
        cos, sin = math.cos(rect.angle), math.sin(rect.angle)
        view |= (abs(dx * cos + dy * sin) < grown.length / 2) & (
            abs(dy * cos - dx * sin) < grown.height / 2
        )
    return marked


def runs(marked: Mask | np.bool_, bridge: int = 0) -> list[tuple[int, int]]:
    """Return the start and stop of each run of True, joining those up to `bridge` apart."""
    found: list[tuple[int, int]] = []
    for index in np.flatnonzero(marked).tolist():
        start = found.pop()[0] if found and index - found[-1][1] <= bridge else index
        found.append((start, index + 1))
    return found
