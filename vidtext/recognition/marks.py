"""Finds the marks that stand too far from their row to be in its strip."""

import numpy as np

from vidtext.geometry import Rect, hull, runs
from vidtext.inference.pixels import Pixels

BULLETS = ("•", "-", "—", "*")
_REACH, _GAP = 2.4, 0.25  # Of a bullet, in row heights.
_DEPTH, _WIDEST_SPACE, _FARTHEST = 0.45, 1.5, 8  # Of signs.
_EVEN, _CONTRAST = 10, 60  # Grey levels.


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


def with_signs(row: Rect, grey: Pixels) -> Rect | None:
    """Grow a level row on plain ground over the ink that goes on from it; None if there is none.

    The detector passes over signs such as = and _, and an underscore hangs below the row's box.
    """
    start, top, stop, bottom = (max(round(edge), 0) for edge in row.bounds())
    height, left = bottom - top, max(start - _FARTHEST * (bottom - top), 0)
    part = grey[top : bottom + round(_DEPTH * height) + 1, left : stop + _FARTHEST * height]
    if row.angle or len(part) <= height or not part.size:
        return None
    shades = abs(part - np.median(part[-1, ::4]).astype(np.int16))
    if np.count_nonzero(shades < _EVEN) < 0.6 * shades.size:
        return None
    inked = shades > _CONTRAST
    # The tops of the next row's letters are no dashes.
    dashed = [
        line
        for line in range(height, len(part))
        if min((last - first for first, last in runs(inked[line])), default=0) > 0.4 * height
    ]
    columns = inked[[*range(height), *dashed]].any(0) & ~inked.all(0)  # A rule is no sign.
    own = [
        (left + first, left + last)
        for first, last in runs(columns, round(_WIDEST_SPACE * height))
        if left + first < stop and left + last > start
    ]
    along = hull([(start, stop), *own])
    if not dashed and along[1] - along[0] < stop - start + 0.5 * height:
        return None
    return Rect.spanning(along, (top, top + max([height - 1, *dashed]) + 1), 0)
