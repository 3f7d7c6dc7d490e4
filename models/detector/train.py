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
    maker = SceneMaker(feed.materials.typesetter, feed.materials.backgrounds, reuse=0.92)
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
    """Recolour, and sometimes mirror: text seen in a mirror has the same boxes."""
    pictures, words, matches, ignored = batch
    if random.random() < 0.3:
        pictures, ignored = pictures.flip(3), ignored.flip(2)
        words, matches, columns = words.clone(), matches.clone(), ignored.shape[2]
        words[:, 0], words[:, 4] = _WIDTH - words[:, 0], -words[:, 4]
        matches[:, 1] += columns - 1 - 2 * (matches[:, 1] % columns)
    return recoloured(pictures), words, matches, ignored


RECIPE = Recipe("detector", Detector, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
