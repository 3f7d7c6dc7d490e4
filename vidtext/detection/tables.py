"""Parts a table's column, which the detector may take for one vertical row, into its cells."""

import math
from itertools import pairwise
from statistics import median

import numpy as np

from vidtext.geometry import Rect, runs
from vidtext.inference.pixels import Pixels

_UPRIGHT = math.radians(78)
_LEAST_CELL = 5  # Pixels.


def cells_of(box: Rect, grey: Pixels) -> list[Rect]:
    """Return the level words that are stacked in a box, or else the box itself."""
    if abs(box.angle) < _UPRIGHT or box.length < 2 * box.height:
        return [box]
    # The box may hold only one side of the column.
    left, top, right, bottom = (max(round(edge), 0) for edge in box.grown(0, box.height).bounds())
    edges = np.abs(np.diff(grey[top:bottom, left:right].astype(np.int16)))
    columns = [run for run in _inked(edges.sum(0), 4) if run[0] <= box.x - left <= run[1]]
    if not columns:
        return [box]
    ((first, last),) = columns
    bands = _inked(edges[:, first:last].sum(1), 1)
    if len(bands) < 2:
        return [box]
    height = median(stop - start for start, stop in bands)
    gap = median(after[0] - before[1] for before, after in pairwise(bands))
    # Vertical writing has square characters, and the letters of a turned row stand close.
    if not (_LEAST_CELL <= height < 0.5 * (last - first) and gap > 0.5 * height):
        return [box]
    whole = [(top + a - 1, top + b + 1) for a, b in bands if b - a > 0.7 * height]
    return [Rect.spanning((left + first, left + last + 1), across, 0) for across in whole]


def _inked(profile: np.ndarray, bridge: int) -> list[tuple[int, int]]:
    return runs(profile > 0.2 * profile.max(initial=0), bridge)
