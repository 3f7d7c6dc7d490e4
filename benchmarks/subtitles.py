"""python -m benchmarks.subtitles CLIP...: compares subtitle files with the labels beside the clips.

A file is exact when ffmpeg and pysubs2 both read from it the subtitle rows and nothing else.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pysubs2

import vidtext
from benchmarks.score import tidy
from vidtext.formats.registry import SUBTITLE_FORMATS


def _rows(file: pysubs2.SSAFile) -> Counter[str]:
    return Counter(tidy(row) for cue in file for row in cue.plaintext.splitlines())


def measure(extractor: vidtext.Extractor, clip: Path, folder: Path) -> bool:
    labels = json.loads(clip.with_name("truth.json").read_text("utf-8"))[clip.name]["lines"]
    wanted = Counter(tidy(line["text"]) for line in labels if line["subtitle"])
    transcript = extractor.extract(clip)
    readings: list[Counter[str]] = []
    for format in SUBTITLE_FORMATS:
        transcript.save(path := folder / f"subtitles.{format}")
        command = ["ffmpeg", "-nostdin", "-v", "error", "-i", str(path), "-f", "ass", "-"]
        converted = subprocess.check_output(command, encoding="utf-8")
        readings += _rows(pysubs2.load(path)), _rows(pysubs2.SSAFile.from_string(converted))
    found, agree = readings[0], readings.count(readings[0])
    print(
        f"{clip.name}: {(wanted & found).total()} of {wanted.total()} rows; "
        f"{agree} of {len(readings)} readings agree",
        *(f"\n  missing: {row}" for row in (wanted - found).elements()),
        *(f"\n  extra:   {row}" for row in (found - wanted).elements()),
        flush=True,
    )
    return readings.count(wanted) == len(readings)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reader = vidtext.Extractor(threads=1)
        exact = [measure(reader, Path(clip), Path(scratch)) for clip in sys.argv[1:]]
    print(f"{sum(exact)} of {len(exact)} clips are exact")
