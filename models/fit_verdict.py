"""Fits the chance that a track is text, for a folder of models.

It runs the pipeline on synthetic scenes, photos without text and labelled images, labels each track
by whether it lies on a word, and fits a logistic regression.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import torch

from models import calibrate
from models.labelled import LabelledImage
from models.stills import as_frame
from models.synth.backgrounds import Backgrounds
from models.synth.materials import Materials
from models.synth.scenes import SceneMaker
from models.training.recipe import Feed
from vidtext import Extractor, Options
from vidtext.geometry import Rect
from vidtext.inference.pixels import Pixels
from vidtext.pipeline.loop import FrameLoop, Stages
from vidtext.tracking.verdict import PRIOR, features

_SIZE = 640, 360
_PULL = 1.0  # Towards the prior, which then settles whatever the rows say little about.


@dataclass(frozen=True)
class Sample:
    pixels: Pixels
    words: list[Rect]
    ignored: list[Rect]  # Too small or blurred for a person: neither text nor texture.
    before: Pixels | None = None  # The frame before, without the text.


class _Recording(SceneMaker):
    """Keeps each scene's background."""

    def background(self, width: int, height: int, rng: random.Random, *more: float) -> Pixels:
        picture = super().background(width, height, rng, *more)
        self.plain = picture.copy()
        return picture


def _synthetic(materials: Materials, count: int, rng: random.Random) -> Iterator[Sample]:
    maker = _Recording(materials.typesetter, materials.backgrounds, reuse=0.2)
    for index in range(count):
        scene = maker.scene(*_SIZE, rng, blocks=[0, 0, 1, 3][index % 4], smallest=10)
        words, ignored = ([Rect(*box) for box in b.tolist()] for b in (scene.words, scene.ignored))
        before = maker.plain if rng.random() < 0.5 else None
        if before is not None:
            # Other things than text also come suddenly into a scene.
            left, top = rng.randrange(_SIZE[0] - 240), rng.randrange(_SIZE[1] - 160)
            patch = before[top : top + 160, left : left + 240]
            patch[:] = patch[::-1, ::-1].copy()
        yield Sample(scene.pixels, words, ignored, before)


def _without_text(backgrounds: Backgrounds, count: int, rng: random.Random) -> Iterator[Sample]:
    for _ in range(count):
        if backgrounds.decoys:
            yield Sample(backgrounds.decoy(*_SIZE, rng.uniform(10, 30), rng), [], [])
        else:
            yield Sample(backgrounds.texture(*_SIZE, rng), [], [])


def _labelled(images: Iterable[LabelledImage]) -> Iterator[Sample]:
    for image in (image for image in images if image.words):
        boxes = [(w.text, Rect.spanning(w.box[::2], w.box[1::2], 0)) for w in image.words or []]
        words, ignored = ([box for text, box in boxes if bool(text) == on] for on in (True, False))
        yield Sample(image.pixels, words, ignored)


def labelled_rows(stages: Stages, sample: Sample) -> Iterator[tuple[dict[str, float], bool]]:
    loop = FrameLoop(stages, Options())
    pictures = [sample.pixels] if sample.before is None else [sample.before, sample.pixels]
    for time, pixels in enumerate(pictures):
        frame = as_frame(np.ascontiguousarray(pixels))
        frame.time, frame.end = time / 4, (time + 1) / 4
        loop.feed(frame)
    loop.flush()
    for track in loop.take_finished():
        if track.ending == "cut" and track.text.characters and not track.is_echo:
            rect = track.rect_at(track.end)
            covered = sum(rect.share_inside(word) for word in sample.words)
            unsure = sum(rect.share_inside(box) for box in sample.ignored)
            if covered >= 0.5 or covered + unsure < 0.05:
                yield features(track), covered >= 0.5


def fit(folder: Path, feed: Feed, count: int) -> dict[str, float]:
    """Return the coefficients, from up to five times `count` pictures."""
    stages, materials = Extractor(models=folder).stages, feed.materials
    samples = chain(
        _synthetic(materials, count, random.Random(0)),
        _without_text(materials.backgrounds, 3 * count, random.Random(0)),
        islice(_labelled(chain(*feed.images())), count),
    )
    rows = [row for sample in samples for row in labelled_rows(stages, sample)]
    inputs = torch.tensor([[values[name] for name in PRIOR] for values, _ in rows])
    labels = torch.tensor([float(label) for _, label in rows])
    prior = torch.tensor(list(PRIOR.values()))
    # Footage has far more texture than these pictures, so the two kinds count equally.
    log_odds = (labels.sum() + 1).log() - ((1 - labels).sum() + 1).log()
    shift = log_odds * torch.tensor([name == "bias" for name in PRIOR])
    weights = calibrate.logistic_regression(inputs, labels, prior + shift, _PULL) - shift
    said = inputs @ weights > 0
    for name, kind in (("text", labels == 1), ("texture", labels == 0)):
        print(f"{said[kind].sum()} of {kind.sum()} rows of {name} pass for text")
    return {name: round(weight, 3) for name, weight in zip(PRIOR, weights.tolist(), strict=True)}
