"""python -m benchmarks.redaction CLIP...: redacts clips, and tries to read what is left."""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import vidtext
from benchmarks.peer import rapidocr
from vidtext.coverage import Timeline, mask_of
from vidtext.media.file import FileSource
from vidtext.media.frame import Frame
from vidtext.redaction.covers import covers_of


def _frames(path: Path) -> Any:
    return (item for item in FileSource(path, vidtext.Options()).read() if isinstance(item, Frame))


def measure(clip: Path, out: Path, every: int) -> dict[str, Any]:
    """RapidOCR sees every nth frame, and those on either side of each line's start and end."""
    extractor, read = vidtext.Extractor(threads=1), rapidocr()
    extractor.load()
    began = time.process_time()
    transcript = extractor.redact(clip, out).transcript
    seconds = time.process_time() - began
    covers = Timeline(covers_of(transcript, [*transcript.lines, *transcript.unread]))
    edges = np.array([[line.start, line.end] for line in transcript.lines]).ravel()
    left: list[tuple[float, str]] = []
    looked = covered = text = 0
    for index, frame in enumerate(_frames(out)):
        covered += int(mask_of(covers.boxes_at(frame.time), *frame.size).sum())
        text += int(transcript.mask_at(frame.time).sum())
        near = np.abs(edges - frame.time - (frame.end - frame.time) / 2) < frame.end - frame.time
        if index % every == 0 or near.any():
            looked += 1
            left += [(frame.time, row["text"]) for row in read(Image.fromarray(frame.colour))]
    return {
        "clip": clip.name,
        "cpu_seconds": round(seconds, 1),
        "covered_over_text_boxes": round(covered / max(text, 1), 2),
        "vidtext_reads": [line.text for line in extractor.extract(out).lines],
        "rapidocr_frames": looked,
        # It takes a black bar for "_", and three for "三".
        "rapidocr_lone_characters": "".join(read for _, read in left if len(read) == 1),
        "rapidocr_words": [(round(time, 2), read) for time, read in left if len(read) > 1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=25, help="frames between RapidOCR's looks")
    parser.add_argument("--keep", type=Path, help="a folder for the redacted clips")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for clip in options.clips:
            out = (options.keep or Path(scratch)) / f"{clip.stem}.mp4"
            print(json.dumps(measure(clip, out, options.every), ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
