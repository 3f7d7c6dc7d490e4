"""Runs a command and reports what it cost."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

VIDTEXT = [sys.executable, "-m", "vidtext"]


@dataclass(frozen=True)
class Cost:
    cpu: float  # User and system seconds of the whole process.
    wall: float
    peak_megabytes: float


def measure(*command: object) -> Cost:
    began = time.monotonic()
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 1024)


def score(labelled: Path, results: Path) -> dict[str, float]:
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.score", labelled, results], text=True
    )
    figures: dict[str, float] = json.loads(printed.splitlines()[-1])
    return figures


def clips_of(labelled: Path) -> list[Path]:
    return [labelled / name for name in json.loads((labelled / "truth.json").read_bytes())]
