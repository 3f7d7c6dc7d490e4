"""Sees every frame as a thumbnail, and marks where text has appeared or changed."""

from typing import Protocol

import numpy as np

from vidtext.stages.networks import Network
from vidtext.stages.pixels import CELL, Floats, Pixels, centred

VISIBLE_CHANGE = 5  # Grey levels in a thumbnail.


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
        # Where nothing has moved, nothing has appeared: run on the band of rows that has.
        moved = np.flatnonzero(
            change(previous, current).reshape(len(scores), -1).max(1) > VISIBLE_CHANGE
        )
        if moved.size:
            top, bottom = max(moved[0] - 1, 0), moved[-1] + 2
            rows = slice(top * CELL, bottom * CELL)
            clip = centred([last_read[rows], previous[rows], current[rows]])
            scores[top:bottom] = self._network(clip[None])[0][0, 0] - self._least_logit
        return scores
