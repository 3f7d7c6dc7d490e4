"""Watches the room at both ends of a row, where a typewriter's next letter would appear.

The selector is not asked about places that hold known text, and its cells are wider than a letter.
"""

import numpy as np

from vidtext.sources.frame import Frame
from vidtext.stages.geometry import Rect
from vidtext.stages.pixels import Mask, Pixels
from vidtext.stages.read import Reading

_NEAREST, _FARTHEST = 0.08, 1.1  # From the row's end, in its heights.
_LEAST_INK, _MOST_INK = 0.02, 0.6  # Shares of a margin.
_SCAN_LINES = 7
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0  # Seconds.


class Margins:
    def __init__(self, frame: Frame, row: Rect, ink: float, contrast: float) -> None:
        """`ink` is the strokes' grey level, and `contrast` its distance from their ground's."""
        self._row = row
        distance = np.abs(np.arange(256) - ink)
        self._is_ink, self._is_ground = distance < 0.3 * contrast, distance > 0.6 * contrast
        left, top, right, bottom = row.bounds()
        near, far = _NEAREST * row.height + 1, _FARTHEST * row.height
        rows = slice(max(round(top), 0), round(bottom), max(round(row.height / _SCAN_LINES), 1))
        self._places = [
            (rows, slice(max(round(start), 0), max(round(stop), 0)))
            for start, stop in ((left - far, left - near), (right + near, right + far))
        ]
        self._was_ground = self._ground(frame.grey)
        self._due, self._pause = frame.time, _FIRST_PAUSE

    def inked(self, frame: Frame) -> Rect | None:
        """Return an end of the row, with the room beyond, if the ink's colour has come there."""
        if frame.time < self._due:
            return None
        for side, place, was_ground in zip((-1, 1), self._places, self._was_ground, strict=True):
            new = np.count_nonzero(self._is_ink.take(frame.grey[place]) & was_ground)
            if max(_LEAST_INK * was_ground.size, 2) < new < _MOST_INK * was_ground.size:
                row = self._row
                return Rect(row.x + side * row.length / 2, row.y, 2.4 * row.height, row.height)
        return None

    def note_false_alarm(self, frame: Frame) -> None:
        """Something else of that colour moves there, and may go on doing so."""
        self._was_ground = self._ground(frame.grey)
        self._due, self._pause = frame.time + self._pause, min(3 * self._pause, _LONGEST_PAUSE)

    def _ground(self, grey: Pixels) -> list[Mask]:
        return [self._is_ground.take(grey[place]) for place in self._places]

    def are_written_on(self, reading: Reading) -> bool:
        """Whether a reading of an end has symbols beyond the row."""
        (left, right), slack = self._row.spans(0)[0], 0.15 * self._row.height
        spans = [word.rect.spans(0)[0] for word in reading.words if word.legibility > 0.7]
        return any(start < left - slack or stop > right + slack for start, stop in spans)
