"""Watches the room in and around a row, where more of it may appear.

The selector is not asked about places that hold known text, and its cells are wider than a letter.
"""

import numpy as np

from vidtext.geometry import Rect
from vidtext.media.frame import Frame
from vidtext.recognition.read import part_under, rectify
from vidtext.selection.select import change
from vidtext.text.direction import is_rtl
from vidtext.tracking import votes
from vidtext.tracking.observation import Observation
from vidtext.tracking.parameters import EDGE_CHECKS
from vidtext.tracking.strokes import Strokes

_NEAREST, _FARTHEST = 0.08, 1.1  # From the row's end, in its heights.
_LEAST_INK, _MOST_INK = 0.02, 0.6  # Shares of the margin.
_LEAST_SPOT = 0.008  # Of a square as high as the row: a dot.
_LEAST_TIPS = 0.01  # Of a row's length: the tops of a few tall letters.
_OTHER_GROUND = 0.2  # Of the ink's contrast.
_QUIET_FRAMES = 2  # Before a spot counts: a busy ground would keep making them.
_SCAN_LINES = 7
_PAUSES = (0.1, 0.3, 1.0, 2.0)  # Seconds.


class Margin:
    """The room after a row, for a typewriter's next letter."""

    def __init__(self, frame: Frame, seen: Observation, strokes: Strokes) -> None:
        row, self._side = seen.rect, -1 if is_rtl(seen.text.symbols) else 1
        ink, contrast = strokes.ink, strokes.contrast
        self.end = Rect(row.x + self._side * row.length / 2, row.y, 2.4 * row.height, row.height)
        distance = np.abs(np.arange(256) - ink)
        self._is_ink, self._is_ground = distance < 0.3 * contrast, distance > 0.6 * contrast
        _, top, _, bottom = (max(round(edge), 0) for edge in row.bounds())
        left, right = sorted(
            max(round(self.end.x + self._side * (reach * row.height + 1)), 0)
            for reach in (_NEAREST, _FARTHEST)
        )
        self._place = np.s_[top : bottom : max(round(row.height / _SCAN_LINES), 1), left:right]
        self._was_ground = self._is_ground.take(frame.grey[self._place])
        size = self._was_ground.size
        self._telling = range(max(round(_LEAST_INK * size), 2) + 1, round(_MOST_INK * size))
        self._due, self.looks = frame.time, 0

    def is_inked(self, frame: Frame) -> bool:
        """Whether the ink's colour has come there."""
        if frame.time < self._due:
            return False
        new = self._is_ink.take(frame.grey[self._place]) & self._was_ground
        return int(np.count_nonzero(new)) in self._telling

    def is_written_on(self, frame: Frame, seen: Observation) -> bool:
        """Whether a reading of the row's `end` has symbols beyond it, in the row's own ink."""
        beyond = [
            c
            for c in seen.text.characters
            if self._side * (c.x - self.end.x) > 0 and c.sureness > 0.5
        ]
        if not beyond:
            return False
        shades = np.asarray(rectify(frame.grey, votes.extent(beyond)))
        return bool(self._is_ink.take(shades).mean() > _LEAST_INK)

    def note_look(self, frame: Frame) -> None:
        """If the row has not grown, something else of that colour moves there, and may go on."""
        self._was_ground = self._is_ground.take(frame.grey[self._place])
        self._due = frame.time + _PAUSES[min(self.looks, len(_PAUSES) - 1)]
        self.looks += 1


class Interior:
    """The room between a still row's strokes. An 8 keeps all the edges of a 3, and a b of an h."""

    def __init__(self, frame: Frame, row: Rect, strokes: Strokes) -> None:
        self._place, self._height = row.grown(0.3 * row.height, 0.2 * row.height + 1), row.height
        self._least_change = round(strokes.contrast / 2)
        self._last, self._quiet_for = part_under(frame.grey, self._place)[0].copy(), 0

    def has_spot(self, frame: Frame) -> bool:
        """Whether a character or two have just changed, and nothing else has."""
        now = part_under(frame.grey, self._place)[0]
        changed, self._last = change(now, self._last) > self._least_change, now.copy()
        is_quiet = int(np.count_nonzero(changed)) < max(_LEAST_SPOT * self._height**2, 2)
        quiet_for, self._quiet_for = self._quiet_for, (self._quiet_for + 1) * is_quiet
        if is_quiet or quiet_for < _QUIET_FRAMES:
            return False
        first, last = np.flatnonzero(changed.any(0))[[0, -1]].tolist()
        # What passes behind or in front reaches beyond the row.
        return last - first < 2 * self._height and not changed[[0, -1]].any()


class Edges:
    """The bands just above and below a row, which may be sliding out from behind a panel."""

    def __init__(self, frame: Frame, row: Rect, strokes: Strokes) -> None:
        self._ink, self._contrast, self._checks_left = strokes.ink, strokes.contrast, EDGE_CHECKS
        self._at_first = {side: self._shares(frame, row, side) for side in (-1, 1)}

    def hid_ink(self, frame: Frame, row: Rect, risen: float) -> bool:
        """Whether more ink has followed a row that has `risen` by so many pixels, or fallen."""
        if not self._checks_left or abs(risen) < 0.2 * row.height or row.angle:
            return False
        side = 1 if risen > 0 else -1
        (ink, shade), (first_ink, first_shade) = (
            self._shares(frame, row, side),
            self._at_first[side],
        )
        if abs(shade - first_shade) > _OTHER_GROUND * self._contrast:
            first_ink = 0  # That was the panel, which may be as dark as the ink.
        has_more = ink > first_ink + _LEAST_TIPS
        self._checks_left = (self._checks_left - 1) * has_more
        return has_more

    def _shares(self, frame: Frame, row: Rect, side: int) -> tuple[float, float]:
        """Return the share of a band's columns that hold ink, and its mean grey level."""
        band = Rect(row.x, row.y + side * (0.55 * row.height + 1), row.length, 0.1 * row.height)
        shades = part_under(frame.grey, band)[0]
        is_ink = (abs(shades - self._ink) < 0.5 * self._contrast).any(0)
        return int(np.count_nonzero(is_ink)) / is_ink.size, float(shades.mean())
