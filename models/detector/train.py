"""python -m models.detector.train --minutes 60"""

import random
from collections.abc import Iterator

from models.detector.collage import Collages
from models.detector.losses import collate, losses
from models.detector.network import Detector
from models.detector.real import RealScenes
from models.synth.scenes import Scene, SceneMaker
from models.training.loop import train
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch, recoloured

_WIDTH, _HEIGHT, _PICTURES_PER_BATCH = 320, 192, 16
_COLLAGE_SHARE = 0.25  # Of the real examples, where there are word crops.


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.8)
    images = feed.images()
    real, collages = RealScenes(images), Collages(images, maker.backgrounds)

    def scene() -> Scene:
        if real and rng.random() < feed.real_share:
            source = collages if collages and rng.random() < _COLLAGE_SHARE else real
            return source.sample(_WIDTH, _HEIGHT, rng, smallest=8)
        return maker.scene(_WIDTH, _HEIGHT, rng, rng.randrange(8), smallest=8)

    while True:
        yield collate([scene() for _ in range(feed.batch_scale * _PICTURES_PER_BATCH)])


def vary(batch: Batch) -> Batch:
    return recoloured(batch[0]), *batch[1:]


RECIPE = Recipe("detector", Detector, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
