"""python -m models.align_text: makes boxes and crops of images that come with their text alone.

A row whose reading nearly matches a stretch of the image's text takes that stretch as its label.
The boxes are model-labelled; the words are the data set's own.
"""

import argparse
import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from PIL import Image
from rapidfuzz import fuzz

from models.labelled import LabelledImage, read_labelled
from models.stills import read_rows
from vidtext import Extractor
from vidtext.geometry import Rect
from vidtext.pipeline.loop import Stages
from vidtext.recognition.read import ReadWord, rectify
from vidtext.text.alphabet import spell

_WELL_COVERED = 0.9  # With fewer of its words found, an image would teach text as background.
Labelled = tuple[list[ReadWord], list[str]]


def _best_stretch(read: list[str], truth: list[str]) -> list[str]:
    text = "".join(read).lower()
    stretches = [
        truth[i : i + n]
        for i in range(len(truth))
        for n in range(max(1, len(read) - 2), len(read) + 4)
    ]
    best = max(stretches, key=lambda words: fuzz.ratio(text, "".join(words).lower()), default=[])
    return best if fuzz.ratio(text, "".join(best).lower()) >= (80 if len(text) > 7 else 99) else []


def _align(words: list[ReadWord], truth: list[str]) -> Iterator[Labelled]:
    """Pair runs of read words with runs of true ones."""
    read = [word.symbols for word in words]
    stretch, letters = _best_stretch(read, truth), [c for c in "".join(read) if c.isalpha()]
    if sum(map(str.isupper, letters)) > 0.8 * len(letters):
        stretch = [word.upper() for word in stretch]
    for kind, a, b, c, d in SequenceMatcher(
        None, read, [spell(w) for w in stretch], False
    ).get_opcodes():
        if kind == "equal":
            yield from (
                ([word], [text]) for word, text in zip(words[a:b], stretch[c:d], strict=True)
            )
            continue
        seen, said = "".join(read[a:b]), "".join(stretch[c:d])
        # The data set's text is loose about case and punctuation: do not "correct" those.
        loose = _letters(seen) == _letters(said) and seen != said
        if (
            kind == "replace"
            and not loose
            and fuzz.ratio(seen, said) >= 60
            and abs(len(seen) - len(said)) < 3
        ):
            yield words[a:b], stretch[c:d]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _label(
    image: LabelledImage, stages: Stages, out: Path
) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    crops: list[dict[str, Any]] = []
    truth, boxes, found = (image.text or "").split(), [], 0
    for row, reading in read_rows(stages, image.pixels):
        pairs = list(_align(reading.words, truth)) if not reading.strip.angle else []
        found += sum(len(texts) for _, texts in pairs)
        sure = {id(words[0]): texts[0] for words, texts in pairs if len(words) == len(texts) == 1}
        boxes += [
            {"text": sure.get(id(word), ""), "box": word.rect.bounds()} for word in reading.words
        ]
        boxes += [{"text": "", "box": row.rect.bounds()}] * (not pairs and row.score > 0.5)
        for index, (words, texts) in enumerate(pairs):
            following = pairs[index + 1 : index + 2]
            if (
                following
                and reading.words.index(following[0][0][0]) == reading.words.index(words[-1]) + 1
            ):
                words, texts = words + following[0][0], texts + following[0][1]
            rect = Rect.spanning(
                Rect.around((w.rect for w in words), 0).spans(0)[0], reading.rect.spans(0)[1], 0
            )
            name = f"{Path(image.name).stem}~{len(crops)}.png"
            rectify(image.pixels, rect.grown(0.1 * rect.height, 0.1 * rect.height)).save(
                out / "crops" / name
            )
            crops.append({"image": name, "text": " ".join(texts)})
    if found < _WELL_COVERED * len(truth):
        return crops, None
    name = f"{Path(image.name).stem}.png"
    Image.fromarray(image.pixels).save(out / "boxes" / name, compress_level=1)
    return crops, {"image": name, "words": boxes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="folder or zip whose labels hold whole texts")
    parser.add_argument(
        "out", type=Path, help="gets crops/ for the recognizer, boxes/ for the detector"
    )
    parser.add_argument("--models", type=Path)
    options = parser.parse_args()
    stages = Extractor(models=options.models).stages
    labels: dict[str, list[dict[str, Any]]] = {"crops": [], "boxes": []}
    for kind in labels:
        (options.out / kind).mkdir(parents=True, exist_ok=True)
    for image in read_labelled(options.labelled):
        crops, boxes = _label(image, stages, options.out)
        labels["crops"] += crops
        labels["boxes"] += filter(None, [boxes])
    for kind, entries in labels.items():
        (options.out / kind / "labels.jsonl").write_text(
            "".join(json.dumps(entry) + "\n" for entry in entries)
        )
        print(len(entries), kind)


if __name__ == "__main__":
    main()
