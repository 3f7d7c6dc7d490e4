"""The part of a command that runs in its worker processes."""

import argparse
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from vidtext.cli import arguments

if TYPE_CHECKING:
    from vidtext.extractor import Extractor


@dataclass
class Task:
    """Builds its extractor in the worker, so the command itself loads no decoder or model."""

    given: argparse.Namespace
    threads: int

    def __post_init__(self) -> None:
        self.options = arguments.reading_options(self.given)

    @cached_property
    def extractor(self) -> Extractor:
        return arguments.extractor_for(self.given, self.threads)

    def load(self) -> None:
        self.extractor.load()
