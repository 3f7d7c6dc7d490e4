"""Greedy CTC decoding, into words that keep to one of Latin and Cyrillic."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vidtext.inference.pixels import Floats
from vidtext.text.alphabet import ACCENTS, BLANK, UNKNOWN
from vidtext.text.scripts import latin_or_cyrillic

_LEAST_ALTERNATIVE = 0.02


@dataclass(frozen=True)
class Symbol:
    text: str
    position: float  # As a share of the strip's width.
    probability: float
    alternatives: tuple[tuple[str, float], ...] = ()  # Likeliest first; "" is no symbol at all.


class Decoder:
    def __init__(self, alphabet: tuple[str, ...], allowed: frozenset[str] | None = None) -> None:
        self._alphabet = alphabet
        self._sides = np.array([latin_or_cyrillic(symbol) for symbol in alphabet])
        self._breaks = np.array([not (s.isalpha() or s in ACCENTS) for s in alphabet])
        # What is left out keeps its probability, so that another script reads as doubt.
        self._allowed = np.array(
            [allowed is None or s in allowed or s in (BLANK, UNKNOWN) for s in alphabet]
        )

    def __call__(self, probabilities: Floats) -> list[Symbol]:
        """Decode one strip's (columns, symbols) probabilities. Index 0 is the blank."""
        best = probabilities.argmax(1)
        self._replace(best, probabilities, ~self._allowed[best], self._allowed)
        sides = self._sides[best]
        if sides.min() < 0 < sides.max():
            run = np.cumsum(self._breaks[best])
            votes = np.bincount(run, sides * probabilities[np.arange(len(best)), best])
            for side in (-1, 1):
                outvoted = (sides == -side) & ((votes[run] > 0) == (side > 0))
                self._replace(best, probabilities, outvoted, self._allowed & (self._sides != -side))
        chances = probabilities[np.arange(len(best)), best].tolist()
        symbols, column = [], 0
        for index, group in groupby(best.tolist()):
            count = len(list(group))
            if index:
                position = (column + count / 2) / len(best)
                peak = max(range(column, column + count), key=chances.__getitem__)
                others = self._alternatives(probabilities[peak], index)
                symbols.append(Symbol(self._alphabet[index], position, chances[peak], others))
            column += count
        return symbols

    def _alternatives(self, column: Floats, chosen: int) -> tuple[tuple[str, float], ...]:
        if column[chosen] > 1 - _LEAST_ALTERNATIVE:
            return ()
        likely = set(np.flatnonzero(column >= _LEAST_ALTERNATIVE).tolist()) - {chosen}
        ranked = sorted(likely, key=lambda index: -column[index])
        return tuple((self._alphabet[index], float(column[index])) for index in ranked)

    @staticmethod
    def _replace(
        best: np.ndarray, probabilities: Floats, columns: np.ndarray, choices: np.ndarray
    ) -> None:
        """Take the best of `choices` instead; never the blank, as something is written there."""
        best[columns] = 1 + (probabilities[columns] * choices)[:, 1:].argmax(1)
