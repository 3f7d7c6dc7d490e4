"""python -m models.recognizer.train --minutes 60"""

import random
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.recognizer.network import Recognizer
from models.recognizer.real import RealStrips
from models.synth.east_asian import CJK_CHARACTERS
from models.synth.strips import Strip, synthetic_strip
from models.training.loop import train
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch, recoloured, uniform
from vidtext.inference.pixels import CJK_TAPS, STRIP_STRIDE, strip_batch
from vidtext.text.alphabet import CJK, STACKED, SYMBOLS, is_cjk

_INDEX = {symbol: index for index, symbol in enumerate(SYMBOLS)}
_CJK_INDEX = {char: index for index, char in enumerate(CJK_CHARACTERS, 1)}  # 0 is unknown.
_COLUMNS_PER_BATCH = 11_000
# Few distinct shapes: torch compiles its CPU kernels anew for each.
_BATCH_WIDTHS = (40, 56, 72, 88, 104, 120, 136, 152, 176, 200, 224, 248, 280, 312, 352, 400, 464)
_CURRICULUM_STEPS = 1500
# A strip's loss, in nats, counts less and less past `_HARD`. Otherwise the one strip in twenty
# that nobody could read would give half of the loss.
_HARD, _HOPELESS = 4.0, 6.0


def batches(feed: Feed, rng: random.Random) -> Iterator[Batch]:
    typesetter, backgrounds = feed.materials.typesetter, feed.materials.backgrounds
    real, step = RealStrips(feed.images()), feed.steps_done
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
            if len(waiting[width]) == feed.batch_scale * min(_COLUMNS_PER_BATCH // width, 128):
                yield _collate(waiting[width], width)
                waiting[width] = []
                step += 1


def _collate(strips: list[Strip], width: int) -> Batch:
    pixels = strip_batch([strip.pixels for strip in strips], multiple=width)
    strokes = np.full_like(pixels[:, :1], -1)
    symbols = np.zeros((len(strips), width // STRIP_STRIDE), np.int64)
    # For each CJK or stacked character: its x, symbol and name. Unused places have the blank.
    placed = np.zeros((*symbols.shape, 3), np.float32)
    for number, strip in enumerate(strips):
        if strip.strokes is not None:
            strokes[number, 0, :, : strip.strokes.shape[1]] = strip.strokes / np.float32(255)
        symbols[number, : len(strip.symbols)] = [_symbol_index(s) for s in strip.symbols]
        chars = [char for char in strip.symbols if is_cjk(char) or char == STACKED]
        for place, (x, char) in enumerate(zip(strip.centres, chars, strict=False)):
            placed[number, place] = x, _symbol_index(char), _CJK_INDEX.get(char, 0)
    columns = np.array([-(-strip.pixels.shape[1] // STRIP_STRIDE) for strip in strips])
    return tuple(map(torch.from_numpy, (pixels, strokes, symbols, columns, placed)))


def _symbol_index(char: str) -> int:
    return _INDEX[CJK if is_cjk(char) else char]


def losses(network: Recognizer, batch: Batch) -> dict[str, Tensor]:
    pixels, strokes, symbols, column_counts, placed = batch
    logits, stroke_logits, features = network(pixels.contiguous(memory_format=torch.channels_last))
    log_probabilities = logits.float().log_softmax(2)
    reading = functional.ctc_loss(
        log_probabilities.transpose(0, 1),
        symbols,
        column_counts,
        symbols.count_nonzero(1),
        reduction="none",
        zero_infinity=True,
    )
    # CTC would emit a symbol anywhere near its character, but the namer looks at the middle.
    rows, x, kinds, _ = _listed(placed, placed[..., 1] > 0)
    columns = (x // STRIP_STRIDE).long().clamp(0, logits.shape[1] - 1)
    centring = -log_probabilities[rows, columns, kinds].sum()
    rows, name_logits, names = _names(network, features, placed)
    naming = functional.cross_entropy(name_logits, names, reduction="none")
    by_strip = reading.index_add(0, rows, naming)
    stroke_loss = functional.binary_cross_entropy_with_logits(
        stroke_logits.float(), strokes.clamp(min=0), weight=(strokes >= 0).float()
    )
    letters = _letters(pixels)
    return {
        "reading": _HARD * (by_strip / _HARD).log1p() / letters,
        "centring": 0.2 * centring / letters,
        "strokes": 0.5 * stroke_loss,
    }


def _letters(pixels: Tensor) -> float:
    """About how many a batch holds."""
    return len(pixels) * pixels.shape[3] / 16


def replay(batch: Batch, losses: dict[str, Tensor]) -> Tensor:
    """A strip is worth another look unless it was plainly right, or hopeless."""
    nats = losses["reading"] * _letters(batch[0])
    return nats.clamp(max=1) * (nats < _HOPELESS)


def _listed(placed: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the strip, x, symbol and name of each wanted character."""
    x, symbols, names = placed[wanted].T
    return wanted.nonzero()[:, 0], x, symbols.long(), names.long()


def _names(network: Recognizer, features: Tensor, placed: Tensor) -> tuple[Tensor, ...]:
    """Return the strip of each CJK character, the namer's logits and the right answer."""
    rows, x, _, names = _listed(placed, placed[..., 1] == _INDEX[CJK])
    if network.training:
        # Pad to few distinct shapes, with an answer that the loss ignores.
        spare = (0, -len(x) % 32)
        rows, x = functional.pad(rows, spare), functional.pad(x, spare)
        names = functional.pad(names, spare, value=-100)
    columns = ((x + 2 * torch.randn_like(x) * network.training) // STRIP_STRIDE).long()
    taps = (columns[:, None] + columns.new_tensor(CJK_TAPS)).clamp(0, features.shape[1] - 1)
    picked = features.flatten(0, 1).index_select(
        0, (rows[:, None] * features.shape[1] + taps).flatten()
    )
    windows = picked.reshape(len(x), len(CJK_TAPS), features.shape[2])
    return rows, network.cjk(windows).float(), names


def hits(network: Recognizer, batch: Batch) -> dict[str, Tensor]:
    pixels, _, symbols, column_counts, placed = batch
    logits, _, features = network(pixels)
    paths = (
        p[:n].unique_consecutive() for p, n in zip(logits.argmax(2), column_counts, strict=True)
    )
    right = [p[p > 0].equal(truth[truth > 0]) for p, truth in zip(paths, symbols, strict=True)]
    _, name_logits, names = _names(network, features, placed)
    return {"rows_right": torch.tensor(right), "cjk_right": name_logits.argmax(1) == names}


def vary(batch: Batch) -> Batch:
    """Squeeze, lean and shift each strip a little, with its strokes, keeping its start in place."""
    pixels, strokes, *labels, placed = batch
    height, width = pixels.shape[2:]
    x = torch.arange(0.5, width, device=pixels.device)
    y = torch.arange(0.5, height, device=pixels.device)[:, None] - height / 2
    squeeze = uniform(pixels, 1, 1.1)
    across = x * squeeze + y * uniform(pixels, -0.08, 0.08)
    down = y * uniform(pixels, 0.97, 1.1) + uniform(pixels, -0.8, 0.8)
    grid = torch.stack([2 * across / width - 1, (2 * down / height).expand_as(across)], 4)[:, 0]
    moved = functional.grid_sample(
        torch.cat([pixels, strokes], 1), grid, padding_mode="border", align_corners=False
    )
    placed = placed.clone()
    placed[..., 0] /= squeeze[..., 0, 0]
    return recoloured(moved[:, :3] * (across < width + 1)), moved[:, 3:], *labels, placed


RECIPE = Recipe("recognizer", Recognizer, batches, losses, vary, hits, replay)

if __name__ == "__main__":
    train(RECIPE)
