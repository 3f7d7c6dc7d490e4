"""What every source offers the pipeline."""

from collections.abc import Generator
from typing import Protocol

from vidtext.media.frame import Frame
from vidtext.results import Problem

Items = Generator[Frame | Problem]


class Source(Protocol):
    name: str
    expected_duration: float | None  # A hint for progress bars, known once reading has begun.

    def read(self) -> Items:
        """Yield frames in order, and a Problem wherever some were lost."""
        ...
