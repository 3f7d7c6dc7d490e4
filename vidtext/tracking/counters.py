"""Recognizes a running clock or counter, so that it becomes one line and not hundreds."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from rapidfuzz.distance import Indel

from vidtext.tracking.differences import STRAY_MARKS
from vidtext.tracking.parameters import BRIEF, LONGEST_TICK, SHORTEST_CUE
from vidtext.tracking.votes import Text

_MOST_VALUES, _MOST_NEW_DIGITS = 10, 2
_NUMBER = re.compile(r"\d[\d,.:]*")
_SCORE = re.compile(r"(?<![\d:/.-])\d{1,3} ?- ?\d{1,3}(?![\d:/.-])")
_SCORE_OR_NUMBER = re.compile(f"({_SCORE.pattern})|{_NUMBER.pattern}")
_CLOCK, _WITH_SECONDS = re.compile(r"\d:\d\d"), re.compile(r"\d:\d\d:\d\d")
_AMOUNT = re.compile(r"[$€£¥₹]|\d,\d{3}\b")


class Value(NamedTuple):
    symbols: str
    start: float
    end: float


def _skeleton(symbols: str) -> str:
    """What stays the same from value to value, even if a colon is missed. A score does."""
    masked = _SCORE_OR_NUMBER.sub(lambda number: number[1] or "0", symbols.strip(STRAY_MARKS))
    return masked.replace(" ", "")


def may_count(word: str) -> bool:
    return bool(_NUMBER.search(word)) and not _SCORE.fullmatch(word)


def _number(symbols: str) -> int:
    return int(re.sub(r"\D", "", symbols)[-18:] or 0)


def _step(before: str, after: str) -> int:
    """Return how far a value has moved. Beside a clock, each number counts by itself."""
    parts = _NUMBER.findall if _CLOCK.search(after) else lambda symbols: [symbols]
    pairs = zip(parts(before), parts(after), strict=False)
    return max((_number(new) - _number(old) for old, new in pairs), key=abs, default=0)


def run_before(symbols: str, last: Value, earlier: tuple[Value, ...]) -> tuple[Value, ...]:
    """Return the values that lead up to `symbols`, if it may be the next after `last`."""
    step = abs(_step(last.symbols, symbols))
    small = step < 1000 or (bool(_CLOCK.search(symbols)) and step < 10**8)
    # A total races upwards in large steps. Other long numbers may be phones or codes.
    is_racing = any(value.end - value.start < SHORTEST_CUE for value in (*earlier[-1:], last))
    small = small or (is_racing and bool(_AMOUNT.search(symbols)))
    follows = last.end - last.start <= LONGEST_TICK and _skeleton(last.symbols) == _skeleton(
        symbols
    )
    return (*earlier, last)[-_MOST_VALUES:] if follows and step and small else ()


def is_counter(earlier: tuple[Value, ...], symbols: str) -> bool:
    """Numbered cues also count upwards, so words beside a slow number rule it out."""
    steps = [_step(*pair) for pair in pairwise([*(value.symbols for value in earlier), symbols])]
    if len(steps) < 3 or min(steps) < 0 < max(steps):
        return False
    if median(value.end - value.start for value in earlier) < BRIEF:
        return len(steps) >= 5
    if _CLOCK.search(symbols):
        is_time_lapse = len(set(steps)) == 1 and bool(_WITH_SECONDS.search(symbols))
        return is_time_lapse or median(map(abs, steps)) == 1
    return len(earlier) == _MOST_VALUES and not any(map(str.isalpha, symbols))


def may_be_counter(earlier: tuple[Value, ...], symbols: str) -> bool:
    """Whether to put off announcing a value. A short countdown must not be kept waiting."""
    return len(earlier) >= 3 or bool(earlier and _CLOCK.search(symbols))


def still_counts(last: str, text: Text) -> bool:
    """Only the digits may change. A doubtful reading is let off a slip."""
    before, now = (sum(map(str.isdigit, symbols)) for symbols in (last, text.symbols))
    if now > before + _MOST_NEW_DIGITS:
        return False  # A telephone number, say, which must get a line of its own.
    alike = Indel.normalized_similarity(_skeleton(last), _skeleton(text.symbols))
    return alike == 1 or (alike > 0.85 and text.confidence < 0.5)
