"""python -m models.count_ngrams: fits the character n-gram model that settles doubtful letters."""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import wordfreq

from models.synth.languages import CJK_LANGUAGES, LANGUAGES
from models.synth.lexicon import Lexicon
from models.training import checkpoint
from vidtext.inference.ngrams import (
    BOUNDARY,
    NGRAMS,
    STEPS_PER_NAT,
    caseless,
    is_letter,
    key,
    shortened,
)
from vidtext.text.alphabet import spell
from vidtext.text.direction import display_order, is_rtl

_UNSPACED = CJK_LANGUAGES | {"th"}
_ANYTHING = "*"  # Follows a word in a script without spaces. Its counts go to the back-off.
_ESCAPE = 4  # The count given to the back-off for each distinct letter that follows a context.


def weighted_texts(lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    """Yield words and sentences, with flattened counts so that rare words and names matter."""
    for language, (share, _) in LANGUAGES.items():
        unspaced = language in _UNSPACED
        if language == "en":  # Signs are full of rare words.
            listed = wordfreq.get_frequency_dict("en", "large")
            counts = {word: 1e8 * frequency for word, frequency in islice(listed.items(), 120_000)}
        elif language in wordfreq.available_languages("small") or unspaced:
            most = 50_000 if unspaced else round(20_000 * share**0.5)
            counts = dict(islice(lexicon.counts(language).items(), most))
        else:
            continue
        for word, count in counts.items():
            text = word + _ANYTHING if unspaced else BOUNDARY + word + BOUNDARY
            yield text, (count / 100) ** 0.6 * share**0.5
        if unspaced:
            yield from ((BOUNDARY + text + BOUNDARY, 2) for text in lexicon.sentences(language))


def count(texts: Iterable[tuple[str, float]]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for text, weight in texts:
        symbols = caseless(spell(display_order(text, True) if is_rtl(text) else text))
        kept = (s if is_letter(s) or s == _ANYTHING else BOUNDARY for s in symbols)
        context = ""
        for symbol, run in groupby(kept):
            for _ in [symbol] if symbol == BOUNDARY else run:
                if context or symbol != BOUNDARY:
                    counts[context + symbol] += weight
                context = symbol if symbol == BOUNDARY else shortened(context + symbol)
    for length in range(max(map(len, counts)), 1, -1):
        for ngram in [ngram for ngram in counts if len(ngram) == length]:
            counts[ngram[1:]] += counts[ngram]
    return counts


def fit(counts: dict[str, float], size: int) -> dict[str, tuple[float, float]]:
    """Witten-Bell smoothing. Return the `size` most useful n-grams' chances and back-off shares."""
    totals: dict[str, float] = defaultdict(float)
    escapes: dict[str, float] = defaultdict(float)
    for ngram, number in counts.items():
        escape = number if ngram[-1] == _ANYTHING else _ESCAPE
        escapes[ngram[:-1]] += escape
        totals[ngram[:-1]] += escape + number * (ngram[-1] != _ANYTHING)
    chances, gains = {"": 1e-4}, {}
    for ngram in sorted((ngram for ngram in counts if _ANYTHING not in ngram), key=len):
        backed_off = escapes[ngram[:-1]] * chances[ngram[1:]]
        chances[ngram] = (counts[ngram] + backed_off) / totals[ngram[:-1]]
        gain = counts[ngram] * math.log(chances[ngram] / chances[ngram[1:]])
        gains[ngram] = math.inf if len(ngram) == 1 else abs(gain)
    kept: set[str] = set()
    for ngram in sorted(gains, key=lambda ngram: -gains[ngram]):
        if len(kept) >= size:
            break
        kept.update(ngram[:end] for end in range(1, len(ngram) + 1))
    # A context backs off with all the probability that its kept letters leave.
    left: dict[str, float] = defaultdict(lambda: 1.0)
    left_below: dict[str, float] = defaultdict(lambda: 1.0)
    for ngram in kept:
        left[ngram[:-1]] -= chances[ngram]
        left_below[ngram[:-1]] -= chances[ngram[1:]]
    return {g: (chances[g], min(left[g] / max(left_below[g], 1e-9), 1)) for g in kept}


def save(path: Path, model: dict[str, tuple[float, float]]) -> None:
    keys, first = np.unique([key(ngram) for ngram in sorted(model)], return_index=True)
    shares = np.array([model[ngram] for ngram in sorted(model)])[first]
    steps = (-STEPS_PER_NAT * np.log(shares.clip(1e-9))).round().clip(0, 255).astype(np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        path,
        key_steps=np.diff(keys, prepend=0).astype(np.uint32),  # Small steps compress better.
        costs=steps[:, 0],
        back_offs=steps[:, 1],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--checkpoints", type=Path, default=checkpoint.RUNS)
    parser.add_argument("--size", type=int, default=600_000, help="number of n-grams to keep")
    options = parser.parse_args()
    counts = count(weighted_texts(Lexicon(options.data / "text")))
    save(options.checkpoints / NGRAMS, fit(counts, options.size))


if __name__ == "__main__":
    main()
