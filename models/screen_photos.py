"""python -m models.screen_photos: sorts what the detector finds in the background photos.

A photo with legible text is added to a list, which the trainers leave out, so that real text is
never taught as background. The finds in the other photos are decoys: the hardest negatives.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from models.stills import read_rows
from models.synth.materials import Materials
from vidtext import Extractor
from vidtext.detection.detect import Detector
from vidtext.detection.find import WordFinder
from vidtext.inference.networks import SHIPPED, Models, Thresholds
from vidtext.pipeline.loop import Stages
from vidtext.recognition.read import rectify
from vidtext.selection.gate import LearnedGate

_EAGER = Thresholds(selector=0.5, gate=0.01, proposal=0.15, word=0.2)
_PLAINLY_TEXT = 0.8  # Legibility.


def _eager_stages(folder: Path) -> Stages:
    models = replace(Models.load(folder), thresholds=_EAGER)
    finder = WordFinder(LearnedGate(models.gate, _EAGER.gate), Detector(models))
    return replace(Extractor(models=folder).stages, finder=finder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="folder with backgrounds.zip")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--models", type=Path, default=SHIPPED)
    parser.add_argument("--review", type=Path, help="a folder to get a picture of each decoy")
    options = parser.parse_args()
    stages, materials = _eager_stages(options.models), Materials(options.data, options.photos)
    with_text, decoys, photos = [], [], materials.backgrounds.photos
    for name, pixels in photos.items():
        rows = read_rows(stages, pixels)
        if any(len(r.symbols) > 2 and r.legibility > _PLAINLY_TEXT for _, r in rows):
            with_text.append(name)
        else:
            decoys += [(name, row.rect) for row, _ in rows]
    with materials.photos_with_text.open("a") as listed:
        listed.writelines(f"{name}\n" for name in with_text)
    materials.decoys.write_text(json.dumps(decoys))
    for number, (name, rect) in enumerate(decoys if options.review else ()):
        options.review.mkdir(parents=True, exist_ok=True)
        rectify(photos[name], rect.grown(6, 4)).save(options.review / f"{name}~{number}.png")
    print(f"{len(with_text)} more of {len(photos)} photos hold text; {len(decoys)} decoys")


if __name__ == "__main__":
    main()
