"""Clips, lines and commands that many tests use."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from models.synth.video import Caption, frames, write_video
from vidtext import Line, Transcript, Word
from vidtext.results import SourceInfo

ROOT = Path(__file__).parents[1]
VIDTEXT = [sys.executable, "-m", "vidtext"]
# Latin, Cyrillic, Greek, Arabic and Hebrew in one font, from the test extra.
DEJAVU = Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf"
CUES = [Caption("The quick brown fox", 0.4, 1.2), Caption("Meet at gate 42", 1.6, 2.6)]


def clip(path, captions, duration, cuts=(), **encoding):
    return write_video(path, frames(captions, duration, cuts=cuts), **encoding)


def timed(items):
    """Text and times, to the frame, of captions or of a transcript's lines."""
    return [(i.text, round(i.start, 2), round(i.end, 2)) for i in getattr(items, "lines", items)]


def run(*arguments, **options):
    result = subprocess.run(
        [*VIDTEXT, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=180,
        **options,
    )
    assert "Traceback" not in result.stderr
    return result


def poisoned(folder):
    """The environment in which Python crashes, as a decoder might, on opening a "poison" file."""
    (folder / "sitecustomize.py").write_text(
        "import os, sys\nsys.addaudithook("
        "lambda event, args: event == 'open' and 'poison' in str(args[0]) and os.abort())"
    )
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}


def line(text, start=0.0, end=1.0, box=(0.3, 0.85, 0.7, 0.9), role="subtitle", id=0, **more):
    words = tuple(Word(word, start, end, 0.9, box) for word in text.split(" "))
    return Line(id, text, start, end, 0.9, role, box, words, **more)


def transcript(*lines, **more):
    return Transcript(SourceInfo("clip.mp4", 10.0, 640, 360), lines, **more)
