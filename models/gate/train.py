"""python -m models.gate.train --minutes 10"""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.detector.losses import covered_cells
from models.detector.real import RealScenes
from models.gate.network import Gate
from models.synth.scenes import Scene, SceneMaker
from models.training.loop import train
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch, recoloured
from vidtext.inference.pixels import CELL, Floats, picture_batch

_WIDTH, _HEIGHT, _PICTURES_PER_BATCH = 256, 160, 24
_TINY = 7.5  # Pixels of ink height.
_MISS_COST = 3.0


def cell_targets(words: Floats, others: Floats, shape: tuple[int, int], cell: int) -> Floats:
    """1 where a word is, 0 far from any, and -1 for "either" beside words and on `others`."""
    rows, columns = shape[0] // cell, shape[1] // cell
    near = covered_cells(np.concatenate([words, others]), rows, columns, cell, 0.75 * cell)
    on = covered_cells(words, rows, columns, cell, 0.3 * cell)
    return np.where(on, 1, np.where(near, -1, 0)).astype(np.float32)


def map_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Favour recall by cell, and punish each picture's worst false alarm: that costs time."""
    weight = (targets == 0) + _MISS_COST * (targets == 1)
    cells = functional.binary_cross_entropy_with_logits(logits, targets.clamp(min=0), weight)
    worst = logits.masked_fill(targets != 0, -20).amax((2, 3))
    return 4 * cells + 0.25 * functional.softplus(worst).mean()


def _targets(scene: Scene) -> Floats:
    words = np.concatenate([scene.words, scene.ignored])
    height, shape = words[:, 3], (_HEIGHT, _WIDTH)
    plain = (height >= 3) & (height < 90)
    tiny = plain & (height < _TINY) & (words[:, 2] > 2 * height)
    return np.stack(
        [
            cell_targets(words[plain], words[~plain], shape, CELL),
            cell_targets(words[tiny], words[height < _TINY + 2], shape, CELL),
        ]
    )


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.96)
    real = RealScenes(feed.images())
    while True:
        scenes = [
            real.sample(_WIDTH, _HEIGHT, rng, smallest=5)
            if real and rng.random() < feed.real_share
            else maker.scene(_WIDTH, _HEIGHT, rng, rng.choice([0, 1, 2, 3, 4]), smallest=5)
            for _ in range(feed.batch_scale * _PICTURES_PER_BATCH)
        ]
        pictures = torch.from_numpy(picture_batch([scene.pixels for scene in scenes]))
        targets = torch.from_numpy(np.stack([_targets(scene) for scene in scenes]))
        yield pictures, targets


def losses(network: Gate, batch: Batch) -> dict[str, Tensor]:
    pictures, targets = batch
    return {
        "presence": map_loss(
            network(pictures.contiguous(memory_format=torch.channels_last)), targets
        )
    }


def mirrored(batch: Batch) -> Batch:
    """Sometimes flip pictures with their maps. At this size, mirrored text looks like text."""
    axes = [axis for axis in (2, 3) if random.random() < 0.3]
    return tuple(tensor.flip(axes) for tensor in batch)


def vary(batch: Batch) -> Batch:
    return mirrored((recoloured(batch[0]), batch[1]))


RECIPE = Recipe("gate", Gate, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
