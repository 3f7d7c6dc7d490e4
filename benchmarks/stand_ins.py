"""What the selector and the gate are compared with."""

import numpy as np

from vidtext.inference.pixels import CELL, Floats, Mask, Pixels
from vidtext.selection.select import change

_CHANGED_LEVELS, _CHANGED_PIXELS = 24, 4


def every_frame(last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
    return np.full((current.shape[0] // CELL, current.shape[1] // CELL), np.inf, np.float32)


def differencing(last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
    changed = change(current, last_read) > _CHANGED_LEVELS
    counts = changed.reshape(current.shape[0] // CELL, CELL, -1, CELL).sum((1, 3))
    return np.where(counts >= _CHANGED_PIXELS, np.inf, -np.inf).astype(np.float32)


def open_gate(picture: Pixels) -> tuple[Mask, Mask]:
    everywhere = np.ones((picture.shape[0] // CELL, picture.shape[1] // CELL), bool)
    return everywhere, ~everywhere
