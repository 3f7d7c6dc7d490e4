"""A character n-gram model of the languages that vidtext reads, over its caseless symbols."""

import unicodedata
import zlib
from bisect import bisect_left
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from vidtext.errors import ModelError
from vidtext.text.alphabet import SYMBOLS, is_cjk, spell

NGRAMS = "ngrams.npz"
BOUNDARY = " "
ENGLISH, OTHERS = "en", ""  # English has n-grams of its own, as most of the text in videos.
STEPS_PER_NAT = 12  # Costs are stored as bytes.
_UNSEEN = 15.0
_CAPITALS = {ord(s): spell(s.upper()) for s in SYMBOLS if s and len(s.upper()) == 1} | {
    ord("У"): "Y"  # Its small letter is the Latin y.
}


@cache
def is_letter(symbol: str) -> bool:
    """Whether words are spelled with it, as "we're" is with its apostrophe."""
    return symbol == "'" or unicodedata.category(symbol)[0] in "LM"


def caseless(symbols: str) -> str:
    return symbols.translate(_CAPITALS)


def shortened(context: str) -> str:
    """Keep what the next symbol depends on: five letters of its word, or two CJK characters."""
    return context[-2:] if is_cjk(context[-1]) else context[-5:]


def key(language: str, ngram: str) -> int:
    return zlib.crc32(f"{language}{ngram}".encode())


class NGrams:
    """A back-off model: sorted keys, each with its own cost and the cost of backing off from it."""

    def __init__(self, path: Path) -> None:
        try:
            with np.load(path) as tables:
                keys = np.cumsum(tables["key_steps"], dtype=np.uint32)
                self._costs, self._back_offs = tables["costs"].data, tables["back_offs"].data
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise ModelError(f"{path}: {getattr(error, 'strerror', 'damaged')}") from None
        # Keys are hashes, so their first bits say about where each one stands.
        firsts = np.arange(2**16, dtype=np.uint32) << 16
        self._keys, self._starts = keys.data, np.append(keys.searchsorted(firsts), len(keys)).data

    def cost(self, language: str, context: str, symbol: str) -> float:
        """Return the negative log-probability of a letter, or of BOUNDARY, after `context`."""
        ngram, steps = caseless(context + symbol), 0
        for start in range(len(ngram)):
            if (found := self._find(key(language, ngram[start:]))) is not None:
                return (steps + self._costs[found]) / STEPS_PER_NAT
            if (found := self._find(key(language, ngram[start:-1]))) is not None:
                steps += self._back_offs[found]
        return steps / STEPS_PER_NAT + _UNSEEN

    def _find(self, wanted: int) -> int | None:
        index = bisect_left(self._keys, wanted, *self._starts[wanted >> 16 : (wanted >> 16) + 2])
        return index if index < len(self._keys) and self._keys[index] == wanted else None
