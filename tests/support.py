"""Clips, lines and commands that many tests use."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import av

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


def long_clip(path, part, repeats):
    """Repeat a clip without encoding it again."""
    with av.open(part) as source, av.open(path, "w") as output:
        video = source.streams.video[0]
        stream, length = output.add_stream_from_template(video), video.duration
        for offset in range(0, repeats * length, length):
            source.seek(0)
            for packet in filter(lambda packet: packet.size, source.demux(video)):
                packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                packet.stream = stream
                output.mux(packet)
    return path


def still(text, font=DEJAVU, **style):
    return list(frames([Caption(text, font=font, size=0.08, **style)], 0.04))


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


_POISON = """
import os, sys

def crash(event, args):
    if event == "open" and "r" in str(args[1]):
        name = str(args[0])
        if "poison" in name or ("uploads" + os.sep in name and os.path.getsize(name) == 6):
            os.abort()

sys.addaudithook(crash)
"""


def poisoned(folder):
    """The environment in which Python crashes, as a decoder might, on opening a "poison" file.

    An upload loses its name, so there the poison is any file of six bytes.
    """
    (folder / "sitecustomize.py").write_text(_POISON)
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}


def line(text, start=0.0, end=1.0, box=(0.3, 0.85, 0.7, 0.9), role="subtitle", id=0, **more):
    words = tuple(Word(word, start, end, 0.9, box) for word in text.split(" "))
    return Line(id, text, start, end, 0.9, role, box, words, **more)


def transcript(*lines, **more):
    return Transcript(SourceInfo("clip.mp4", 10.0, 640, 360), lines, **more)


def vertical(*texts):
    """Columns that read downwards, the first on the right."""
    boxes = [(0.8 - 0.06 * n, 0.1, 0.84 - 0.06 * n, 0.6) for n in range(len(texts))]
    return [line(t, box=box, role="other", angle=-90) for t, box in zip(texts, boxes, strict=True)]
