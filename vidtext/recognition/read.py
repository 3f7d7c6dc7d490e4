"""Reads rows of a frame: rectifies each, recognizes it, and tries again where it is in doubt."""

import itertools
import math
import re
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from PIL import Image

from vidtext.geometry import Rect, Size, shared
from vidtext.inference.pixels import STRIP_HEIGHT, STRIP_STRETCH, Floats, Pixels
from vidtext.media.frame import Frame
from vidtext.recognition.ctc import Symbol
from vidtext.recognition.marks import BULLETS, bullet_before, with_signs
from vidtext.recognition.recognize import Recognizer, StripReading
from vidtext.text.alphabet import UNKNOWN
from vidtext.text.scripts import mixes_scripts

SURE = 0.9
_MARGIN_ALONG, _MARGIN_ACROSS = 0.6, 0.15  # In row heights.
_SMALL = 22  # Pixels. A lower row is enlarged to be read, so more margin costs it no detail.
_SECOND_STRETCH = 1.35  # Narrow letters and marks compete for columns, so a retry gives more.
_STEEP = math.radians(60)
_EMPTY_GAP = 40  # Strip pixels without ink that part two words, even of spaced-out letters.
_GLYPH_REACH = 22  # Strip pixels from where a symbol is emitted to where its ink may end.
_CODE_SIGN = re.compile(r"""[][_=+*/<>(){}:;"-]""")


@dataclass(frozen=True)
class ReadWord:
    symbols: str
    rect: Rect
    confidence: float  # Of its weakest symbol.
    legibility: float  # The mean over its symbols; an unknown one counts as zero.
    clarity: float  # The same mean, with unknown symbols counted for what they are.
    characters: tuple[Symbol, ...] = ()  # Their positions are shares of `rect`'s length.


@dataclass(frozen=True)
class Reading:
    words: list[ReadWord]  # As they lie, left to right.
    strip: Rect
    ink: Floats
    asked: Rect

    @cached_property
    def rect(self) -> Rect:
        return (
            Rect.around((w.rect for w in self.words), self.strip.angle)
            if self.words
            else self.asked
        )

    @cached_property
    def legibility(self) -> float:
        return legibility(self.words)

    @property
    def confidence(self) -> float:
        return min((word.confidence for word in self.words), default=0)

    @property
    def symbols(self) -> str:
        return " ".join(word.symbols for word in self.words)


def legibility(words: list[ReadWord]) -> float:
    return sum(w.legibility * len(w.symbols) for w in words) / max(
        sum(len(w.symbols) for w in words), 1
    )


def clarity(words: list[ReadWord]) -> float:
    return fmean([word.clarity for word in words], [len(word.symbols) for word in words])


class RowReader:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self.crops_read = 0

    def read(
        self, frame: Frame, rects: list[Rect], stretch: float = STRIP_STRETCH
    ) -> list[Reading]:
        """Read each rectangle once."""
        strips = [_with_margins(rect, frame.size) for rect in rects]
        self.crops_read += len(strips)
        results = self._recognizer([rectify(frame.colour, strip) for strip in strips], stretch)
        return [
            Reading(_placed_words(result, strip), strip, result.ink, rect)
            for result, strip, rect in zip(results, strips, rects, strict=True)
        ]

    def improve(self, frame: Frame, reading: Reading) -> Reading:
        """Follow a row past its box, turn it the right way up, and get a second opinion."""
        reading = self._with_signs(frame, reading)
        for _ in range(4):
            if not (longer := _continuation(reading, frame.size)):
                break
            again = self.read(frame, [longer])[0]
            if again.legibility < reading.legibility - 0.1:
                break
            reading = again
        reading = self._with_bullet(frame, reading)
        if (
            reading.confidence >= SURE
            and reading.legibility > 0.5
            and abs(reading.asked.angle) < _STEEP
        ):
            return reading
        attempts = [_refitted(reading)] if reading.words else []
        if abs(reading.asked.angle) >= _STEEP or UNKNOWN * 3 in reading.symbols:
            attempts.append(
                reading.asked._replace(
                    angle=reading.asked.angle - math.copysign(math.pi, reading.asked.angle),
                )
            )
        if reading.asked.angle and reading.asked.length < 2.5 * reading.asked.height:
            attempts.append(Rect.around([reading.asked], 0))
        best = _best_of([reading, *self.read(frame, attempts, _SECOND_STRETCH)])
        is_steep = abs(reading.asked.angle) >= _STEEP
        if is_steep and best.confidence < 0.6:  # A column's box is often too narrow.
            wider = self.read(frame, [best.asked.grown(0, 0.2 * best.asked.height)])
            best = _best_of([best, *wider])
        # An unsupported script stays unread, unless another look is plainly legible.
        plain = 0.65 if is_steep else SURE  # Either end may be the top.
        return reading if UNKNOWN in reading.symbols and best.legibility < plain else best

    def _with_signs(self, frame: Frame, reading: Reading) -> Reading:
        if not (reading.words and (whole := with_signs(reading.rect, frame.grey))):
            return reading
        again = self.read(frame, [whole])[0]
        before, now = (len(_CODE_SIGN.findall(r.symbols)) for r in (reading, again))
        # An icon would read as a doubtful letter.
        is_longer = len(again.symbols) > len(reading.symbols) and again.confidence > 0.8
        return again if is_longer or (now > before and again.legibility > SURE) else reading

    def _with_bullet(self, frame: Frame, reading: Reading) -> Reading:
        if not (reading.words and (mark := bullet_before(reading.rect, frame.grey))):
            return reading
        again = self.read(frame, [Rect.around([reading.asked, mark], 0)])[0]
        first, _, rest = again.symbols.partition(" ")
        return again if first in BULLETS and rest == reading.symbols else reading


def _best_of(readings: list[Reading]) -> Reading:
    longest = max(len(r.symbols) for r in readings)

    def merit(reading: Reading) -> float:
        is_mixed = mixes_scripts(reading.symbols)
        is_whole = len(reading.symbols) >= 0.7 * longest
        return is_whole * (reading.legibility + 0.1 * (reading.confidence - is_mixed))

    return max(readings, key=merit)


def _with_margins(rect: Rect, size: Size) -> Rect:
    strip = rect.grown(_MARGIN_ALONG * rect.height, _MARGIN_ACROSS * rect.height + 0.5)
    if rect.angle:
        return strip
    left, top, right, bottom = strip.bounds()
    bottom += 0.1 * rect.height * (rect.height < _SMALL)  # A screen's underscores hang low.
    left, top = min(max(round(left), 0), size[0] - 1), min(max(round(top), 0), size[1] - 1)
    right, bottom = (
        max(min(round(right), size[0]), left + 1),
        max(min(round(bottom), size[1]), top + 1),
    )
    return Rect.spanning((left, right), (top, bottom), 0.0)


def part_under(pixels: Pixels, rect: Rect) -> tuple[Pixels, int, int]:
    """Return the pixels within a rectangle's bounds, at least one, and their left and top."""
    x0, y0, x1, y1 = rect.bounds()
    left, top = (
        min(max(math.floor(x0), 0), pixels.shape[1] - 1),
        min(max(math.floor(y0), 0), pixels.shape[0] - 1),
    )
    return pixels[top : max(math.ceil(y1), top + 1), left : max(math.ceil(x1), left + 1)], left, top


def rectify(pixels: Pixels, strip: Rect) -> Image.Image:
    """Cut a rectangle out at full size, turned level."""
    part, left, top = part_under(pixels, strip)
    image = Image.fromarray(np.ascontiguousarray(part))
    if not strip.angle:
        return image
    width, height = max(round(strip.length), 1), max(round(strip.height), 1)
    cos, sin = math.cos(strip.angle), math.sin(strip.angle)
    x, y = strip.point(-width / 2, -height / 2)
    matrix = cos, -sin, x - left, sin, cos, y - top
    outside = (int(part.mean()),) * len(image.getbands())
    return image.transform(
        (width, height), Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor=outside
    )


def _split_into_words(result: StripReading) -> list[list[Symbol]]:
    """A gap much wider than any space may be read as nothing, so the ink is asked too."""
    inked, width = np.asarray((result.ink > 0.5).any(0)), result.ink.shape[1]
    groups: list[list[Symbol]] = [[]]
    for symbol in result.symbols:
        if symbol.text.isspace():
            groups.append([])
            continue
        if groups[-1]:
            start, stop = (int(s.position * width) for s in (groups[-1][-1], symbol))
            if stop - start > _EMPTY_GAP and (~inked[start:stop]).sum() > _EMPTY_GAP:
                groups.append([])
        groups[-1].append(symbol)
    return [group for group in groups if group]


def _placed_words(result: StripReading, strip: Rect) -> list[ReadWord]:
    """Split at spaces, and fit each word's box to the ink around its symbols."""
    groups = _split_into_words(result)
    inked, width = result.ink > 0.5, result.ink.shape[1]
    profile = np.convolve(result.ink.sum(0), np.ones(3), "same")
    reaches = [
        [
            max(int(g[0].position * width) - _GLYPH_REACH, 0),
            int(g[-1].position * width) + _GLYPH_REACH,
        ]
        for g in groups
    ]
    for before, after in itertools.pairwise(reaches):
        start = before[1] - _GLYPH_REACH
        between = profile[start : max(int(after[0] + _GLYPH_REACH * (after[0] > 0)), start + 1)]
        empty = np.flatnonzero(between <= between.min() + 0.5)
        cut = start + int(empty[len(empty) // 2])
        before[1], after[0] = min(before[1] + 10, cut), max(after[0] - 10, cut)
    words: list[ReadWord] = []
    for group, (start, stop) in zip(groups, reaches, strict=True):
        stop = max(min(stop, width), start + 1)
        columns, rows = (np.flatnonzero(inked[:, start:stop].any(axis)) for axis in (0, 1))
        left, right = (
            (start + columns[0], start + columns[-1] + 1) if columns.size else (start, stop)
        )
        top, bottom = (rows[0], rows[-1] + 1) if rows.size else (4, STRIP_HEIGHT - 4)
        along, across = strip.length / width, strip.height / STRIP_HEIGHT
        centre = strip.point(
            float(left + right - width) / 2 * along, float(top + bottom - STRIP_HEIGHT) / 2 * across
        )
        rect = Rect(*centre, float(right - left) * along, float(bottom - top) * across, strip.angle)
        chances = [symbol.probability * (symbol.text != UNKNOWN) for symbol in group]
        clarity = fmean(symbol.probability for symbol in group)
        placed = tuple(
            s._replace(position=float((s.position * width - left) / (right - left))) for s in group
        )
        text = "".join(s.text for s in group)
        word = ReadWord(text, rect, min(chances), fmean(chances), clarity, placed)
        words.append(
            _joined(words.pop(), word) if words and _is_one_address(words[-1], word) else word
        )
    return words


def _is_one_address(first: ReadWord, second: ReadWord) -> bool:
    """An @ or a slash has room around it, which passes for a space but is narrower."""
    gap = -shared(first.rect.spans(first.rect.angle)[0], second.rect.spans(first.rect.angle)[0])
    at_sign = first.symbols[-1] in "@/" or second.symbols[0] in "@/"
    return at_sign and gap < 0.22 * max(first.rect.height, second.rect.height)


def _joined(first: ReadWord, second: ReadWord) -> ReadWord:
    rect = Rect.around([first.rect, second.rect], first.rect.angle)
    confidence = min(first.confidence, second.confidence)
    both = [first, second]
    start = rect.spans(rect.angle)[0][0]
    placed = tuple(
        s._replace(
            position=(w.rect.spans(rect.angle)[0][0] + s.position * w.rect.length - start)
            / rect.length,
        )
        for w in both
        for s in w.characters
    )
    return ReadWord(
        first.symbols + second.symbols, rect, confidence, legibility(both), clarity(both), placed
    )


def _continuation(reading: Reading, size: Size) -> Rect | None:
    """Return a longer rectangle if the text runs up to an end of the strip."""
    if not reading.words or reading.legibility < 0.5:
        return None
    angle, height = reading.strip.angle, reading.asked.height
    (start, stop), _ = reading.strip.spans(angle)
    (first, last), _ = reading.rect.spans(angle)
    room = (start > 1, stop < size[0] - 1) if not angle else (True, True)
    before, after = (
        room[0] and first - start < 0.15 * height,
        room[1] and stop - last < 0.15 * height,
    )
    if not (before or after):
        return None
    return Rect.spanning(
        (first - 1.5 * height * before, last + 1.5 * height * after),
        reading.asked.spans(angle)[1],
        angle,
    )


def _refitted(reading: Reading) -> Rect:
    """Fit a rectangle to the ink, correcting the slope of turned text."""
    rect, ink = reading.rect, reading.ink
    rows, columns = np.nonzero(ink > 0.5)
    if (
        not reading.strip.angle
        or rect.length < 3 * rect.height
        or columns.size < 50
        or np.ptp(columns) < 30
    ):
        return rect if rect.height > 0.5 * reading.asked.height else reading.asked
    along, across = (
        columns * reading.strip.length / ink.shape[1],
        rows * reading.strip.height / STRIP_HEIGHT,
    )
    slope = float(np.polyfit(along, across, 1)[0])
    return rect._replace(
        angle=rect.angle + math.atan(slope),
        height=max(float(np.ptp(across - slope * along)), 2.0),
    )
