"""Three-frame clips: a moving scene in which text holds, appears, changes, slides or goes."""

import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.synth.paint import random_style
from models.synth.scenes import Block, SceneMaker, find_room, region, stamp
from vidtext.inference.pixels import Floats, Mask, Pixels

_OVERSAMPLING = 2
_MARGIN = 40
# The text's opacity in the last frame read, the previous frame and the current one.
_STORIES = {
    "holds": ((1, 1, 1), 30),
    "appears": ((0, 0, 1), 28),
    "replaces": ((0, 0, 1), 16),
    "grows": ((0, 0, 1), 16),  # By one row, beside those that hold.
    "was missed": ((0, 1, 1), 2),
    "fades in": ((0, 0.4, 0.6), 5),
    "slides": ((1, 1, 1), 4),
    "goes": ((1, 1, 0), 10),
    "went": ((1, 0, 0), 4),
}
_NO_NEW_TEXT = ("holds", "goes", "went")


@dataclass(frozen=True)
class Clip:
    frames: Pixels  # (3, height, width)
    new_words: Floats
    unsure_words: Floats


def synthetic_clip(maker: SceneMaker, width: int, height: int, rng: random.Random) -> Clip:
    large = width * _OVERSAMPLING, height * _OVERSAMPLING
    frames = _moving_scene(maker, *large, rng)
    taken = np.zeros(large[::-1], bool)
    new, unsure = [np.zeros((0, 5), np.float32)], [np.zeros((0, 5), np.float32)]
    for _ in range(rng.choice([0, 1, 2, 3, 4])):
        size = rng.choice([rng.uniform(5.5, 20), 6 * 11 ** rng.random()])
        is_lone = rng.random() < 0.2
        block = maker.lone_word(5, rng) if is_lone else maker.block(size, large[0], rng, 0.08)
        if not (spot := find_room(block, taken, rng)):
            continue
        story = rng.choices(list(_STORIES), [share for _, share in _STORIES.values()])[0]
        style = random_style(region(frames[2], block, spot), rng)
        style = replace(style, poisson=False)
        before = maker.block(size, large[0], rng, turned=0) if story == "replaces" else None
        is_new = np.ones(len(block.words), bool)
        if story == "grows" and not block.words[:, 4].any():
            before, is_new = _without_a_row(block, rng)
        step = (
            rng.choice([(rng.randint(1, 4), 0), (0, rng.randint(1, 3))])
            if story == "slides"
            else (0, 0)
        )
        for frame, opacity, age in zip(
            frames, _STORIES[story][0], (rng.randint(3, 12), 1, 0), strict=True
        ):
            if opacity:
                at = spot[0] + age * step[0], spot[1] + age * step[1]
                stamp(frame, block, at, replace(style, opacity=style.opacity * opacity))
            elif before:
                stamp(frame, before, spot, style)
        words = (block.words[is_new] + np.array([*spot, 0, 0, 0], np.float32)) / (
            [_OVERSAMPLING] * 4 + [1]
        )
        if story not in _NO_NEW_TEXT:
            # What a thumbnail cannot show is left to the pipeline's sweeps.
            plain = (words[:, 3] >= 1.9) & (story not in ("slides", "was missed"))
            new.append(words[plain].astype(np.float32))
            unsure.append(words[~plain].astype(np.float32))
    small = np.stack([cv2.resize(f, (width, height), interpolation=cv2.INTER_AREA) for f in frames])
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(small.shape, np.float32)
    small = np.clip(small + noise * rng.choice([0, 0.5, 1, 2.5]), 0, 255).astype(np.uint8)
    return Clip(small, np.concatenate(new), np.concatenate(unsure))


def _without_a_row(block: Block, rng: random.Random) -> tuple[Block, Mask]:
    """Return the block with one row left blank, and which of its words those were."""
    _, y, _, height, _ = block.words.T
    in_row = abs(y - rng.choice(y.tolist())) < 0.4 * block.em
    mask = block.mask.copy()
    mask[int((y - height / 2)[in_row].min()) : int((y + height / 2)[in_row].max()) + 1] = 0
    return replace(block, mask=mask), in_row


def _moving_scene(maker: SceneMaker, width: int, height: int, rng: random.Random) -> list[Pixels]:
    def picture() -> Pixels:
        colour = maker.background(width + 2 * _MARGIN, height + 2 * _MARGIN, rng, texture=0.4)
        return cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)

    ages = [rng.choice([1, 3, 8, 15, 25]), 1, 0]
    frames = _film(picture(), ages, rng.choice([0, 0.3, 1, 2.5, 6]), rng)
    if rng.random() < 0.6:
        # Something moves in front: a face, a hand, a wave.
        front = _film(picture(), ages, rng.choice([0.5, 2, 6]), rng)
        centre, axes = (
            (rng.randrange(width), rng.randrange(height)),
            (rng.randint(8, 130), rng.randint(8, 100)),
        )
        drift = np.array([rng.gauss(0, 2), rng.gauss(0, 2)])
        for frame, layer, age in zip(frames, front, ages, strict=True):
            outline = np.zeros_like(frame)
            cv2.ellipse(
                outline, (centre + drift * age).astype(int).tolist(), axes, 0, 0, 360, 255, -1
            )
            cv2.copyTo(layer, outline, frame)
    if rng.random() < 0.3:
        frames = [_rippled(frame, rng) for frame in frames]
    if rng.random() < 0.15:
        cut = rng.choice([1, 2, 2])
        frames[:cut] = _film(picture(), ages[:cut], 1, rng)
    if rng.random() < 0.1:
        gain = rng.uniform(0.9, 1.1)
        frames = [
            cv2.convertScaleAbs(f, alpha=gain ** min(age, 5))
            for f, age in zip(frames, ages, strict=True)
        ]
    return frames


def _rippled(picture: Pixels, rng: random.Random) -> Pixels:
    """Move each part its own way, as wind and water do."""
    height, width = picture.shape
    field = np.random.default_rng(rng.getrandbits(32)).normal(
        0, 0.9, (height // 12, width // 12, 2)
    )
    places = np.indices((width, height), np.float32).T + cv2.resize(
        field.astype(np.float32), (width, height)
    )
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _film(picture: Pixels, ages: list[int], speed: float, rng: random.Random) -> list[Pixels]:
    """Return views of a picture under a camera that pans, turns and zooms."""
    height, width = (side - 2 * _MARGIN for side in picture.shape)
    motion = (
        np.array([[rng.gauss(0, 0.002), rng.gauss(0, 0.002), rng.gauss(0, 1)] for _ in "xy"])
        * speed
    )
    still = np.array([[1, 0, -_MARGIN], [0, 1, -_MARGIN]])
    return [
        cv2.warpAffine(
            picture, still + motion * age, (width, height), borderMode=cv2.BORDER_REFLECT
        )
        for age in ages
    ]
