"""Strips cut from labelled images, with the box jitter that the recipe calls for."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from models.labelled import LabelledImage, LabelledWord
from models.synth.damage import degrade, filmed
from models.synth.strips import Strip, least_width
from vidtext.inference.pixels import STRIP_HEIGHT, Pixels
from vidtext.text.alphabet import spell
from vidtext.text.direction import display_order, is_rtl

_LEVELS = np.linspace(0, 1, 256)


@dataclass(frozen=True)
class _Run:
    """Neighbouring words of one row. A whole-image crop is a run of one, with no margin to add."""

    pixels: Pixels
    words: list[LabelledWord]
    is_crop: bool


class RealStrips:
    def __init__(self, sets: list[list[LabelledImage]]) -> None:
        self._sets = [runs for images in sets if (runs := _runs(images))]
        self._weights = [len(runs) ** 0.7 for runs in self._sets]

    def __bool__(self) -> bool:
        return bool(self._sets)

    def sample(self, rng: random.Random) -> Strip:
        run = rng.choice(rng.choices(self._sets, self._weights)[0])
        words = run.words[: rng.randint(1, 3)]
        boxes = np.array([word.box for word in words], np.float32)
        (left, top), (right, bottom) = boxes[:, :2].min(0), boxes[:, 2:].max(0)
        low, high = (-0.06, 0.1) if run.is_crop or words[0].quad else (0, 0.26)
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)
        if words[0].quad:
            corners = words[0].corners
        unit = float(np.hypot(*(corners[3] - corners[0])))
        outward = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
        margin = np.array([rng.uniform(low, high) for _ in range(4)], np.float32)[
            [[0, 1], [2, 1], [2, 3], [0, 3]]
        ]
        wobble = np.array([[rng.gauss(0, 0.045) for _ in "xy"] for _ in corners], np.float32)
        corners += (outward * margin + wobble) * unit
        width, height = (max(4, round(np.hypot(*(corners[i] - corners[0])))) for i in (1, 3))
        target = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        matrix = cv2.getPerspectiveTransform(corners - 0.5, target - 0.5)
        crop = cv2.warpPerspective(
            run.pixels,
            matrix,
            (width, height),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        symbols = " ".join(spell(display_order(w.text, is_rtl(w.text))) for w in words)
        stretched = round(width * rng.uniform(0.75, 1.5) * STRIP_HEIGHT / height)
        size = min(max(stretched, least_width(symbols)), 900), STRIP_HEIGHT
        strip = cv2.resize(
            crop, size, interpolation=cv2.INTER_AREA if height > 40 else cv2.INTER_LINEAR
        )
        if height > 24 and rng.random() < 0.25:
            shrink = rng.uniform(0.4, 0.8)
            small = cv2.resize(strip, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            strip = cv2.resize(filmed(small, rng, 0.6), size)
        if rng.random() < 0.5:
            strip = np.ascontiguousarray(strip[..., rng.sample(range(3), 3)])
        if rng.random() < 0.4:
            strip = degrade(strip, rng)
        if rng.random() < 0.3:
            strip = cv2.LUT(strip, (255 * _LEVELS ** rng.uniform(0.6, 1.6)).astype(np.uint8))
        return Strip(255 - strip if rng.random() < 0.3 else strip, symbols)


def _runs(images: list[LabelledImage]) -> list[_Run]:
    runs = []
    for image in images:
        if image.words is None:
            if image.text and "\n" not in image.text.strip():
                height, width, _ = image.pixels.shape
                whole = LabelledWord(image.text.strip(), (0, 0, width, height))
                runs.append(_Run(image.pixels, [whole], is_crop=True))
            continue
        words = [w for w in image.words if w.text.strip("# ") and w.box[3] - w.box[1] >= 5]
        for word in words:
            run = [word]
            while len(run) < 3 and (after := [w for w in words if _follows(run[-1], w)]):
                run.append(min(after, key=lambda w: w.box[0]))
            runs.append(_Run(image.pixels, run, is_crop=False))
    return runs


def _follows(first: LabelledWord, second: LabelledWord) -> bool:
    (_, top, right, bottom), (left, other_top, _, other_bottom) = first.box, second.box
    height = max(bottom - top, other_bottom - other_top)
    shared = min(bottom, other_bottom) - max(top, other_top)
    return not first.quad and shared > 0.6 * height and 0.15 * height < left - right < 0.7 * height
