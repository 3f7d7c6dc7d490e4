"""Says whether, and roughly where, a picture holds text."""

from typing import Protocol

import numpy as np

from vidtext.inference.networks import Network
from vidtext.inference.pixels import Mask, Pixels, picture_batch


class Gate(Protocol):
    def __call__(self, picture: Pixels) -> tuple[Mask, Mask]:
        """Mark the cells with any text, and those with text too small for the detector."""
        ...


class LearnedGate:
    def __init__(self, network: Network, threshold: float) -> None:
        self._network, self._least_logit = network, np.log(threshold / (1 - threshold))

    def __call__(self, picture: Pixels) -> tuple[Mask, Mask]:
        text, tiny = self._network(picture_batch([picture]))[0][0]
        return text > self._least_logit, tiny > 0
