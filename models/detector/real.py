"""Crops of labelled images, at the scales at which the detector sees them."""

import random

import cv2
import numpy as np

from models.labelled import LabelledImage
from models.synth.damage import degrade
from models.synth.scenes import Scene, sort_out
from vidtext.inference.pixels import Floats, Pixels


class RealScenes:
    def __init__(self, sets: list[list[LabelledImage]]) -> None:
        self._images: list[tuple[Pixels, Floats, np.ndarray]] = []
        for image in (image for images in sets for image in images if image.words):
            a, b, c, d = np.stack([word.corners for word in image.words or []], 1)
            along, across = (b + c - a - d) / 2, (c + d - a - b) / 2
            sizes = np.hypot(*along.T), np.hypot(*across.T)
            words = np.column_stack([(a + b + c + d) / 4, *sizes, np.arctan2(*along.T[::-1])])
            unsure = np.array([not word.text.strip("#") for word in image.words or []])
            self._images.append((image.pixels, words, unsure))

    def __bool__(self) -> bool:
        return bool(self._images)

    def sample(self, width: int, height: int, rng: random.Random, smallest: float) -> Scene:
        pixels, words, unsure = rng.choice(self._images)
        if rng.random() < 0.25:  # There are few real pictures, and mirrored text is text too.
            pixels = cv2.flip(pixels, 1)
            words = words * [-1, 1, 1, 1, -1] + [pixels.shape[1], 0, 0, 0, 0]
        focus = rng.choice(list(words[~unsure]) or list(words))
        scale = min(smallest * 7 ** rng.random() / max(focus[3], 1), 2.6)
        if rng.random() < 0.4:
            scale = min(scale, rng.uniform(0.6, 1.3))  # Much of the picture, for its clutter.
            scale = max(scale, min(smallest / max(focus[3], 1), 2.6))
        scale = max(scale, 0.7 * min(width / pixels.shape[1], height / pixels.shape[0], 1.5))
        if scale < 1:
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        corner = focus[:2] * scale - [width * rng.uniform(0.1, 0.9), height * rng.uniform(0.1, 0.9)]
        spare = np.array(pixels.shape[1::-1]) * max(scale, 1) - (width, height)
        corner = corner.clip(np.minimum(spare, 0), np.maximum(spare, 0)).round()
        zoom = max(scale, 1)
        matrix = np.array(
            [[zoom, 0, (zoom - 1) / 2 - corner[0]], [0, zoom, (zoom - 1) / 2 - corner[1]]]
        )
        moved = words * [scale, scale, scale, scale, 1] - [*corner, 0, 0, 0]
        if rng.random() < 0.35:  # Few of the photos were taken with a tilted camera.
            degrees = rng.gauss(0, 11)
            turn = cv2.getRotationMatrix2D((width / 2, height / 2), -degrees, 1)
            matrix = turn @ np.vstack([matrix, (0, 0, 1)])
            moved[:, :2] = moved[:, :2] @ turn[:, :2].T + turn[:, 2]
            moved[:, 4] += np.radians(degrees)
        crop = cv2.warpAffine(
            pixels, matrix, (width, height), borderValue=(rng.choice([0, 128, 255]),) * 3
        )
        crop = np.ascontiguousarray(crop[..., rng.sample(range(3), 3)])
        crop = degrade(255 - crop if rng.random() < 0.2 else crop, rng, 0.4)
        moved = moved.astype(np.float32)
        scene = sort_out(crop, moved[~unsure])
        return Scene(crop, scene.words, np.concatenate([scene.ignored, moved[unsure]]))
