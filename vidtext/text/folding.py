"""Spellings that a search should not tell apart: case, accents and Arabic letter variants."""

import re
import unicodedata
from functools import lru_cache

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # For a character class.
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
VARIANTS = str.maketrans(
    {
        **dict(zip("ٱىیےةہھکøđðłħı", "ايييهههكoddlhi", strict=True)),
        **dict(zip("ךםןףץ", "כמנפצ", strict=True)),
        "æ": "ae",
        "œ": "oe",
        "þ": "th",
        "ـ": "",
        "’": "'",
        "‘": "'",
        "ँ": "ं",
    }
)


@lru_cache(maxsize=4096)
def fold_character(char: str) -> str:
    if (digit := unicodedata.decimal(char, None)) is not None:
        return str(digit)
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", char).casefold())
    return "".join(filter(_is_spelling, parts)).translate(VARIANTS)


def fold(text: str) -> str:
    return "".join(map(fold_character, text))


def is_word_character(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM"


def is_unspaced(char: str) -> bool:
    """Whether a character's script is written without spaces: Thai, Japanese or Chinese."""
    return bool(_IS_UNSPACED(char))


def _is_spelling(char: str) -> bool:
    """The vowel signs of Indic scripts and Thai, and kana's voicing marks, are not accents."""
    category = unicodedata.category(char)
    if category == "Mn":
        return ("\u0900" <= char <= "\u0e7f" and char != "\u093c") or char in "\u3099\u309a"
    return category != "Cf"
