"""python -m frame_select.train --minutes 10"""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from frame_select.clips import synthetic_clip
from frame_select.network import Selector
from models.gate.train import cell_targets, map_loss
from models.synth.scenes import SceneMaker
from models.training.loop import Batch, Feed, Recipe, train
from vidtext.stages.pixels import CELL, centred

_WIDTH, _HEIGHT, _CLIPS_PER_BATCH = 160, 96, 32
_REMEMBERED_CLIPS = 3000


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.97)
    # Drawing a clip costs far more than learning from it, so each is seen about four times.
    memory: list[tuple[np.ndarray, np.ndarray]] = []
    while True:
        for _ in range(_CLIPS_PER_BATCH // 4):
            clip = synthetic_clip(maker, _WIDTH, _HEIGHT, rng)
            targets = cell_targets(clip.new_words, clip.unsure_words, (_HEIGHT, _WIDTH), CELL)
            memory.append((clip.frames, targets[None]))
        del memory[:-_REMEMBERED_CLIPS]
        frames, maps = (
            np.stack(part) for part in zip(*rng.choices(memory, k=_CLIPS_PER_BATCH), strict=True)
        )
        flips = [axis for axis in (2, 3) if rng.random() < 0.3]
        clips = torch.from_numpy(centred(frames.astype(np.float32))) * rng.choice([1, 1, 0.7, -1])
        yield clips.flip(flips), torch.from_numpy(maps).flip(flips)


def losses(network: Selector, batch: Batch) -> dict[str, Tensor]:
    clips, targets = batch
    return {
        "change": map_loss(network(clips.contiguous(memory_format=torch.channels_last)), targets)
    }


RECIPE = Recipe("selector", Selector, batches, losses)

if __name__ == "__main__":
    train(RECIPE)
