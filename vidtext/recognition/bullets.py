"""Finds a list's bullet, which stands too far from its row to be in the strip."""

import numpy as np

from vidtext.geometry import Rect, runs
from vidtext.inference.pixels import Pixels

BULLETS = ("•", "-", "—", "*")
_REACH, _GAP = 2.4, 0.25  # In row heights.
_CONTRAST = 60  # Grey levels.


def bullet_before(row: Rect, grey: Pixels) -> Rect | None:
    """Return the place of a small mark that stands alone on plain ground, left of a level row."""
    start, top, _, bottom = (max(round(edge), 0) for edge in row.bounds())
    left, right = (max(start - round(reach * row.height), 0) for reach in (_REACH, _GAP))
    if row.angle or not (part := grey[top:bottom, left:right].astype(np.int16)).size:
        return None
    inked = abs(part - part[0, -1]) > _CONTRAST
    if not (marks := runs(inked.any(0), round(_GAP * row.height))):
        return None
    first, last = marks[-1]
    rows = inked[:, first:last].any(1)
    is_small = last - first < row.height and rows.mean() < 0.6
    is_alone = first > 0 and not (rows[0] or rows[-1])
    mark = Rect.spanning((left + first, left + last), (top, bottom), 0)
    return mark if is_small and is_alone else None
