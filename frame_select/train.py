"""python -m frame_select.train --minutes 10"""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from frame_select.clips import synthetic_clip
from frame_select.network import Selector
from models.gate.train import cell_targets, map_loss, mirrored
from models.synth.scenes import SceneMaker
from models.training.loop import train
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch, relit
from vidtext.inference.pixels import CELL, centred

_WIDTH, _HEIGHT, _CLIPS_PER_BATCH = 160, 96, 32


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.97)
    while True:
        clips = [
            synthetic_clip(maker, _WIDTH, _HEIGHT, rng)
            for _ in range(feed.batch_scale * _CLIPS_PER_BATCH)
        ]
        frames = centred([clip.frames for clip in clips])
        maps = [cell_targets(c.new_words, c.unsure_words, (_HEIGHT, _WIDTH), CELL) for c in clips]
        yield torch.from_numpy(frames), torch.from_numpy(np.stack(maps)[:, None])


def losses(network: Selector, batch: Batch) -> dict[str, Tensor]:
    clips, targets = batch
    return {
        "change": map_loss(network(clips.contiguous(memory_format=torch.channels_last)), targets)
    }


def vary(batch: Batch) -> Batch:
    return mirrored((relit(batch[0]), batch[1]))


RECIPE = Recipe("selector", Selector, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
