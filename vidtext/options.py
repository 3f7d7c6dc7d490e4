"""What part of an input to read, and how far to go."""

import math
from dataclasses import dataclass

from vidtext.errors import OptionError
from vidtext.results import Box


@dataclass(frozen=True)
class Limits:
    """Bounds on an untrusted input, all above what cameras and editors produce."""

    pixels: int = 2**27  # Per frame: 8K video has 33 million, a 108-megapixel photo 108 million.
    duration: float = 48 * 3600.0
    words_per_frame: int = 3000
    deadline: float | None = None  # Wall-clock seconds per input.

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not value > 0:
                raise OptionError(f"the limit on {name} must be above zero, not {value}")


@dataclass(frozen=True)
class Options:
    start: float = 0.0
    end: float = math.inf
    region: Box = (0.0, 0.0, 1.0, 1.0)
    min_confidence: float = 0.0  # Lines below it are reported as unread.
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        left, top, right, bottom = self.region
        if not 0 <= self.start < self.end:
            raise OptionError(
                f"start ({self.start:g}) must be at least 0 and before end ({self.end:g})"
            )
        if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            raise OptionError("region must be left, top, right, bottom, as fractions from 0 to 1")
        if not 0 <= self.min_confidence <= 1:
            raise OptionError(
                f"the minimum confidence must be from 0 to 1, not {self.min_confidence:g}"
            )
