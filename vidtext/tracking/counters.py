"""Recognizes a running clock or counter, so that it becomes one line and not hundreds."""

import itertools
import re
from statistics import median

from vidtext.recognition.read import Reading
from vidtext.tracking.sameness import STRAY_MARKS, likeness
from vidtext.tracking.track import Track

LONGEST_TICK = 1.25  # Seconds.
MOST_VALUES = 10
_CLOCK = re.compile(r"\d:\d\d")


def _skeleton(symbols: str) -> str:
    """What stays the same from value to value, even if a colon is missed."""
    return re.sub(r"\d[\d,.:]*", "0", symbols.strip(STRAY_MARKS)).replace(" ", "")


def _value(symbols: str) -> int:
    return int(re.sub(r"\D", "", symbols)[-18:] or 0)


def is_next_value(before: Track, after: Track) -> bool:
    if before.end - before.start > LONGEST_TICK or not re.search(r"\d", before.symbols):
        return False
    step = abs(_value(after.symbols) - _value(before.symbols))
    small = step < 1000 or (bool(_CLOCK.search(after.symbols)) and step < 10**8)
    return _skeleton(before.symbols) == _skeleton(after.symbols) and step > 0 and small


def is_counter(values: list[Track]) -> bool:
    """Numbered cues also count upwards, so words beside a slow number rule it out."""
    numbers = [_value(track.symbols) for track in values]
    if len(values) < 4 or numbers not in (sorted(numbers), sorted(numbers, reverse=True)):
        return False
    symbols = values[-1].symbols
    if median(track.end - track.start for track in values[:-1]) < 0.3:
        return len(values) >= 6
    if _CLOCK.search(symbols):
        return median(abs(b - a) for a, b in itertools.pairwise(numbers)) == 1
    return len(values) > MOST_VALUES and not any(map(str.isalpha, symbols))


def looks_like_counter(track: Track) -> bool:
    """Whether to put off announcing a value. A short countdown must not be kept waiting."""
    return len(track.earlier_values) >= 3 or bool(
        track.earlier_values and _CLOCK.search(track.symbols)
    )


def still_counts(track: Track, reading: Reading) -> bool:
    """Only the digits may change. A doubtful reading is let off a slip."""
    alike = likeness(_skeleton(track.counts_to or ""), _skeleton(reading.symbols))
    return bool(re.search(r"\d", reading.symbols)) and (
        alike == 1 or (alike > 0.85 and reading.confidence < 0.5)
    )
