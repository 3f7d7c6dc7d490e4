"""Sees every frame as a thumbnail, and marks where text has appeared or changed."""

from typing import Protocol

import numpy as np

from vidtext.stages.networks import Network
from vidtext.stages.pixels import Floats, Pixels, centred


class Selector(Protocol):
    def __call__(self, last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
        """Score each cell of the current thumbnail; above zero, it deserves a look."""
        ...


class LearnedSelector:
    def __init__(self, network: Network, threshold: float) -> None:
        self._network, self._least_logit = network, np.log(threshold / (1 - threshold))

    def __call__(self, last_read: Pixels, previous: Pixels, current: Pixels) -> Floats:
        clip = centred(np.array([[last_read, previous, current]], np.float32))
        scores: Floats = self._network(clip)[0][0, 0] - self._least_logit
        return scores
