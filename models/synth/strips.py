"""The recognizer's examples: one row each, cropped as loosely as a detector would."""

import random
from dataclasses import dataclass

import cv2
import numpy as np

from models.synth.backgrounds import Backgrounds
from models.synth.damage import degrade
from models.synth.paint import paint, random_style
from models.synth.typeset import Row, Typesetter
from vidtext.inference.pixels import STRIP_HEIGHT, Pixels
from vidtext.text.alphabet import UNKNOWN

_DENSE_LANGUAGES = {"hi", "ar", "fa", "ur", "vi"}


@dataclass(frozen=True)
class Strip:
    pixels: Pixels
    symbols: str
    strokes: Pixels | None = None  # Unknown for real pictures.


def synthetic_strip(
    typesetter: Typesetter,
    backgrounds: Backgrounds,
    length: int,
    rng: random.Random,
    language: str | None = None,
) -> Strip:
    if rng.random() < 0.035:
        return _no_text(backgrounds, length, rng)
    # Scene text is short, often crooked and often blurred.
    scene = rng.random() < 0.15
    size = rng.randint(9, 16) if rng.random() < 0.09 else 36
    setting = typesetter.setting(
        rng, language or ("en" if scene and rng.random() < 0.75 else None), size
    )
    row = typesetter.row(setting, rng.randint(2, 4) if scene else length, rng)
    mask, row_box = _with_surroundings(row, rng)
    mask = _distort(mask, row_box, scene, rng)
    height, width = mask.shape
    photo = 0.4 if scene else 0.6
    behind = cv2.cvtColor(
        backgrounds.sample(width, height, rng, photo, busy=0.25), cv2.COLOR_RGB2GRAY
    )
    picture = paint(behind, mask, row.size, random_style(behind, rng), _panel(mask, row_box, rng))
    if size == 36:
        smallest = 13 if setting.language in _DENSE_LANGUAGES else 10
        shown = rng.uniform(smallest, 22) if rng.random() < 0.35 else rng.uniform(22, 36)
        small = max(2, round(width * shown / 36)), max(2, round(height * shown / 36))
        picture = cv2.resize(picture, small, interpolation=cv2.INTER_AREA)
        picture = degrade(picture, rng, shown / (16 if scene else 30))
    else:
        picture = degrade(picture, rng, 0.2)
    stretch = rng.uniform(1, 1.4) if setting.language in _DENSE_LANGUAGES else rng.uniform(0.8, 1.3)
    symbols = " ".join(row.words)
    final = (
        max(round(width * stretch * STRIP_HEIGHT / height), 5 * len(symbols) + 4),
        STRIP_HEIGHT,
    )
    own = np.zeros_like(mask)
    top = max(row_box[1] - 2, 0)
    own[top : row_box[3] + 2] = mask[top : row_box[3] + 2]
    pixels = cv2.resize(
        picture, final, interpolation=rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])
    )
    strokes = cv2.resize(own, final)
    if len(symbols) > 5 and rng.random() < 0.012:
        # Unknown, not empty, so that the pipeline tries such a row the other way up.
        upside_down = " ".join(UNKNOWN * len(word) for word in row.words[::-1])
        return Strip(cv2.flip(pixels, -1), upside_down, cv2.flip(strokes, -1))
    return Strip(pixels, symbols, strokes)


def _no_text(backgrounds: Backgrounds, length: int, rng: random.Random) -> Strip:
    width = 24 + 10 * length
    if rng.random() < 0.3:
        colour = backgrounds.texture(width, STRIP_HEIGHT, rng)
    else:
        colour = backgrounds.sample(width, STRIP_HEIGHT, rng, 0.75)
    picture = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    return Strip(degrade(picture, rng), "", np.zeros_like(picture))


def _with_surroundings(row: Row, rng: random.Random) -> tuple[Pixels, tuple[int, int, int, int]]:
    """Add uneven margins, into which the neighbouring rows may reach."""
    height, width = row.mask.shape
    unit = max(height, 0.5 * row.size)
    spare = (unit - height) / 2
    top, bottom = (max(0, round(spare + unit * rng.triangular(-0.02, 0.34, 0.13))) for _ in "tb")
    left, right = (
        round(
            unit * rng.choice([0.3, 0.5, 0.7, 1.1, 2.2 if rng.random() < 0.4 else 1]) * rng.random()
        )
        for _ in "lr"
    )
    mask = cv2.copyMakeBorder(row.mask, top, bottom, left, right, cv2.BORDER_CONSTANT, value=0)
    if rng.random() < 0.3:
        # The row itself, moved along, stands in for its neighbours.
        neighbour = np.roll(mask[top : top + height], rng.randrange(mask.shape[1]), 1)
        gap = round(unit * rng.uniform(0.04, 0.25))
        if (reach := min(top - gap, height)) > 0 and rng.random() < 0.7:
            mask[:reach] = neighbour[-reach:]
        if (reach := min(bottom - gap, height)) > 0 and rng.random() < 0.7:
            mask[-reach:] = neighbour[:reach]
    if left > 0.55 * unit and rng.random() < 0.25:
        # The edge of a logo or icon.
        radius = round(unit * rng.uniform(0.3, 0.6))
        centre = round(left - unit * rng.uniform(0.25, 0.5)) - radius, top + height // 2
        cv2.circle(mask, centre, radius, 255, rng.choice([-1, -1, 3]), cv2.LINE_AA)
    if rng.random() < 0.02:
        y = top + round(row.baseline + 0.12 * row.size)
        cv2.line(mask, (left, y), (left + width, y), 255, max(1, round(row.size / 18)))
    return mask, (left, top, left + width, top + height)


def _distort(
    mask: Pixels, box: tuple[int, int, int, int], scene: bool, rng: random.Random
) -> Pixels:
    height, width = mask.shape
    if rng.random() < 0.08 and height > 24:
        mask = cv2.dilate(mask, np.ones(rng.choice([(2, 2), (1, 2), (1, 3)]), np.uint8))
    if not scene and rng.random() < 0.75:
        return mask
    reach = height * (0.15 if scene else 0.07)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    moved = corners + np.array(
        [[rng.uniform(-reach, reach) for _ in "xy"] for _ in corners], np.float32
    )
    moved[:, 0] = moved[:, 0].clip(-box[0], 2 * width - box[2])
    mask = cv2.warpPerspective(mask, cv2.getPerspectiveTransform(corners, moved), (width, height))
    if scene and rng.random() < 0.2:
        arch = rng.uniform(-0.3, 0.3) * height * (np.linspace(-1, 1, width) ** 2 - 0.4)
        xs, ys = np.meshgrid(
            np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)
        )
        mask = cv2.remap(
            mask,
            xs,
            ((ys - height / 2) * 1.2 + height / 2 + arch).astype(np.float32),
            cv2.INTER_LINEAR,
        )
    return mask


def _panel(mask: Pixels, box: tuple[int, int, int, int], rng: random.Random) -> Pixels:
    panel = np.zeros_like(mask)
    across, down = (round(mask.shape[0] * rng.uniform(0.03, reach)) for reach in (0.8, 0.3))
    cv2.rectangle(
        panel, (box[0] - across, box[1] - down), (box[2] + across, box[3] + down), 255, -1
    )
    return panel
