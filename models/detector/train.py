"""python -m models.detector.train --minutes 60"""

import random
from collections.abc import Iterator

from models.detector.losses import collate, losses
from models.detector.network import Detector
from models.detector.real import RealScenes
from models.synth.scenes import SceneMaker
from models.training.loop import train
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch, recoloured

_WIDTH, _HEIGHT, _PICTURES_PER_BATCH = 320, 192, 16


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.8)
    real = RealScenes(feed.images())
    while True:
        yield collate(
            [
                real.sample(_WIDTH, _HEIGHT, rng, smallest=8)
                if real and rng.random() < feed.real_share
                else maker.scene(
                    _WIDTH, _HEIGHT, rng, rng.choice([0, 1, 2, 3, 4, 5, 6, 7]), smallest=8
                )
                for _ in range(feed.batch_scale * _PICTURES_PER_BATCH)
            ]
        )


def vary(batch: Batch) -> Batch:
    return recoloured(batch[0]), *batch[1:]


RECIPE = Recipe("detector", Detector, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
