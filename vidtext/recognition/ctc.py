"""Greedy CTC decoding, into words that keep to one of Latin, Cyrillic and Greek."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vidtext.inference.pixels import Floats
from vidtext.text.alphabet import ACCENTS, BLANK, CJK, STACKED, UNKNOWN
from vidtext.text.scripts import Script, scripts_of

_LEAST_ALTERNATIVE = 0.02
_LEAST_SUBSTITUTE = 0.003  # Below this, a word does mix scripts, as in 5μm.


@dataclass(frozen=True)
class Symbol:
    text: str
    position: float  # As a share of the strip's width.
    probability: float
    alternatives: tuple[tuple[str, float], ...] = ()  # Likeliest first; "" is no symbol at all.
    verbatim: bool = False  # From another model, so our own spelling rules do not apply.


class Choices:
    """The outputs of a classifier, and which of them may be chosen."""

    def __init__(self, names: Sequence[str], allowed: frozenset[str] | None) -> None:
        self.names = names
        # What is left out keeps its probability, so that another script reads as doubt.
        free = (BLANK, UNKNOWN, STACKED)
        self.allowed = np.array([allowed is None or s in allowed or s in free for s in names])

    def symbol(self, chances: Floats, chosen: int, position: float) -> Symbol:
        probability, others = float(chances[chosen]), []
        if probability <= 1 - _LEAST_ALTERNATIVE:
            likely = np.flatnonzero((chances >= _LEAST_ALTERNATIVE) & self.allowed).tolist()
            others = [(self.names[i], float(chances[i])) for i in likely if i != chosen]
            others = [other for other in others if other[0] not in (CJK, STACKED)]
        ranked = tuple(sorted(others, key=lambda other: -other[1]))
        return Symbol(self.names[chosen], position, probability, ranked)


class Decoder:
    def __init__(self, alphabet: Sequence[str], allowed: frozenset[str] | None = None) -> None:
        self._choices = Choices(alphabet, allowed)
        self._scripts = np.array([scripts_of(symbol) for symbol in alphabet])
        self._breaks = np.array([not (s.isalpha() or s in ACCENTS) for s in alphabet])

    def __call__(self, probabilities: Floats) -> list[Symbol]:
        """Decode one strip's (columns, symbols) probabilities. Index 0 is the blank."""
        best, allowed = probabilities.argmax(1), self._choices.allowed
        if (barred := ~allowed[best]).any():
            best[barred] = _best_of(probabilities[barred], allowed)
        if not np.bitwise_and.reduce(self._scripts[best]):
            words = np.cumsum(self._breaks[best])
            for word in np.unique(words):
                self._keep_to_one_script(best, probabilities, np.flatnonzero(words == word))
        chances = probabilities[np.arange(len(best)), best].tolist()
        symbols, column = [], 0
        for index, group in groupby(best.tolist()):
            count = len(list(group))
            if index:
                peak = max(range(column, column + count), key=chances.__getitem__)
                position = (column + count / 2) / len(best)
                symbols.append(self._choices.symbol(probabilities[peak], index, position))
            column += count
        return symbols

    def _keep_to_one_script(
        self, best: np.ndarray, probabilities: Floats, columns: np.ndarray
    ) -> None:
        """Respell a word that mixes scripts in the one that needs the likeliest substitutes."""
        scripts = self._scripts[best[columns]]
        if np.bitwise_and.reduce(scripts):
            return
        options = []
        for script in map(int, Script):
            odd = columns[scripts & script == 0]
            fitting = self._choices.allowed & (self._scripts & script > 0) & ~self._breaks
            substitutes = _best_of(probabilities[odd], fitting)
            options.append((probabilities[odd, substitutes], odd, substitutes))
        chances, odd, substitutes = max(options, key=lambda option: option[0].prod())
        if chances.min() > _LEAST_SUBSTITUTE:
            best[odd] = substitutes


def _best_of(probabilities: Floats, choices: np.ndarray) -> np.ndarray:
    """Take each column's best of `choices`; never the blank, as something is written there."""
    return 1 + (probabilities * choices)[:, 1:].argmax(1)
