"""Real, labelled images: a folder or zip with a labels.jsonl, one JSON object per image."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from models.synth.backgrounds import decode_image
from vidtext.inference.pixels import Pixels


@dataclass(frozen=True)
class LabelledWord:
    text: str
    box: tuple[float, float, float, float]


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
                words = [LabelledWord(w["text"], tuple(w["box"])) for w in entry["words"]]
            text = entry["text"] if words is None else None
        except (ValueError, KeyError, OSError) as error:
            raise SystemExit(f"{path}: labels.jsonl, line {number}: {error!r}") from None
        yield LabelledImage(entry["image"], pixels, text, words)
