"""python -m models.evaluate SET...: reports mAP, word accuracy and edit distance as JSON.

A set is a folder or zip with a labels.jsonl. Images with word boxes test both networks; crops with
a text test the recognizer. `--synthetic N` adds N fresh strips for each script, in fonts
that training leaves out.
"""

import argparse
import json
import random
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from models import calibrate
from models.labelled import LabelledImage, read_labelled
from models.stills import as_frame
from models.synth.materials import Materials
from models.synth.strips import synthetic_strip
from models.training.recipe import Feed
from vidtext import Extractor
from vidtext.detection import anchors
from vidtext.detection.detect import ALIGNMENT, Detector
from vidtext.detection.find import usual_scale
from vidtext.geometry import Rect
from vidtext.inference.networks import SHIPPED, Models
from vidtext.inference.pixels import Floats, Pixels
from vidtext.recognition.read import rectify
from vidtext.text.alphabet import STACKED, UNKNOWN
from vidtext.text.scripts import Script
from vidtext.text.words import logical_words

_OVERLAPS = np.arange(50, 100, 5) / 100
_LANGUAGES = "en code fr pl vi ru el ar fa ur he hi th zh_CN zh_TW ja ko".split()


def average_precision(images: list[tuple[Floats, Floats]], overlap: float) -> float:
    """Each image is its detections' scores, and their (detections, true words) IoUs."""
    ranked, true_words = [], sum(ious.shape[1] for _, ious in images)
    for scores, ious in images:
        free = np.ones(ious.shape[1], bool)
        for index in np.argsort(-scores):
            fits = ious[index] * free
            if hit := bool(fits.max(initial=0) >= overlap):
                free[fits.argmax()] = False
            ranked.append((scores[index], hit))
    hits = np.array([hit for _, hit in sorted(ranked, key=lambda pair: -pair[0])], bool)
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return float(np.maximum.accumulate(precision[::-1])[::-1][hits].sum() / max(true_words, 1))


def detection_figures(detector: Detector, images: list[LabelledImage]) -> dict[str, float]:
    results, spent = [], 0.0
    for image in images:
        frame = as_frame(image.pixels)
        scale = usual_scale(*frame.size)
        picture = frame.scaled(round(frame.width * scale), round(frame.height * scale))
        picture = np.pad(
            picture, [*((0, -side % ALIGNMENT) for side in picture.shape[:2]), (0, 0)], "edge"
        )
        began = time.process_time()
        boxes, scores = detector(picture, floor=0.05)
        spent += time.process_time() - began
        corners = (
            np.array([word.box for word in image.words or []], np.float32).reshape(-1, 4) * scale
        )
        truth = np.column_stack(
            [
                (corners[:, :2] + corners[:, 2:]) / 2,
                corners[:, 2:] - corners[:, :2],
                np.zeros(len(corners)),
            ]
        )
        results.append((scores, anchors.overlaps(truth, boxes).T))
    precisions = [average_precision(results, overlap) for overlap in _OVERLAPS]
    return {
        "map_50": precisions[0],
        "map_50_95": float(np.mean(precisions)),
        "detector_ms": 1000 * spent / len(images),
    }


def recognition_figures(extractor: Extractor, crops: list[tuple[Pixels, str]]) -> dict[str, float]:
    read = [result.text for result in extractor.recognize(pixels for pixels, _ in crops)]
    pairs = list(zip(read, (text for _, text in crops), strict=True))
    return {
        "crops": len(pairs),
        "word_accuracy": float(np.mean([a == b for a, b in pairs])),
        "word_accuracy_caseless": float(np.mean([_plain(a) == _plain(b) for a, b in pairs])),
        "edit_distance": sum(Levenshtein.distance(a, b) for a, b in pairs)
        / sum(len(b) for _, b in pairs),
    }


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _crops(image: LabelledImage) -> list[tuple[Pixels, str]]:
    if image.words is None:
        return [(image.pixels, image.text or "")]
    rects = [Rect.spanning(word.box[::2], word.box[1::2], 0) for word in image.words]
    return [
        (
            np.asarray(rectify(image.pixels, rect.grown(0.15 * rect.height, 0.12 * rect.height))),
            word.text,
        )
        for rect, word in zip(rects, image.words, strict=True)
        if word.text.strip("#")
    ]


def _synthetic_crops(materials: Materials, language: str, count: int) -> list[tuple[Pixels, str]]:
    rng = random.Random(f"evaluation {language}")
    script = {"ru": Script.CYRILLIC, "el": Script.GREEK}.get(language, Script.LATIN)
    strips = (
        synthetic_strip(materials.typesetter, materials.backgrounds, 4, rng, language)
        for _ in range(count)
    )
    return [
        (
            strip.pixels,
            " ".join(text for text, _ in logical_words(strip.symbols.split(), script)),
        )
        for strip in strips
        if strip.symbols and not {UNKNOWN, STACKED} & set(strip.symbols)
    ]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*")
    parser.add_argument("--models", type=Path, default=SHIPPED)
    parser.add_argument("--second-reader", metavar="MODEL")
    parser.add_argument("--synthetic", type=int, default=0, metavar="N")
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--photos", type=Path)
    options = parser.parse_args(arguments)
    extractor = Extractor(models=options.models, second_reader=options.second_reader)
    detector = Detector(Models.load(options.models))

    def report(name: str, figures: dict[str, float]) -> None:
        print(json.dumps({"set": name} | {key: round(value, 4) for key, value in figures.items()}))

    for path in options.sets:
        images = list(read_labelled(path))
        figures = recognition_figures(
            extractor, [crop for image in images for crop in _crops(image)]
        )
        if boxed := [image for image in images if image.words is not None]:
            figures |= detection_figures(detector, boxed)
        report(path.name, figures)
    materials = Materials(options.data, options.photos, held_out=True)
    for language in _LANGUAGES if options.synthetic else ():
        report(
            f"synthetic {language}",
            recognition_figures(
                extractor, _synthetic_crops(materials, language, options.synthetic)
            ),
        )
    if options.synthetic:
        feed, models = Feed(materials, [], 0, 0), Models.load(options.models)
        words = calibrate.outcomes(models, feed, 10 * options.synthetic, seed=1)
        report("words right, by confidence", calibrate.reliability(*words))


if __name__ == "__main__":
    main()
