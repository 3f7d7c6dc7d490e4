"""Turns the selector's map into the regions of a frame that are worth searching."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vidtext.geometry import Rect, cells_near, runs
from vidtext.inference.pixels import CELL, Mask
from vidtext.media.frame import Frame
from vidtext.selection.select import VISIBLE_CHANGE, Selector, change

_SWEEP_INTERVAL = 1.0  # Seconds between searches of whatever has changed, which catch slow fades.
_BACK_OFF_STEP, _BACK_OFF_SPREAD, _MOST_BACK_OFF = 1.2, 0.35, 4.5  # In the selector's logits.
_BACK_OFF_HALF_LIFE = 1.2
_HINT, _HINT_INTERVAL = -1.0, 0.4
_HUE_DAMPING = 4  # Colour is noisier than brightness.
_SWEEPS_PER_FULL_SEARCH = 4


class Regions(NamedTuple):
    """Known text makes the gate pass the cells around it, whether or not they hold more."""

    fresh: list[Rect]  # To be searched even so: a new row may stand close to an old one.
    restless: list[Rect]  # They keep changing, and are searched only away from known text.


class RegionPicker:
    def __init__(self, selector: Selector, first: Frame) -> None:
        self._selector = selector
        self._last_read = self._previous = first.thumbnail
        self._swept = np.zeros((3, *first.thumbnail.shape), np.uint8)
        self._grid = first.thumbnail.shape[0] // CELL, first.thumbnail.shape[1] // CELL
        self._cell = first.width / self._grid[1], first.height / self._grid[0]
        # Rippling water and leaves would ask for a search on every frame.
        self._back_off = np.zeros(self._grid, np.float32)
        self._asked = np.zeros(self._grid, bool)
        # Weaker signs of text are not dropped, but gathered and followed up together.
        self._hinted = np.zeros(self._grid, bool)
        self._changed = self._restless = np.zeros(self._grid, bool)  # At the last sweep.
        self._sweeps = 0
        self._time, self._hints_taken_at, self.swept_at = first.time, first.time, -math.inf

    def regions(self, frame: Frame, moving: Callable[[], list[Rect]], sweep_now: bool) -> Regions:
        """`moving` gives the known rows that the selector would take for new text."""
        scores = self._selector(self._last_read, self._previous, frame.thumbnail)
        self._back_off *= 0.5 ** ((frame.time - self._time) / _BACK_OFF_HALF_LIFE)
        self._previous, self._time = frame.thumbnail, frame.time
        self._asked = scores > self._back_off
        self._hinted |= scores > _HINT
        wanted = self._asked
        if frame.time - self._hints_taken_at >= _HINT_INTERVAL:
            wanted, self._hinted = self._asked | self._hinted, np.zeros(self._grid, bool)
            self._hints_taken_at = frame.time
        regions = []
        if wanted.any():
            unknown = ~cells_near(moving(), self._grid, self._cell, 0.6)
            self._asked = self._asked & unknown
            self._hinted &= ~self._asked
            regions = self._rects(wanted & unknown)
        if sweep_now or frame.time - self.swept_at >= _SWEEP_INTERVAL - 1e-3:
            swept = self.sweep(frame)
            return Regions(regions + swept.fresh, swept.restless)
        return Regions(regions, [])

    def sweep(self, frame: Frame, in_full: bool = False) -> Regions:
        """Return all that has changed since the last sweep; the first time, everything."""
        # Text may differ from its ground in hue alone, to which the selector is blind.
        red, _, blue = frame.planes(*frame.thumbnail.shape[::-1])
        layers = np.stack([frame.thumbnail, red // _HUE_DAMPING, blue // _HUE_DAMPING])
        by_cell = change(layers, self._swept).max(0).reshape(self._grid[0], CELL, -1).max(1)
        changed = by_cell.reshape(*self._grid, CELL).max(2) > VISIBLE_CHANGE
        is_first = self.swept_at == -math.inf
        changed |= is_first
        # Other cells keep their old picture, so that the slowest fade adds up.
        np.copyto(self._swept, layers, where=changed.repeat(CELL, 0).repeat(CELL, 1))
        self.swept_at = self._hints_taken_at = frame.time
        self._sweeps += 1
        in_full = in_full or self._sweeps % _SWEEPS_PER_FULL_SEARCH == 0
        restless = changed & self._changed & (not in_full)
        # What has come to rest is searched once more, this time beside the known text too.
        fresh = (changed | self._restless) & ~restless
        self._changed, self._restless = changed & (not is_first), restless
        return Regions(self._rects(fresh), self._rects(restless))

    def note_search(self, frame: Frame, fruitful: bool) -> None:
        self._last_read = frame.thumbnail
        if not fruitful and self._asked.any():
            # Where one patch of a scene misleads, the next is likely to.
            step = np.where(
                self._asked,
                _BACK_OFF_STEP,
                _BACK_OFF_SPREAD * (self._back_off < _MOST_BACK_OFF / 2),
            )
            self._back_off = np.minimum(self._back_off + step, _MOST_BACK_OFF)

    def _rects(self, cells: Mask) -> list[Rect]:
        width, height = self._cell
        return [
            Rect.spanning((left * width, right * width), (top * height, bottom * height), 0.0)
            for top, bottom in runs(cells.any(1))
            for left, right in runs(cells[top:bottom].any(0), bridge=2)
        ]
