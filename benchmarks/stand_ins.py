"""What the selector and the gate are compared with."""

import numpy as np

from vidtext.inference.pixels import CELL, Floats, Mask, Pixels
from vidtext.selection.select import change

_CHANGED_LEVELS, _CHANGED_PIXELS = 24, 4
_LOGITS_PER_DOUBLING = 0.75  # A cell that changes all over then just reaches the most back-off.


def every_frame(last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
    return np.full((current.shape[0] // CELL, current.shape[1] // CELL), np.inf, np.float32)


def differencing(last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
    """Scores grow with the change, as the selector's do, so that regions back off for both."""
    changed = change(current, last_read) > _CHANGED_LEVELS
    counts = changed.reshape(current.shape[0] // CELL, CELL, -1, CELL).sum((1, 3))
    return np.log2((counts + 0.01) / _CHANGED_PIXELS, dtype=np.float32) * _LOGITS_PER_DOUBLING


def open_gate(picture: Pixels) -> tuple[Mask, Mask]:
    everywhere = np.ones((picture.shape[0] // CELL, picture.shape[1] // CELL), bool)
    return everywhere, ~everywhere
