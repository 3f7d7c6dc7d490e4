"""Fits the map that makes a word's confidence the chance that it is exactly right.

The examples are strips in fonts, and from labelled images, that training leaves out. A word's
confidence is that of its weakest symbol. A CJK character counts as a word.
"""

import random
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import torch
from PIL import Image

from models.recognizer.real import RealStrips
from models.synth.strips import synthetic_strip
from models.training.recipe import Feed
from vidtext.inference.networks import Calibration, Models
from vidtext.inference.pixels import Floats
from vidtext.recognition.recognize import OwnRecognizer
from vidtext.text.alphabet import STACKED, UNKNOWN, is_cjk


def outcomes(models: Models, feed: Feed, count: int, seed: int) -> tuple[Floats, Floats]:
    """Read `count` strips. Return each word's confidence, and 1 where it is right."""
    rng, materials = random.Random(seed), feed.materials
    real, recognizer, results = RealStrips(feed.images()), OwnRecognizer(models), []
    for _ in range(count):
        if real and rng.random() < feed.real_share:
            strip = real.sample(rng)
        else:
            length = rng.randint(4, 20)
            strip = synthetic_strip(materials.typesetter, materials.backgrounds, length, rng)
        if {UNKNOWN, STACKED} & set(strip.symbols):
            continue
        symbols = recognizer([Image.fromarray(strip.pixels)], stretch=1)[0].symbols
        words = _words("".join(symbol.text for symbol in symbols))
        chances = iter(symbol.probability for symbol in symbols if symbol.text != " ")
        blocks = SequenceMatcher(None, words, _words(strip.symbols), False).get_matching_blocks()
        right = {start + n for start, _, size in blocks for n in range(size)}
        results += [(min(next(chances) for _ in w), n in right) for n, w in enumerate(words)]
    confidences, hits = np.array(results, np.float32).T
    return confidences, hits


def _words(text: str) -> list[str]:
    return "".join(f" {char} " if is_cjk(char) else char for char in text).split()


def fit(models: Models, feed: Feed, count: int) -> Calibration:
    """Platt scaling: a logistic regression on the raw confidence's logit."""
    raw = replace(models, calibration=Calibration())
    confidences, hits = map(torch.from_numpy, outcomes(raw, feed, count, seed=0))
    inputs = torch.stack([confidences.logit(1e-5), torch.ones_like(hits)], 1)
    weights = logistic_regression(inputs, hits, torch.tensor([1.0, 0.0]))
    return Calibration(*(round(weight, 3) for weight in weights.tolist()))


def logistic_regression(
    inputs: torch.Tensor, labels: torch.Tensor, prior: torch.Tensor, pull: float = 0
) -> torch.Tensor:
    """Return the weights. `pull` is the strength of an L2 penalty on their leaving `prior`."""
    weights = prior.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(inputs @ weights, labels)
        value = value + pull * (weights - prior).square().sum() / (2 * len(labels))
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach()


def reliability(confidences: Floats, hits: Floats) -> dict[str, float]:
    """Return the share of words that are right, in bands of confidence."""
    bands = [(0.4, 0.6), (0.6, 0.8), (0.85, 0.95), (0.95, 1.0)]
    within = {band: hits[(band[0] < confidences) & (confidences <= band[1])] for band in bands}
    return {f"{a} to {b}": float(right.mean()) for (a, b), right in within.items() if right.size}
