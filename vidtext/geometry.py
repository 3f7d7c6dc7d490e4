"""Oriented rectangles in a frame's pixels, and the grids of cells laid over them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from vidtext.inference.pixels import Mask
from vidtext.results import Box

Size = tuple[int, int]
Span = tuple[float, float]
Number = TypeVar("Number", float, np.ndarray)


@dataclass(frozen=True)
class Rect:
    x: float  # The centre.
    y: float
    length: float  # Along the text.
    height: float
    angle: float = 0.0  # Radians, clockwise.

    @classmethod
    def spanning(cls, along: Span, across: Span, angle: float) -> "Rect":
        """The inverse of `spans`."""
        u, v, cos, sin = sum(along) / 2, sum(across) / 2, math.cos(angle), math.sin(angle)
        return cls(
            u * cos - v * sin, u * sin + v * cos, along[1] - along[0], across[1] - across[0], angle
        )

    @classmethod
    def around(cls, rects: Iterable["Rect"], angle: float) -> "Rect":
        along, across = zip(*(rect.spans(angle) for rect in rects), strict=True)
        return cls.spanning(hull(along), hull(across), angle)

    def spans(self, angle: float) -> tuple[Span, Span]:
        """Return the extent along and across a direction, taking the rectangle to lie in it."""
        cos, sin = math.cos(angle), math.sin(angle)
        u, v = self.x * cos + self.y * sin, self.y * cos - self.x * sin
        length, height = self.length, self.height
        if abs(math.sin(angle - self.angle)) > 0.707:
            length, height = height, length
        return (u - length / 2, u + length / 2), (v - height / 2, v + height / 2)

    def point(self, along: Number, across: Number) -> tuple[Number, Number]:
        """Map offsets from the centre to the frame."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - across * sin, self.y + along * sin + across * cos

    def moved(self, right: float, down: float) -> "Rect":
        return Rect(self.x + right, self.y + down, self.length, self.height, self.angle)

    def grown(self, along: float, across: float) -> "Rect":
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

    def share_inside(self, other: "Rect") -> float:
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

    def touches_edge(self, size: Size) -> bool:
        left, top, right, bottom = self.bounds()
        return min(left, size[0] - right) < 0.3 * self.height or min(top, size[1] - bottom) < 1.5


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
