"""Tries other ways to read doubtful rows: arched, spread out, stacked, mirrored or overlaid.

That is too slow for every transcript, but it is how spammers write.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from vidtext.detection.find import FoundWord
from vidtext.geometry import Rect
from vidtext.inference.pixels import Pixels
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.curves import MARGIN_ACROSS, Curve, CurveReading, read_along
from vidtext.recognition.read import SURE, Reading
from vidtext.recognition.recognize import Recognizer, StripReading
from vidtext.recognition.spread import read_spread

_LEAST_SCORE, _LEAST_FOR_ONE_LETTER = 0.4, 0.7  # The detector's.
_SURE_ALONE = 0.96
_STEEP = math.radians(60)
_WIDEST_SPACING = 5.0  # In letters' heights.
SPACED = 1.2  # The same, from one letter to the next.
_REACH = 25  # The same: how far past those that were found more letters are looked for.
_ONE_LETTER = 0.8  # In merit.
_MOST_WORDS = 200
_MOST_ROUNDS, _PATIENCE = 6, 2


Look = Callable[[Recognizer, Pixels], list[CurveReading]]


def doubtful(readings: list[Reading]) -> Iterator[CurveReading]:
    """Yield the first readings that a transcript may leave out."""
    for reading in readings:
        if reading.words and not _is_plain(reading):
            strip, space = reading.strip, Symbol(" ", 0, 1)
            height = strip.height / (1 + 2 * MARGIN_ACROSS)
            symbols = [symbol for word in reading.words for symbol in (*word.characters, space)]
            curve = Curve(strip.centre, strip.angle, strip.length, height)
            yield CurveReading(curve, StripReading(symbols, reading.ink))


def looks(words: list[FoundWord], readings: list[Reading]) -> Iterator[Look]:
    """Yield a way to read each place that may have been misread, likeliest first."""
    plain = [reading.strip for reading in readings if _is_plain(reading)]
    doubted = [
        word
        for word in sorted(words, key=lambda word: -word.score)[:_MOST_WORDS]
        if any(word.rect.share_inside(reading.strip) > 0.5 for reading in readings)
        and not any(_is_part(word.rect, strip) for strip in plain)
    ]
    lines = [*_lines_of_letters(doubted, 0.0), *_lines_of_letters(doubted, math.pi / 2)]
    for rect in [*lines, *(reading.rect for reading in readings if _is_spaced(reading))]:
        line = Curve.along(rect.grown(_REACH * rect.height, 0.1 * rect.height))
        yield partial(read_spread, line=line)
    rects = [word.rect for word in doubted if word.score > _LEAST_SCORE]
    rows = [r.asked for r in readings if sum(_is_part(rect, r.strip) for rect in rects) > 1]
    for rect in rows + rects:
        if rect.length > 1.2 * rect.height:
            yield partial(_follow, curves=_views(rect))


def _is_plain(reading: Reading) -> bool:
    is_level = abs(reading.strip.angle) < 0.1
    is_long = any(len(word.symbols) > 1 for word in reading.words)
    # The middle of an arched word reads fairly well without its ends.
    is_sure = len(reading.words) > 1 or reading.confidence > _SURE_ALONE
    return is_level and is_long and is_sure and reading.legibility > SURE


def _is_spaced(reading: Reading) -> bool:
    """A letter at either end of such a row is easily missed."""
    count, rect = len(reading.symbols.replace(" ", "")), reading.rect
    return _is_plain(reading) and count > 2 and rect.length > SPACED * count * rect.height


def _is_part(word: Rect, strip: Rect) -> bool:
    return word.share_inside(strip) > 0.5 and word.height > 0.45 * strip.height


def _lines_of_letters(words: list[FoundWord], angle: float) -> Iterator[Rect]:
    """Yield the rectangles around lone letters, or the pieces of a column, that stand in line."""
    left = sorted(
        (w for w in words if _is_letter(w.rect) or abs(math.sin(w.rect.angle - angle)) < 0.3),
        key=lambda word: word.rect.spans(angle)[0],
    )
    while left:
        line = [left.pop(0)]
        for word in list(left):
            if _continues(line[-1].rect, word.rect, angle):
                line.append(word)
                left.remove(word)
        letters = sum(_is_letter(word.rect) for word in line)
        least = _LEAST_FOR_ONE_LETTER if letters == len(line) == 1 else _LEAST_SCORE
        if (letters or angle) and max(word.score for word in line) > least:
            yield Rect.around((word.rect for word in line), angle)


def _is_letter(rect: Rect) -> bool:
    return rect.length < 1.5 * rect.height


def _continues(last: Rect, rect: Rect, angle: float) -> bool:
    (_, end), (top, bottom) = last.spans(angle)
    (start, _), (other_top, other_bottom) = rect.spans(angle)
    low, high = sorted((bottom - top, other_bottom - other_top))
    in_line = abs(top + bottom - other_top - other_bottom) < high
    return in_line and high < 2.5 * low and start - end < _WIDEST_SPACING * high


def _views(rect: Rect) -> list[Curve]:
    if rect.angle < -_STEEP:
        rect = rect._replace(angle=rect.angle + math.pi)  # A column reads downwards.
    plain = Curve.along(rect)
    # A box around an arched word is higher than its letters.
    bent = [
        replace(
            plain,
            middle=complex(*rect.point(0, -0.12 * way * rect.height)),
            length=plain.length + rect.height,
            height=0.75 * rect.height,
            curvature=way / (2 * rect.height),
        )
        for way in (1, -1)
    ]
    return [
        plain,
        *bent,
        replace(plain, mirrored=True),
        replace(plain, angle=rect.angle + math.pi),
        replace(plain, stretch=2.2),
    ]


def _follow(recognizer: Recognizer, pixels: Pixels, curves: list[Curve]) -> list[CurveReading]:
    """Read along each curve, then follow the best ones' letters for as long as that helps."""
    readings = [read_along(recognizer, pixels, curve) for curve in curves]
    for reading in sorted(readings, key=lambda reading: -reading.merit)[:2]:
        best, failures = reading.merit, 0
        for _ in range(_MOST_ROUNDS):
            if reading.merit < 0 or failures == _PATIENCE or not (curve := reading.refitted()):
                break
            readings.append(reading := read_along(recognizer, pixels, curve))
            failures += reading.merit < best + 0.1
            best = max(best, reading.merit)
    return readings


def without_fragments(readings: list[CurveReading]) -> list[CurveReading]:
    """Keep the best reading of each place, and those near it: it may have a letter too many."""
    kept: list[CurveReading] = []
    for reading in sorted(readings, key=lambda reading: -reading.merit)[:_MOST_WORDS]:
        rivals = (other for other in kept if other.merit > reading.merit + _ONE_LETTER)
        if not any(_covers(other.curve, reading.curve) for other in rivals):
            kept.append(reading)
    return kept


def _covers(curve: Curve, other: Curve) -> bool:
    return curve.height < 1.8 * other.height and other.bounds().share_inside(curve.bounds()) > 0.4
