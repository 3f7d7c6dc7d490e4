"""Splits text into the words and index terms that both database engines are given."""

from itertools import groupby, pairwise

from vidtext.text.folding import fold, is_unspaced, is_word_character

_LONGEST_TERM = 80


def words_of(text: str) -> list[str]:
    """Fold and split. In scripts without spaces, each character is a word."""
    spaced = "".join(f" {char} " if is_unspaced(char) else char for char in fold(text))
    return ["".join(chars) for is_word, chars in groupby(spaced, is_word_character) if is_word]


def index_terms(words: list[str]) -> list[str]:
    """Pairs are indexed too, so a rare phrase is quick to find even when its words are common."""
    return list(dict.fromkeys([*map(_term, words), *_pairs(words)]))


def query_terms(words: list[str]) -> list[str]:
    return _pairs(words)[:16] or [_term(words[0])]


def _pairs(words: list[str]) -> list[str]:
    return [f"{_term(first)}0{_term(second)}" for first, second in pairwise(words)]


def _term(word: str) -> str:
    """Plain lower-case ASCII, which no engine splits, stems or takes for an operator."""
    return (word if word.isascii() else word.encode().hex())[:_LONGEST_TERM]
