"""Rows of Chinese, Japanese, Korean and Thai, which are cut by width and not at spaces."""

import random
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

from models.synth.lexicon import Lexicon

# The GB 2312 and JIS X 0208 first levels, KS X 1001's Hangul, kana, and what word lists add.
CJK_CHARACTERS = "".join(Path(__file__).with_name("cjk.txt").read_text("utf-8").split())
_CHINESE = [
    *"，，，，，。。、！？？：；     ",
    "…",
    "……",
    "“”",
    "《》",
    "（）",
    "【】",
    "·",
    "~",
    *",!?:",
]
PUNCTUATION = {
    "zh_CN": _CHINESE,
    "zh_TW": [*_CHINESE, "「」", "「」", "『』"],
    "ja": [
        *"、、、。。！？・〜ー々     ♪!?",
        "…",
        "「」",
        "「」",
        "『』",
        "（）",
        "【】",
        "()",
        "！！",
    ],
    "ko": [*"..,,?!~", "...", "“”", "''", "()", "[]", "ㅋㅋ", "ㅠㅠ", "ㅎㅎ"],
    "th": [*"      ๆฯ.?!", "...", "“”", "()"],
}
_PAIRS = {"“”", "《》", "（）", "【】", "「」", "『』", "()", "[]", "''"}
_SPACED = {"ko": 0.7, "th": 0.15}  # The chance of a space after a word.
_STANDARDS = {"zh_CN": "gb2312", "zh_TW": "big5hkscs", "ja": "shift_jis", "ko": "iso2022_kr"}


def row(
    lexicon: Lexicon,
    language: str,
    length: int,
    foreign_word: Callable[[random.Random], str],
    rng: random.Random,
) -> list[str]:
    """Return the runs between spaces of a row as wide as about `length` Latin letters."""
    count = length + 2 if language == "th" else 1 + round(0.5 * length)
    roll, sentences = rng.random(), lexicon.sentences(language)
    if language == "ko" and rng.random() < 0.02:  # Laughter or tears, as a caption of its own.
        text = rng.choice("ㅋㅋㅋㅎㅠㅜ") * rng.randint(2, 6)
    elif roll < 0.25 and sentences:
        text = rng.choice(sentences)
        text = text[rng.randrange(max(len(text) - count, 0) + 1) :]
    else:
        text = ""
        while len(text) < count:
            if rng.random() < 0.05:
                space = rng.choice(["", " "]) if language != "ko" else ""
                word = space + foreign_word(rng)[:7] + space
            elif roll > 0.8 and language != "th":
                word = "".join(rng.choices(inventory(language), k=rng.randint(1, 3)))
            else:
                word = lexicon.word(language, rng)
            if rng.random() < 0.17:
                mark = rng.choice(PUNCTUATION[language])
                word = mark[0] + word + mark[1] if mark in _PAIRS else word + mark
            text += word + " " * (rng.random() < _SPACED.get(language, 0))
    while count < len(text) and unicodedata.category(text[count]) in ("Mn", "Po", "Pe"):
        count += 1
    # Thai marks need a letter to sit on. A full-width mark has its own space.
    text = re.sub("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|(?<=[、。，！？：；）」]) ", "", text[:count])
    return text.split() or [lexicon.word(language, rng)]


@cache
def inventory(language: str) -> list[str]:
    """Return the language's characters, and a few too rare to be read, which become unknown."""
    if language == "ko":
        block = [chr(code) for code in range(0xAC00, 0xD7A4)]
    else:
        kana = [*range(0x3041, 0x3094), *range(0x30A1, 0x30F7)] * 4 * (language == "ja")
        block = [chr(code) for code in (*kana, *range(0x4E00, 0xA000))]
    known = set(CJK_CHARACTERS)
    used = [char for char in block if char.encode(_STANDARDS[language], "ignore")]
    rare = [char for char in used if char not in known]
    return [char for char in used if char in known] + rare[::40]
