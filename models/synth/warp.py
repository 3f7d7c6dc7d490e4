"""Bends and tilts a row, as a sign's maker and a camera do."""

import math
import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.synth.typeset import Row
from vidtext.inference.pixels import Pixels


def tilted(row: Row, reach: float, rng: random.Random) -> Row:
    """Apply a perspective that moves each corner by up to `reach` of the row's height."""
    height, width = row.mask.shape
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    step = reach * min(height, 1.5 * width)
    moved = corners + np.array([[rng.uniform(-step, step) for _ in "xy"] for _ in corners]) / 2
    moved[1:3, 1] += rng.gauss(0, step)
    moved[:2, 0] += rng.gauss(0, 0.7 * step)
    moved = (moved - moved.min(0)).astype(np.float32)
    matrix = cv2.getPerspectiveTransform(corners, moved)
    mask = cv2.warpPerspective(row.mask, matrix, np.ceil(moved.max(0)).astype(int).tolist())
    points = np.array([[(x, height / 2) for x in (0, *row.centres)]], np.float32)
    centres = cv2.perspectiveTransform(points, matrix)[0, 1:, 0]
    return replace(row, mask=mask, centres=tuple(centres.tolist()))


def reshaped(row: Row, rng: random.Random) -> Row:
    """Push parts of the letters about by a pixel or two, as another font or a hand would."""
    mask = np.pad(row.mask, ((2, 2), (0, 0)))
    (height, width), grain = mask.shape, row.size * rng.uniform(0.25, 0.6)
    shape = round(height / grain) + 2, round(width / grain) + 2, 2
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(shape, np.float32)
    reach = grain * rng.uniform(0.03, 0.09)
    dx, dy = cv2.split(cv2.resize(reach * noise, (width, height), interpolation=cv2.INTER_CUBIC))
    y, x = np.indices(mask.shape, np.float32)
    moved = cv2.remap(mask, x + dx, y + dy, cv2.INTER_LINEAR)
    return replace(row, mask=moved, baseline=row.baseline + 2)


@dataclass(frozen=True)
class Arc:
    """Bends a picture so that its middle line runs along a circle, as an arch or a bowl."""

    shape: tuple[int, ...]
    radius: float
    flip: int  # -1 for a bowl.

    @classmethod
    def random(cls, shape: tuple[int, ...], rise: float, rng: random.Random) -> Arc:
        """Rise by about `rise` pixels in the middle, over a third of the circle at most."""
        height, width = shape
        radius = width / (2 * min(4 * rise / width, 1.05))
        return cls(shape, max(radius, 1.2 * height), rng.choice([1, 1, -1]))

    @property
    def _extent(self) -> tuple[float, float, float]:
        """The outer radius, and the bent picture's half width and height."""
        height, width = self.shape
        half_angle, outer = width / (2 * self.radius), self.radius + height / 2
        inner = self.radius - height / 2
        return outer, outer * math.sin(half_angle), outer - inner * math.cos(half_angle)

    def bend(self, mask: Pixels) -> Pixels:
        outer, half_width, depth = self._extent
        y, x = np.indices((math.ceil(depth), math.ceil(2 * half_width)), np.float32)
        x, y = x - half_width, outer - y
        along = np.arctan2(x, y) * self.radius + self.shape[1] / 2
        bent = cv2.remap(mask[:: self.flip], along, outer - np.hypot(x, y), cv2.INTER_LINEAR)
        return np.ascontiguousarray(bent[:: self.flip])

    def box(self, x: float, y: float, length: float, height: float) -> tuple[float, ...]:
        """Return the turned box around a level one, once it is bent."""
        outer, half_width, depth = self._extent
        angle, spread = (x - self.shape[1] / 2) / self.radius, length / (2 * self.radius)
        middle = outer - (y if self.flip > 0 else self.shape[0] - y)
        far, near = middle + height / 2, (middle - height / 2) * math.cos(spread)
        down = outer - (far + near) / 2 * math.cos(angle)
        return (
            half_width + (far + near) / 2 * math.sin(angle),
            down if self.flip > 0 else math.ceil(depth) - down,
            2 * far * math.sin(spread),
            far - near,
            angle * self.flip,
        )


def arched(row: Row, rng: random.Random) -> Row:
    height = len(row.mask)
    arc = Arc.random(row.mask.shape, height * rng.uniform(0.15, 1.6), rng)
    centres = tuple(arc.box(x, height / 2, 0, 0)[0] for x in row.centres)
    return replace(row, mask=arc.bend(row.mask), centres=centres)
