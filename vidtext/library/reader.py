"""Reads the library's files in worker processes."""

import os
from pathlib import Path

from vidtext.errors import InputError
from vidtext.library.store import Outcome, fingerprint
from vidtext.pipeline.workers import Workers
from vidtext.transcript import Transcript


def read(workers: Workers[Transcript], path: Path) -> Outcome:
    before = fingerprint(path)
    try:
        return Outcome(path, before, workers.run(path, name=str(path)))
    except InputError as error:
        return Outcome(path, before if os.access(path, os.R_OK) else "", error=str(error))
