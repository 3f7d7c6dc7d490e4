"""Real word crops pasted on backgrounds, to show the detector more kinds of lettering."""

import math
import random

import cv2
import numpy as np

from models.labelled import LabelledImage
from models.synth.backgrounds import Backgrounds
from models.synth.damage import degrade
from models.synth.scenes import Block, Scene, find_room, region, sort_out
from vidtext.inference.pixels import Pixels

_INK_SHARE = 0.85  # Of a crop's height.
_LOWEST_CROP = 36  # Pixels. Lower ones are often blurred, and loosely cut.


class Collages:
    def __init__(self, sets: list[list[LabelledImage]], backgrounds: Backgrounds) -> None:
        crops = (image.pixels for images in sets for image in images if image.words is None)
        self._crops = [crop for crop in crops if _LOWEST_CROP <= len(crop) < 1.2 * crop.shape[1]]
        self._backgrounds = backgrounds

    def __bool__(self) -> bool:
        return bool(self._crops)

    def sample(self, width: int, height: int, rng: random.Random, smallest: float) -> Scene:
        picture = self._backgrounds.sample(width, height, rng, 0.85).copy()
        taken, words = np.zeros((height, width), bool), [np.zeros((0, 5), np.float32)]
        for _ in range(rng.randint(2, 7)):
            crop = rng.choice(self._crops)
            tall = min(1.4 * smallest * 7 ** rng.random() ** 1.5, 2 * len(crop))
            if is_blank := rng.random() < 0.25:  # So that a pasted patch is no sign of text.
                crop = self._backgrounds.sample(crop.shape[1], len(crop), rng, 0.9)
            sign, block = _as_sign(crop, tall, rng)
            if spot := find_room(block, taken, rng):
                view, (x, y) = region(picture, block, spot), np.maximum(np.negative(spot), 0)
                part = np.s_[y : y + view.shape[0], x : x + view.shape[1]]
                weight = block.mask[part] / np.float32(255)
                view[:] = cv2.blendLinear(sign[part], view, weight, 1 - weight)
                words += [] if is_blank else [block.words + np.array([*spot, 0, 0, 0], np.float32)]
        picture = np.ascontiguousarray(picture[..., rng.sample(range(3), 3)])
        return sort_out(degrade(picture, rng, 0.4), np.concatenate(words))


def _as_sign(crop: Pixels, tall: float, rng: random.Random) -> tuple[Pixels, Block]:
    """Scale and turn a crop, on a board of its edges' colour. The block's mask is its opacity."""
    size = max(round(tall * rng.uniform(0.75, 1.2) * crop.shape[1] / len(crop)), 6), round(tall)
    crop = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
    colour = np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]), 0)
    x, y = (2 + round(tall * rng.uniform(0, reach)) for reach in (1.2, 0.7))
    board = cv2.copyMakeBorder(crop, y, y, x, x, cv2.BORDER_CONSTANT, value=colour.tolist())
    opacity = np.full(board.shape[:2], 255, np.uint8)
    if rng.random() < 0.5:
        opacity = cv2.blur(opacity, (x, y), borderType=cv2.BORDER_CONSTANT)
    angle = rng.choice([0, 0, rng.gauss(0, 0.2)])
    sides = np.array(board.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((sides / 2).tolist(), -math.degrees(angle), 1)
    whole = np.ceil(np.abs(matrix[:, :2]) @ sides)
    matrix[:, 2] += (whole - sides) / 2
    board, opacity = (cv2.warpAffine(a, matrix, whole.astype(int)) for a in (board, opacity))
    word = [*whole / 2, size[0] - (1 - _INK_SHARE) * size[1], _INK_SHARE * size[1], angle]
    return board, Block(opacity, opacity, np.array([word], np.float32), tall)
