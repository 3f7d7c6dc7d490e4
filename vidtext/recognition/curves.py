"""Reads a row along an arc, and moves the arc to where the letters turn out to be."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean, median

import numpy as np
from PIL import Image

from vidtext.geometry import Rect
from vidtext.inference.pixels import STRIP_HEIGHT, STRIP_STRETCH, Pixels
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.recognize import Recognizer, StripReading
from vidtext.text.alphabet import UNKNOWN

MARGIN_ACROSS = 0.15  # In the row's heights.
_LONGEST_SWEEP = 4.5  # Radians.
_TIGHTEST = 1.2  # The least radius, in the row's heights.
_SEGMENTS = 24


@dataclass(frozen=True)
class Curve:
    """A band along a circle or a straight line. A point is a complex number, x + yj."""

    middle: complex
    angle: float  # At the middle, in radians, clockwise.
    length: float
    height: float
    curvature: float = 0.0  # One over the radius; positive for an arch.
    mirrored: bool = False
    stretch: float = STRIP_STRETCH

    @classmethod
    def along(cls, rect: Rect) -> Curve:
        return cls(rect.centre, rect.angle, rect.length + rect.height, rect.height)

    def points(self, along: np.ndarray, across: np.ndarray | float) -> np.ndarray:
        """Map offsets from the middle to the frame."""
        turn = self.curvature * along
        on_line = along * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)
        return self.middle + cmath.rect(1, self.angle) * (on_line + 1j * across * np.exp(1j * turn))

    def offsets(self, x: np.ndarray, y: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Map shares of the strip's width and height to offsets from the middle."""
        along = (x - 0.5) * self.length * (-1 if self.mirrored else 1)
        return along, np.subtract(y, 0.5) * self.height * (1 + 2 * MARGIN_ACROSS)

    def bounds(self) -> Rect:
        along = np.linspace(-0.5, 0.5, _SEGMENTS) * self.length
        edges = self.points(along, np.array([[-0.5], [0.5]]) * self.height)
        across, down = ((float(part.min()), float(part.max())) for part in (edges.real, edges.imag))
        return Rect.spanning(across, down, 0.0)

    def strip(self, pixels: Pixels) -> Image.Image:
        """Cut the band out, straightened."""
        height = max(round(self.height * (1 + 2 * MARGIN_ACROSS)), 1)
        edges = np.unique(np.linspace(0, max(self.length, 1), _SEGMENTS + 1).round()).astype(int)
        upper, lower = (self.points(*self.offsets(edges / edges[-1], y)) for y in (0, 1))
        corners = np.stack([upper[:-1], lower[:-1], lower[1:], upper[1:]], 1).view(float)
        last = np.array(pixels.shape[1::-1]) - 1
        (left, top), (right, bottom) = (
            bound(corners.reshape(-1, 2), 0).clip(0, last).astype(int) for bound in (np.min, np.max)
        )
        part = pixels[top : bottom + 1, left : right + 1]
        boxes = ((start, 0, stop, height) for start, stop in pairwise(edges.tolist()))
        mesh = list(zip(boxes, (corners - (left, top) * 4).tolist(), strict=True))
        return Image.fromarray(np.ascontiguousarray(part)).transform(
            (int(edges[-1]), height),
            Image.Transform.MESH,
            mesh,
            Image.Resampling.BILINEAR,
            fillcolor=(int(part[::4, ::4].mean()),) * 3,
        )


@dataclass(frozen=True)
class CurveReading:
    curve: Curve
    result: StripReading

    @cached_property
    def letters(self) -> list[Symbol]:
        return [symbol for symbol in self.result.symbols if not symbol.text.isspace()]

    @cached_property
    def legibility(self) -> float:
        return fmean([s.probability * (s.text != UNKNOWN) for s in self.letters] or [0])

    @property
    def merit(self) -> float:
        """Grows with the number of letters, but only if they are sure."""
        return sum(s.probability**2 - 0.3 if s.text.isalnum() else -0.1 for s in self.letters)

    def ink(self) -> np.ndarray:
        """Return the points of the frame that are taken for strokes."""
        rows, columns = np.nonzero(self.result.ink > 0.5)
        shares = (columns + 0.5) / self.result.ink.shape[1], (rows + 0.5) / STRIP_HEIGHT
        return self.curve.points(*self.curve.offsets(*shares))

    def refitted(self) -> Curve | None:
        """Return the curve through the letters that were read, with room for one more each way."""
        curve = self.curve
        if len(found := list(self._letter_places())) < 2:
            return None
        x, top, bottom, weights = np.array(found).T
        along, across = curve.offsets(x, (top + bottom) / 2)
        middle = (along.min() + along.max()) / 2
        degree = 2 if len(found) > 3 and np.ptp(along) > curve.height else 1
        fit = np.polynomial.polynomial.polyfit(along - middle, across, degree, w=weights)
        shift, slope, bend = (*fit.tolist(), 0.0)[:3]
        height = float(np.quantile(bottom - top, 0.8)) * curve.height * (1 + 2 * MARGIN_ACROSS)
        height = max(1.1 * height, 0.5 * curve.height)
        room = max(1.3 * height, 1.6 * median(np.diff(np.sort(along)).tolist())) + height / 2
        length = float(np.ptp(along)) + 2 * room
        tightest = min(1 / (_TIGHTEST * height), _LONGEST_SWEEP / length)
        return replace(
            curve,
            middle=complex(curve.points(np.array(middle), shift)),
            angle=curve.angle + curve.curvature * middle + float(np.arctan(slope)),
            length=length,
            height=height,
            curvature=min(max(curve.curvature + 2 * bend, -tightest), tightest),
        )

    def _letter_places(self) -> Iterator[tuple[float, float, float, float]]:
        """Yield each letter's middle, top and bottom as shares of the strip, and its chance."""
        inked, width = self.result.ink > 0.5, self.result.ink.shape[1]
        for symbol in self.letters:
            at, reach = round(symbol.position * width), STRIP_HEIGHT // 4
            rows = np.flatnonzero(inked[:, max(at - reach, 0) : at + reach].any(1))
            if rows.size > STRIP_HEIGHT // 6:
                top, bottom = rows[0] / STRIP_HEIGHT, (rows[-1] + 1) / STRIP_HEIGHT
                yield symbol.position, top, bottom, symbol.probability + 0.1


def read_along(recognizer: Recognizer, pixels: Pixels, curve: Curve) -> CurveReading:
    return CurveReading(curve, recognizer([curve.strip(pixels)], curve.stretch)[0])
