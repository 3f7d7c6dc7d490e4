"""python -m models.count_ngrams: fits the character n-gram model that settles doubtful letters."""

import argparse
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import wordfreq

from models.synth.languages import CJK_LANGUAGES, LANGUAGES
from models.synth.lexicon import Lexicon
from models.training import checkpoint
from vidtext.inference.ngrams import (
    BOUNDARY,
    ENGLISH,
    NGRAMS,
    OTHERS,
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
_FLATTENING, _ENGLISH_FLATTENING = 0.6, 0.8  # Powers of the counts.
_IN_CAPITALS = re.compile("x*(i{2,3}|iv|vi{1,3}|ix)|ai|api|cpi|hdmi|imf|ip|iq|irs|kpi|mri|ui")
# wordfreq lists these without the apostrophe that always follows them.
_ELIDED = {"fr": "c d j l m n qu s t".split(), "it": "c d l dell all".split(), "ca": ["d", "l"]}
_ESCAPE = 4  # The count given to the back-off for each distinct letter that follows a context.
Model = dict[str, tuple[float, float]]


def english_texts() -> Iterator[tuple[str, float]]:
    """Yield words with flattened counts, so that the rare words and names of signs matter."""
    for word, frequency in islice(wordfreq.get_frequency_dict("en", "large").items(), 150_000):
        # Once a capital has been seen, only a tenth of an ordinary word's uses still compete.
        boost = 10 if _IN_CAPITALS.fullmatch(word) else 1
        yield BOUNDARY + word + BOUNDARY, 16 * boost * (1e6 * frequency) ** _ENGLISH_FLATTENING


def other_texts(lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    """Yield the words of all languages, and sentences of those that have no spaces."""
    for language, (share, _) in LANGUAGES.items():
        unspaced = language in _UNSPACED
        if not (unspaced or language in wordfreq.available_languages("small")):
            continue
        share = min(share, 6) if language != "en" else 1  # For English words in other rows.
        most = 50_000 if unspaced else round(20_000 * share**0.5)
        for word, count in islice(lexicon.counts(language).items(), most):
            weight = (count / 100) ** _FLATTENING * share**0.5
            if word in _ELIDED.get(language, ()):
                yield from _with_next_words(word, weight, lexicon.counts(language))
            else:
                yield word + _ANYTHING if unspaced else BOUNDARY + word + BOUNDARY, weight
        if unspaced:
            yield from ((BOUNDARY + text + BOUNDARY, 2) for text in lexicon.sentences(language))


def _with_next_words(
    elided: str, weight: float, counts: dict[str, float]
) -> Iterator[tuple[str, float]]:
    words = list(islice((word for word in counts if word[0] in "aâeéèêhioôu"), 1500))
    total = sum(counts[word] ** _FLATTENING for word in words)
    for word in words:
        yield f" {elided}'{word} ", weight * counts[word] ** _FLATTENING / total


def count(texts: Iterable[tuple[str, float]]) -> dict[str, float]:
    counts: dict[str, float] = defaultdict(float)
    for text, weight in texts:
        symbols = caseless(spell(display_order(text, True) if is_rtl(text) else text))
        context = ""
        for symbol in symbols:
            if is_letter(symbol) or symbol == _ANYTHING:
                counts[context + symbol] += weight
                context = shortened(context + symbol)
                continue
            if context.strip():
                counts[context + BOUNDARY] += weight
            context = BOUNDARY
    for length in range(max(map(len, counts)), 1, -1):
        for ngram in [ngram for ngram in counts if len(ngram) == length]:
            counts[ngram[1:]] += counts[ngram]
    return counts


def fit(counts: dict[str, float], size: int) -> Model:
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


def save(path: Path, models: dict[str, Model]) -> None:
    entries = [(key(name, g), model[g]) for name, model in models.items() for g in sorted(model)]
    keys, first = np.unique([entry[0] for entry in entries], return_index=True)
    shares = np.array([entry[1] for entry in entries])[first]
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
    options = parser.parse_args()
    models = {
        ENGLISH: fit(count(english_texts()), 300_000),
        OTHERS: fit(count(other_texts(Lexicon(options.data / "text"))), 600_000),
    }
    save(options.checkpoints / NGRAMS, models)


if __name__ == "__main__":
    main()
