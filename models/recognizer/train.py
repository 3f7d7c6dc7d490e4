"""python -m models.recognizer.train --minutes 60"""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.recognizer.network import Recognizer
from models.recognizer.real import RealStrips
from models.synth.strips import Strip, synthetic_strip
from models.training.loop import Feed, Recipe, train
from models.training.supply import Batch, relit, uniform
from vidtext.inference.pixels import STRIP_STRIDE, strip_batch
from vidtext.text.alphabet import SYMBOLS

_INDEX = {symbol: index for index, symbol in enumerate(SYMBOLS)}
_COLUMNS_PER_BATCH = 5000
# Few distinct shapes: torch compiles its CPU kernels anew for each.
_BATCH_WIDTHS = (40, 56, 72, 88, 104, 120, 136, 152, 176, 200, 224, 248, 280, 312, 352, 400, 464)
_CURRICULUM_STEPS = 1500


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    typesetter, backgrounds = feed.materials.typesetter, feed.materials.backgrounds
    real, step = RealStrips(feed.labelled), feed.steps_done
    waiting: dict[int, list[Strip]] = {width: [] for width in _BATCH_WIDTHS}
    while True:
        # The curriculum: short words in narrow strips first, whole rows later.
        longest = 3 + round(17 * min(1, step / _CURRICULUM_STEPS))
        if real and rng.random() < feed.real_share:
            strip = real.sample(rng)
        else:
            length = max(1, rng.randint(-1, longest))
            strip = synthetic_strip(typesetter, backgrounds, length, rng)
        if width := next((w for w in _BATCH_WIDTHS if w >= strip.pixels.shape[1]), None):
            waiting[width].append(strip)
            if len(waiting[width]) == feed.batch_scale * min(_COLUMNS_PER_BATCH // width, 64):
                yield _collate(waiting[width], width)
                waiting[width] = []
                step += 1


def _collate(strips: list[Strip], width: int) -> Batch:
    pixels = strip_batch([strip.pixels for strip in strips], multiple=width)
    strokes = np.full_like(pixels, -1)
    for slot, strip in zip(strokes, strips, strict=True):
        if strip.strokes is not None:
            slot[0, :, : strip.strokes.shape[1]] = strip.strokes / np.float32(255)
    return (
        torch.from_numpy(pixels),
        torch.from_numpy(strokes),
        torch.tensor([_INDEX[s] for strip in strips for s in strip.symbols], dtype=torch.long),
        torch.tensor([len(strip.symbols) for strip in strips]),
        torch.tensor([-(-strip.pixels.shape[1] // STRIP_STRIDE) for strip in strips]),
    )


def losses(network: Recognizer, batch: Batch) -> dict[str, Tensor]:
    pixels, strokes, symbols, symbol_counts, column_counts = batch
    logits, stroke_logits = network(pixels.contiguous(memory_format=torch.channels_last))
    log_probabilities = logits.log_softmax(2).transpose(0, 1)
    reading = functional.ctc_loss(
        log_probabilities,
        symbols,
        column_counts,
        symbol_counts,
        reduction="sum",
        zero_infinity=True,
    )
    return {
        "ctc": reading / (len(pixels) * pixels.shape[3] / 16),
        "strokes": functional.binary_cross_entropy_with_logits(
            stroke_logits, strokes.clamp(min=0), weight=(strokes >= 0).float()
        ),
    }


def vary(batch: Batch) -> Batch:
    """Squeeze, lean and shift each strip a little, with its strokes, keeping its start in place."""
    pixels, strokes, *labels = batch
    height, width = pixels.shape[2:]
    x = torch.arange(0.5, width, device=pixels.device)
    y = torch.arange(0.5, height, device=pixels.device)[:, None] - height / 2
    across = x * uniform(pixels, 1, 1.1) + y * uniform(pixels, -0.08, 0.08)
    down = y * uniform(pixels, 0.97, 1.1) + uniform(pixels, -0.8, 0.8)
    grid = torch.stack([2 * across / width - 1, (2 * down / height).expand_as(across)], 4)[:, 0]
    moved = functional.grid_sample(
        torch.cat([pixels, strokes], 1), grid, padding_mode="border", align_corners=False
    )
    return relit(moved[:, :1] * (across < width + 1)), moved[:, 1:], *labels


RECIPE = Recipe("recognizer", Recognizer, batches, losses, vary)

if __name__ == "__main__":
    train(RECIPE)
