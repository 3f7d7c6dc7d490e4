"""Real, labelled images: a folder or zip with a labels.jsonl, one JSON object per image."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.synth.backgrounds import decode_image
from vidtext.inference.pixels import Floats, Pixels


@dataclass(frozen=True)
class LabelledWord:
    text: str
    box: tuple[float, float, float, float]
    quad: tuple[float, ...] = ()  # The x and y of its corners, clockwise from the top left.

    @property
    def corners(self) -> Floats:
        left, top, right, bottom = self.box
        points = self.quad or (left, top, right, top, right, bottom, left, bottom)
        return np.array(points, np.float32).reshape(4, 2)


@dataclass(frozen=True)
class LabelledImage:
    name: str
    pixels: Pixels
    text: str | None  # All the text, where there are no boxes.
    words: list[LabelledWord] | None


def read_labelled(path: Path) -> Iterator[LabelledImage]:
    root = path if path.is_dir() else zipfile.Path(path)
    for number, line in enumerate((root / "labels.jsonl").read_text("utf-8-sig").splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            pixels = decode_image((root / entry["image"]).read_bytes())
            words = None
            if "words" in entry:
                words = [
                    LabelledWord(w["text"], tuple(w["box"]), tuple(w.get("quad", ())))
                    for w in entry["words"]
                ]
            text = entry["text"] if words is None else None
        except (ValueError, KeyError, OSError) as error:
            raise SystemExit(f"{path}: labels.jsonl, line {number}: {error!r}") from None
        yield LabelledImage(entry["image"], pixels, text, words)
