"""A policy's terms: how each is spelled for matching, and an index of those spellings."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from typing import Self

from vidtext.text import alphabet
from vidtext.text.folding import fold, is_unspaced, is_word_character

WILDCARD = "*"  # In a key: any letters, as the term "casin*" has it.
STAR = "∗"  # In a key: a star that must be shown, as in the term "f***".
_UNITS = "%‰٪°¢£¥€₹₽₪₴₺₩₫₿"
_UNIT_SIGN, _SPELLING_SIGNS = re.compile(f"[{_UNITS}]"), f"$@+#{_UNITS}{WILDCARD}{STAR}"
_SHOWN_STARS = re.compile(r"\*\*+|(?<=\w)\*(?=\w)|(?<!\w)\*(?!\w)")
_PLAIN = re.compile(r"[a-z0-9]+( [a-z0-9]+)*")
_MOST_CACHED = 200_000


class Term(str):
    """A term, with the category and severity that its findings are to carry."""

    category: str | None
    severity: str | None

    def __new__(cls, text: str, category: str | None = None, severity: str | None = None) -> Self:
        term = super().__new__(cls, text)
        term.category, term.severity = category, severity
        return term


def is_pattern(term: str) -> bool:
    return len(term) > 2 and term[0] == term[-1] == "/"


def key_of(term: str) -> str:
    """Return the folded words of a term; a term of signs alone is taken as it stands."""
    if _PLAIN.fullmatch(lower := term.lower()):
        return lower
    folded = _SHOWN_STARS.sub(lambda stars: STAR * len(stars[0]), fold(term))
    # A unit is a word of its own, so that "100%" is "100 %" too, but no bare "100".
    folded = _UNIT_SIGN.sub(r" \g<0> ", folded)
    kept = "".join(c if is_word_character(c) or c in _SPELLING_SIGNS else " " for c in folded)
    return " ".join(kept.split() or folded.split())


def why_never_read(term: str) -> str | None:
    """Say why no picture could ever match a term."""
    char = None if term.isascii() else next((c for c in term if not _can_be_read(c)), None)
    if char is None:
        return None
    return f"vidtext cannot read {char!r} ({unicodedata.name(char, 'unnamed').lower()})"


@cache
def _can_be_read(char: str) -> bool:
    """A rare letter of a known script may yet be read, by a second reader or as a look-alike."""
    if alphabet.UNKNOWN not in alphabet.spell(char) or is_unspaced(char):
        return True
    if (folded := fold(char)) != char:
        return all(map(_can_be_read, folded))
    if is_word_character(char):
        return _script(char) in _known_scripts()
    return unicodedata.category(char)[0] in "PZ" or char.isspace()  # Matching ignores these.


@cache
def _known_scripts() -> frozenset[str]:
    return frozenset(_script(c) for symbol in alphabet.SYMBOLS for c in symbol if c.isalpha())


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


class TermIndex:
    """Serves as a trie, but is one sorted list: a long one loads quickly and takes little room."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms: dict[str, str] = {}  # By key.
        for term in terms:
            self.terms.setdefault(key_of(term), term)
        self._keys = sorted(self.terms)
        self._following: dict[str, str] = {}

    def following(self, prefix: str) -> str:
        """Return the characters with which some key goes on from `prefix`."""
        if (known := self._following.get(prefix)) is not None:
            return known
        keys, chars = self._keys, ""
        at = bisect_left(keys, prefix + "\0")
        while at < len(keys) and keys[at].startswith(prefix):
            chars += keys[at][len(prefix)]
            at = bisect_left(keys, prefix + chars[-1] + "\U0010ffff", at)
        if len(self._following) >= _MOST_CACHED:
            self._following = {}
        self._following[prefix] = chars
        return chars
