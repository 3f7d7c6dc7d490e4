"""Splits text into the words and index terms that both database engines are given.

Libraries store these terms: a change to them needs a new schema version.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby, pairwise

from vidtext.text.folding import fold, is_unspaced, is_word_character

_LONGEST_TERM = 80
_ASCII_WORD = re.compile("[A-Za-z0-9]+")
_LOOK_ALIKES = bytes.maketrans(b"l10", b"iio")  # Several times as fast as on a str.
# Where the reader may have taken one of I, l and 1, or of O and 0, for another.
_DOUBTFUL = [
    (re.compile(r"(?=.*\d)(?=.*\D).+|[IlO]+|0+"), "[01IlOo]"),  # Digits among letters.
    (re.compile(r"[^a-km-z]+"), "l"),  # An l among capitals.
    (re.compile(r".*[a-z].*|.I+"), "I"),  # An I among small letters.
    (re.compile(r".+"), r"^[Il]|(?<=[A-Z])l$"),  # As in "Ian" and "OpenAI".
]


def words_of(text: str) -> list[str]:
    """Split, keeping case. Where spaces do not mark off words, each character is one."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    spaced = []
    alone = False
    for char in unicodedata.normalize("NFKC", text):
        category = unicodedata.category(char)
        if category[0] != "M" and category != "Cf":  # A mark stays with its letter.
            was_alone, alone = alone, stands_alone(char)
            spaced.append(" " * (alone or was_alone))
        spaced.append(char * (category != "Cf"))
    runs = groupby("".join(spaced), is_word_character)
    return [word for is_word, chars in runs if is_word and folded(word := "".join(chars))]


def stands_alone(char: str) -> bool:
    """Korean has spaces, but writes its particles onto the word."""
    return is_unspaced(char) or "가" <= char <= "힣"


@lru_cache(maxsize=2**16)
def folded(word: str) -> str:
    return fold(word)


@lru_cache(maxsize=2**16)
def key(word: str) -> str:
    """The spelling under which a word is indexed, and its look-alikes with it."""
    return folded(word).encode().translate(_LOOK_ALIKES).decode()


def row_filter(keys: Iterable[str]) -> Callable[[str], bool]:
    """Return a quick test, false only for text that has words, but none with any of these keys."""
    find = re.compile("|".join(map(re.escape, keys)).encode()).search
    return lambda text: bool(
        not text.isascii()
        or find(text.encode().lower().translate(_LOOK_ALIKES))
        or not _ASCII_WORD.search(text)
    )


@lru_cache(maxsize=2**12)
def _with_doubts(word: str) -> str:
    doubtful = {
        match.start()
        for whole, letters in _DOUBTFUL
        if whole.fullmatch(word)
        for match in re.finditer(letters, word)
    }
    return fold("".join("?" if at in doubtful else char for at, char in enumerate(word)))


def may_be_misread(first: str, second: str) -> bool:
    """Whether words with one key differ only where a reader may err: "fail" is not "fall"."""
    pairs = zip(_with_doubts(first), _with_doubts(second), strict=False)
    return all(a == b or "?" in (a, b) for a, b in pairs)


@lru_cache(maxsize=2**16)
def term(word: str) -> str:
    """Plain lower-case ASCII, which no engine splits, stems or takes for an operator."""
    return "".join(c if c.isascii() and c.isalnum() else f"0{ord(c):x}" for c in key(word))[
        :_LONGEST_TERM
    ]


def pair_terms(words: list[str]) -> list[str]:
    """Pairs are indexed too, so a rare phrase is quick to find even when its words are common."""
    return [pair(*both) for both in pairwise(map(term, words))]


def pair(first: str, second: str) -> str:
    return f"1{first}1{second}"  # No key has a 1, so no pair begins with the prefix of a word.


def common_stem(terms: list[str]) -> str:
    return os.path.commonprefix(terms).rstrip("*")  # noqa: RUF071
