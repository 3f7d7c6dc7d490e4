"""Lays text out for the matcher: what each character may stand for, and where words may part."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from vidtext.moderation.terms import STAR, WILDCARD
from vidtext.text.folding import fold, fold_character, is_unspaced, is_word_character

# The letters that a sign, a digit or a letter of another script may stand for.
_LOOKS_LIKE: dict[str, set[str]] = defaultdict(set, {"*": {STAR}})
for _group in (
    "aаα4@ bвβ8ь6 cсς( eеε3€ gɡ96 hнη iіι1!| l1| jј kкκ mмμ nпην oоοσ0 pрρ sѕ5$ tтτ7+ uυ vν xхχ "
    "yуγυ z2ζ гγ пπ фφ з3 ч4 б6 カ力 ー一- ロ口 ニ二 エ工 タ夕 ト卜 ハ八"
).split():
    for _char in _group:
        _LOOKS_LIKE[_char] |= {
            c
            for c in _group
            if c.isalpha() and not (_char.isalpha() and ord(c) >> 7 == ord(_char) >> 7)
        }
for _hiragana in range(ord("ぁ"), ord("ゖ") + 1):
    _LOOKS_LIKE[chr(_hiragana)].add(_katakana := chr(_hiragana + ord("ァ") - ord("ぁ")))
    _LOOKS_LIKE[_katakana].add(chr(_hiragana))

# A capital I and a small l look alike. Each may be the other where its case is out of place.
_I_OR_L = re.compile(r"(?<=[a-z])I+|I+(?=[a-z])|(?<=[A-Z]{2})l+|l+(?=[A-Z])")
# Hashtags, handles and addresses run their words together.
_RUN_TOGETHER = re.compile(r"[#@]\w+|(?<![\w-])[\w-]+(?=\.[^\W\d]{2})")
# So do "BestCasino", "casino777" and "888casino".
_SEAM = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[^\W\d]{2})(?=\d+\b)|\b\d+(?=[^\W\d]{2})")
# The shortest term that may begin or end at each kind of place within a word.
_AT_SEAM, _AT_SYLLABLE, _IN_RUN = 4, 4, 6

# Costs are negative log odds against the best reading.
_LEAST_COST, _NO_SPACE = 0.1, 2.5
_UNLISTED_EDIT = 3.5  # One particular wrong letter, in a word that is as likely wrong as right.
_SURE = 0.95  # From this confidence on, only the recognizer's own alternatives count.
_USUAL_LENGTH = 7


class Reading(NamedTuple):
    """How sure the recognizer is of one word of a text, and what else it may say."""

    start: int
    stop: int
    confidence: float
    alternatives: tuple[tuple[str, float], ...] = ()
    editable: bool = True  # Whether spellings beyond the alternatives are tried.
    is_cramped: bool = False  # The space before it is so narrow that it may be none.


@dataclass(slots=True)
class Letter:
    """One folded character of the text."""

    char: str
    readings: tuple[str, ...]
    index: int  # In the text.
    separates: bool  # It is not a letter or digit, whatever it may stand for.
    shortest_term: float = math.inf  # That may begin here, or end just before.
    edit_cost: float = math.inf  # Of taking it for any other letter, or for none.
    # Other spellings from here on: how many letters each replaces, its own, and its cost.
    alternatives: tuple[tuple[int, str, float], ...] = ()


def letters_of(text: str, readings: Iterable[Reading] = ()) -> list[Letter]:
    """Return a row's letters, and one more that marks its end."""
    letters: list[Letter] = []
    firsts = []  # Each character's first letter.
    last_joins = False
    for index, shown in enumerate(text + "\n"):
        firsts.append(len(letters))
        for char, others, separates, joins, shortest in _parts(shown):
            if shortest is None:  # A mark, or the rest of a ligature or syllable.
                shortest = math.inf
            elif not last_joins:
                shortest = 0
            letters.append(Letter(char, others, index, separates, shortest))
            last_joins = joins
    for run in _I_OR_L.finditer(text):
        for index in range(*run.span()):
            letters[firsts[index]].readings += ("l" if run[0][0] == "I" else "i",)
    openings = [(seam.end(), _AT_SEAM) for seam in _SEAM.finditer(text)]
    openings += [(i, _IN_RUN) for run in _RUN_TOGETHER.finditer(text) for i in range(*run.span())]
    for index, shortest in openings:
        letter = letters[firsts[index]]
        letter.shortest_term = min(letter.shortest_term, shortest)
    for reading in readings:
        _add_doubt(letters, firsts[reading.start], firsts[reading.stop], reading)
    return letters


def readings_of(char: str) -> tuple[str, ...]:
    return tuple({char, *_LOOKS_LIKE.get(char, ())} - {"*"})


def is_ideograph(char: str) -> bool:
    return "\u3400" <= char <= "\u9fff"


def length_of(folded: str) -> float:
    """Count letters. An ideograph says as much as two or three."""
    return sum(2.5 if is_ideograph(char) else char not in (" ", WILDCARD) for char in folded)


@lru_cache(maxsize=8192)
def _parts(shown: str) -> list[tuple[str, tuple[str, ...], bool, bool, float | None]]:
    """Fold a character. Each part may separate words, or join the next character to its own."""
    parts = []
    for place, char in enumerate(fold_character(shown)):
        separates = not is_word_character(char)
        shortest: float | None = math.inf
        if not separates and (place or unicodedata.category(char) == "Mn"):
            shortest = None
        elif separates or is_unspaced(char):
            shortest = 0
        elif "가" <= shown <= "힣":  # Korean particles and compounds take no space.
            shortest = _AT_SYLLABLE
        joins = not separates and not is_unspaced(char)
        parts.append((char, readings_of(char), separates, joins, shortest))
    return parts


def _add_doubt(letters: list[Letter], first: int, stop: int, reading: Reading) -> None:
    confidence = max(reading.confidence, 0.01)
    if reading.editable and confidence < _SURE:
        # The longer the word, the less of its doubt falls on each letter.
        cost = _UNLISTED_EDIT + math.log(
            max(confidence / (1 - confidence), 0.6) * max((stop - first) / _USUAL_LENGTH, 1)
        )
        for letter in letters[first:stop]:
            letter.edit_cost = cost + 2.5 * is_ideograph(letter.char)  # There are far more.
    if reading.is_cramped:
        letters[first - 1].alternatives += ((1, "", _NO_SPACE),)
    best = "".join(letter.char for letter in letters[first:stop])
    for spelling, probability in reading.alternatives:
        if (other := fold(spelling)) == best or probability <= 0:
            continue
        # Only the part that differs is kept, so that two alternatives can combine.
        head = Prefix.similarity(best, other)
        tail = Postfix.similarity(best[head:], other[head:])
        differing = "".join(filter(is_word_character, other[head : len(other) - tail]))
        cost = max(math.log(confidence / probability), _LEAST_COST)
        if differing or head + tail < len(best):
            letters[first + head].alternatives += ((len(best) - head - tail, differing, cost),)
