"""Sees every frame as a thumbnail, and marks where text has appeared or changed."""

from typing import Protocol

import numpy as np

from vidtext.inference.networks import Network
from vidtext.inference.pixels import CELL, Floats, Pixels, centred

VISIBLE_CHANGE = 5  # Grey levels in a thumbnail.
_SUDDEN_CHANGE = 10  # From one frame to the next. Anything gentler is left to the sweeps.


def change(first: Pixels, second: Pixels) -> Pixels:
    larger = np.maximum(first, second)
    larger -= np.minimum(first, second)
    return larger


class Selector(Protocol):
    def __call__(self, last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
        """Score each cell of the current thumbnail; above zero, it deserves a look."""
        ...


class LearnedSelector:
    def __init__(self, network: Network, threshold: float) -> None:
        self._network, self._least_logit = network, np.log(threshold / (1 - threshold))

    def __call__(self, last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
        scores = np.full((current.shape[0] // CELL, current.shape[1] // CELL), -np.inf, np.float32)
        # Where nothing has moved, nothing has appeared: run on the part that has.
        by_band = change(previous, current).reshape(len(scores), CELL, -1).max(1) > _SUDDEN_CHANGE
        rows, columns = (by_band.any(axis).nonzero()[0].tolist() for axis in (1, 0))
        if rows:
            top, bottom = max(rows[0] - 1, 0), rows[-1] + 2
            left, right = max(columns[0] // CELL - 2, 0), columns[-1] // CELL + 3
            part = np.s_[top * CELL : bottom * CELL, left * CELL : right * CELL]
            clip = centred([last_read[part], previous[part], current[part]])
            scores[top:bottom, left:right] = self._network(clip[None])[0][0, 0] - self._least_logit
        return scores
