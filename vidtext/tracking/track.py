"""A track: the record of one row of text over time. It holds no pixels, so it can be pickled."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from vidtext.geometry import Pose, Rect, Size, Span, corners_of, hull
from vidtext.tracking import votes
from vidtext.tracking.counters import Value
from vidtext.tracking.parameters import NUDGE, STOPPED, TICKER_TIME, TICKER_TRAVEL
from vidtext.tracking.votes import Text

_LONGEST_PATH = 1024
_LEVEL = 0.01  # Radians.

Ending = Literal["vanished", "left", "lost", "cut", "void"]
"""Plainly gone; scrolled away; not found; cut off by the input's end; a part of another track."""


@dataclass(eq=False)
class Track:
    size: Size  # Of the frames.
    start: float
    end: float  # So far.
    text: Text
    path: list[tuple[float, Pose]]  # From the text's coordinates to the frame's, when that changed.
    window: Span  # The columns of the frame in which it has been read.
    read_at: float
    ending: Ending | None = None
    # What says whether it is text.
    score: float = 0.0  # The detector's.
    contrast: float = 0.0  # The strokes' best, in grey levels.
    popped_up: bool = False  # It came from one frame to the next, in a scene that went on.
    dissolved_in: bool = False  # It took another row's place by degrees, and not at a cut.
    is_echo: bool = False  # Another track reads the same ink better.
    replaced: str = ""  # The symbols of the rows whose place it took.
    succeeded_at: float = math.inf  # When other text was first read in its place.
    is_mixture: bool = False  # It only shows those rows being wiped away by the next.
    # How far it has gone, in pixels: with the camera, and by itself.
    carried: float = 0.0
    travelled: float = 0.0
    time_moving: float = 0.0
    # For a number that keeps changing.
    earlier_values: tuple[Value, ...] = ()
    last_text: str | None = None  # The latest value, once it is known to be a clock or counter.
    style: tuple[bool, str | None] = False, None  # Italic, and colour.
    judged: Any = field(default=None, repr=False)  # The judge's last verdict, and its grounds.

    def pose_at(self, time: float) -> Pose:
        index = bisect_left(self.path, time, key=lambda point: point[0])
        if not 0 < index < len(self.path):
            return self.path[-1 if index else 0][1]
        (then, before), (later, after) = self.path[index - 1 : index + 1]
        share = (time - then) / (later - then)
        return Pose(*(a + share * (b - a) for a, b in zip(before, after, strict=True)))

    def rect_at(self, time: float) -> Rect:
        return self.pose_at(time).place(self.text.rect)

    def move(self, since: float, time: float, pose: Pose) -> None:
        """Note a step to `pose`, made between two frames."""
        if self.path[-1][0] < since:
            self.path.append((since, self.path[-1][1]))
        elif self.path[-1][0] >= time:
            self.path.pop()
        self.path.append((time, pose))
        tolerance = 1.0
        while len(self.path) > _LONGEST_PATH / (1 if tolerance == 1 else 2):
            times, ends = np.array([t for t, _ in self.path]), self._ends()
            self.path = [self.path[index] for index in corners_of(times, ends, tolerance)]
            tolerance *= 2

    def _ends(self) -> np.ndarray:
        rect = self.text.rect
        ends = rect.centre - rect.length / 2, rect.centre + rect.length / 2
        return np.array([[pose(end) for end in ends] for _, pose in self.path])

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def height(self) -> float:
        """In the frame's pixels."""
        return self.text.rect.height * abs(self.path[-1][1].turn)

    @property
    def displacement(self) -> complex:
        """From where it began to where it is."""
        centre = self.text.rect.centre
        return self.path[-1][1](centre) - self.path[0][1](centre)

    def moves_at(self, time: float) -> bool:
        """Whether it is under way at its start or end."""
        index = bisect_left(self.path, time, key=lambda point: point[0])
        near = [t for t, _ in self.path[max(index - 3, 0) : index + 3] if abs(t - time) < STOPPED]
        return len(near) >= 3

    @property
    def is_scene_text(self) -> bool:
        return self.carried > max(self.travelled, 0.25 * self.height, 3)

    @property
    def is_ticker(self) -> bool:
        """Whether it has slid far along its own length, always the same way."""
        is_level = abs(self.path[-1][1].turn.imag) < _LEVEL
        if self.time_moving < TICKER_TIME or self.is_scene_text or not is_level:
            return False
        across, down = abs(self.displacement.real), abs(self.displacement.imag)
        straight = across > 0.8 * self.travelled and down < 0.08 * across
        return straight and across > TICKER_TRAVEL * self.height

    def take_over(self, earlier: Track, mapping: Pose) -> None:
        """Continue another track, whose coordinates `mapping` turns into this one's."""
        self.text = votes.merged(earlier.text.mapped(mapping), self.text)
        back, own_start = mapping.inverse(), self.path[0][0]
        before = [(time, pose @ back) for time, pose in earlier.path if time < own_start]
        if before and before[-1][0] < (last := min(earlier.end, own_start) - 1e-3):
            before.append((last, before[-1][1]))
        centre = self.text.rect.centre
        if all(abs(pose(centre) - self.path[0][1](centre)) < NUDGE for _, pose in before):
            before = []  # Or a row that has never moved would have a path.
        if earlier.size == self.size:
            self.path = before + self.path
            self.window = hull([self.window, earlier.window])
        self.carried += earlier.carried
        self.travelled += earlier.travelled
        self.time_moving += earlier.time_moving
        self.contrast = max(self.contrast, earlier.contrast)
        self.popped_up = earlier.popped_up
        self.style = self.style if self.style[1] else earlier.style
        self.cover(earlier)

    def absorb(self, beside: Track) -> None:
        """Take in the text of another track on the same row."""
        mapping = (self.path[-1][1].inverse() @ beside.path[-1][1]).level(beside.text.rect.centre)
        self.text = votes.merged(beside.text.mapped(mapping), self.text)

    def cover(self, piece: Track) -> None:
        """Take on another track's time, and none of its text."""
        start, end = min(self.start, piece.start), max(self.end, piece.end)
        self.text = self.text.having(
            c._replace(start=start) if c.start <= self.start and not self.path[1:] else c
            for c in self.text.candidates
        )
        self.start, self.end, self.score = start, end, max(self.score, piece.score)

    def forget(self, span: Span) -> None:
        """Drop the part of a ticker that has been reported."""
        self.text = self.text.having(
            c for c in self.text.candidates if not span[0] <= c.x <= span[1]
        )
