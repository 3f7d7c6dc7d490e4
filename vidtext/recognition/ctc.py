"""Greedy CTC decoding, into words that keep to one of Latin, Cyrillic and Greek."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from vidtext.inference.pixels import Floats
from vidtext.text.alphabet import ACCENTS, BLANK, CJK, STACKED, UNKNOWN
from vidtext.text.scripts import Script, scripts_of
from vidtext.text.words import logical_words

_LEAST_ALTERNATIVE, _LEAST_MISSED = 0.01, 0.03
_LEAST_SUBSTITUTE = 0.003  # Below this, a word does mix scripts, as in 5μm.


class Symbol(NamedTuple):
    text: str
    position: float  # As a share of the strip's width.
    probability: float
    alternatives: tuple[tuple[str, float], ...] = ()  # Likeliest first; "" is no symbol at all.
    verbatim: bool = False  # From another model, so our own spelling rules do not apply.


def in_logical_order(
    words: list[list[Symbol]], prefer: Script = Script.LATIN
) -> list[tuple[str, list[int]]]:
    """Return each word's text, and the indices of the `words`, as they lie, that it came from."""
    spelled = ["".join(symbol.text for symbol in word) for word in words]
    return logical_words(spelled, prefer, [word[0].verbatim for word in words])


def words_of(symbols: list[Symbol]) -> list[list[Symbol]]:
    groups = groupby(symbols, key=lambda symbol: symbol.text.isspace())
    return [list(group) for is_space, group in groups if not is_space]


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
    def __init__(
        self, alphabet: Sequence[str], allowed: frozenset[str] | None = None, gaps: bool = False
    ) -> None:
        """gaps: give a blank symbol, with alternatives, wherever one may have been missed."""
        self._choices, self._with_gaps = Choices(alphabet, allowed), gaps
        self._scripts = np.array([scripts_of(symbol) for symbol in alphabet])
        self._breaks = np.array([not (s.isalpha() or s in ACCENTS) for s in alphabet])

    def __call__(self, probabilities: Floats) -> list[Symbol]:
        """Decode one strip's (columns, symbols) probabilities. Index 0 is the blank."""
        best, allowed = probabilities.argmax(1), self._choices.allowed
        if (barred := ~allowed[best]).any():
            # A barred letter gives way to a look-alike, or else is one of an unknown script.
            probabilities = probabilities.copy()
            alike = (probabilities * allowed)[:, 1:].max(1) > _LEAST_ALTERNATIVE
            foreign = np.flatnonzero(barred & ~alike)
            probabilities[foreign, self._choices.names.index(UNKNOWN)] = probabilities[foreign].max(
                1
            )
            best[barred] = _best_of(probabilities[barred], allowed)
        if not np.bitwise_and.reduce(self._scripts[best]):
            words = np.cumsum(self._breaks[best])
            for word in np.unique(words):
                self._keep_to_one_script(best, probabilities, np.flatnonzero(words == word))
        chances = probabilities[np.arange(len(best)), best]
        symbols: list[Symbol] = []
        start = 0
        for index, group in groupby(best.tolist()):
            stop = start + len(list(group))
            if index:
                if self._with_gaps and self._is_stray_accent(index, symbols):
                    symbols.append(self._base_letter(probabilities, start))
                peak = start + int(chances[start:stop].argmax())
                pooled = _pooled(probabilities, best, peak, range(start - 1, stop + 1))
                symbols.append(self._choices.symbol(pooled, index, (start + stop) / 2 / len(best)))
            elif self._with_gaps and chances[start:stop].min() < 1 - _LEAST_MISSED:
                symbols += self._missed(probabilities, best, start, stop)
            start = stop
        return symbols

    def _is_stray_accent(self, index: int, before: list[Symbol]) -> bool:
        if not (name := self._choices.names[index]) or name not in ACCENTS:
            return False
        return next((symbol.text for symbol in reversed(before) if symbol.text), " ") == " "

    def _base_letter(self, probabilities: Floats, column: int) -> Symbol:
        """An accent may crowd its letter out of the columns. Take the likeliest one nearby."""
        letters = np.array([name.isalpha() for name in self._choices.names]) & self._choices.allowed
        chances = probabilities[max(column - 3, 0) : column + 1].max(0) * letters + 1e-12
        chances *= 0.9 / chances.sum()
        return self._choices.symbol(chances, int(chances.argmax()), column / len(probabilities))

    def _missed(
        self, probabilities: Floats, best: np.ndarray, start: int, stop: int
    ) -> list[Symbol]:
        """Return a blank symbol where a run of blanks may hide one, apart from its neighbours."""
        chances = probabilities[start:stop] * self._choices.allowed
        chances[:, 0] = 0
        # A neighbour, and whatever else it might be, spills over into the next column.
        chances[0, probabilities[start - 1] > 0.1 if start else []] = 0
        chances[-1, probabilities[stop] > 0.1 if stop < len(best) else []] = 0
        column = int(chances.max(1).argmax())
        if chances[column].max() < _LEAST_MISSED:
            return []
        chances[column, 0] = 1 - chances[column].sum()
        return [self._choices.symbol(chances[column], 0, (start + column + 0.5) / len(best))]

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


def _pooled(probabilities: Floats, best: np.ndarray, peak: int, columns: range) -> Floats:
    """A symbol that is spread over columns is missing only if all of them are blank."""
    chances, index = probabilities[peak], best[peak]
    if chances[0] < 1e-3:
        return chances
    beside = [c for c in columns if c != peak and 0 <= c < len(best) and best[c] in (0, index)]
    gain = chances[0] * (1 - (1 - probabilities[beside, index]).prod())
    chances = chances.copy()
    chances[[0, index]] += -gain, gain
    return chances


def _best_of(probabilities: Floats, choices: np.ndarray) -> np.ndarray:
    """Take each column's best of `choices`; never the blank, as something is written there."""
    return 1 + (probabilities * choices)[:, 1:].argmax(1)
