"""Reads strips, each one row of text, with vidtext's own network."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import batched
from typing import Protocol

import numpy as np
from PIL import Image

from vidtext.inference.networks import Models
from vidtext.inference.pixels import (
    STRIP_HEIGHT,
    STRIP_STRETCH,
    STRIP_STRIDE,
    Floats,
    Pixels,
    strip_batch,
)
from vidtext.recognition import columns
from vidtext.recognition.cjk import CjkNamer
from vidtext.recognition.ctc import Decoder, Symbol
from vidtext.recognition.rescoring import Rescorer
from vidtext.text.alphabet import ARABIC, STACKED, UNKNOWN

_WIDEST_STRIP = 8192
_WIDTH_STEP = 16
_COLUMNS_PER_BATCH = 2048


@dataclass(frozen=True)
class StripReading:
    symbols: list[Symbol]  # As they lie, left to right.
    ink: Floats  # The chance that each pixel of the stretched strip is part of a stroke.


class Recognizer(Protocol):
    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]: ...


def resized(crop: Image.Image, height: int, stretch: float) -> Pixels:
    width = min(max(round(crop.width * stretch * height / crop.height), 8), _WIDEST_STRIP)
    return np.asarray(crop.resize((width, height), Image.Resampling.BICUBIC))


def batches_by_width(strips: list[Pixels], step: int) -> Iterator[tuple[int, ...]]:
    """Group strips by padded width, so that a reading never depends on what it was batched with."""
    by_width = defaultdict(list)
    for index, strip in enumerate(strips):
        by_width[-(-strip.shape[1] // step) * step].append(index)
    for width, indices in by_width.items():
        yield from batched(indices, max(1, _COLUMNS_PER_BATCH // width), strict=False)


class OwnRecognizer:
    def __init__(self, models: Models, allowed: frozenset[str] | None = None) -> None:
        self._network, self._decode = models.recognizer, Decoder(models.alphabet, allowed, True)
        self._name, self._calibrate = CjkNamer(models, allowed), models.calibration
        self._rescore = Rescorer(models.ngrams)

    def __call__(
        self, crops: list[Image.Image], stretch: float = STRIP_STRETCH
    ) -> list[StripReading]:
        """Read RGB crops."""
        return [
            self._with_column_read(crop, reading)
            for crop, reading in zip(crops, self._read(crops, stretch), strict=True)
        ]

    def _read(self, crops: list[Image.Image], stretch: float) -> list[StripReading]:
        strips = [resized(crop, STRIP_HEIGHT, stretch) for crop in crops]
        readings = {}
        for batch in batches_by_width(strips, _WIDTH_STEP):
            outputs = self._network(strip_batch([strips[index] for index in batch], _WIDTH_STEP))
            for index, probabilities, ink, features in zip(batch, *outputs, strict=True):
                width = strips[index].shape[1]
                count = -(-width // STRIP_STRIDE)
                symbols = self._name(self._decode(probabilities[:count]), features, count)
                symbols = [*map(self._calibrated, _with_dots_as_dots(self._rescore(symbols)))]
                readings[index] = StripReading(symbols, ink[0, :, :width])
        return [readings[index] for index in range(len(crops))]

    def _calibrated(self, symbol: Symbol) -> Symbol:
        """Its alternatives are lowered with it, or they would outvote it."""
        text, position, probability, others, _ = symbol
        calibrated = self._calibrate(probability)
        if others and calibrated < probability:
            others = tuple((other, chance * calibrated / probability) for other, chance in others)
        return Symbol(text, position, calibrated, others)

    def _with_column_read(self, crop: Image.Image, reading: StripReading) -> StripReading:
        """Read a vertical column by setting its characters side by side."""
        if not any(symbol.text == STACKED for symbol in reading.symbols):
            return reading
        cells = [symbol for symbol in reading.symbols if symbol.text != " "]
        if len(cells) > 1 and sum(s.text in (STACKED, UNKNOWN) for s in cells) > len(cells) / 2:
            row = self._read([columns.as_row(crop, cells, reading.ink)], STRIP_STRETCH)[0]
            reading = replace(reading, symbols=columns.placed(row.symbols, cells))
        known = [s._replace(text=UNKNOWN) if s.text == STACKED else s for s in reading.symbols]
        return replace(reading, symbols=known)


def _with_dots_as_dots(symbols: list[Symbol]) -> list[Symbol]:
    """The Arabic zero is a dot. Mostly zeros, beside no Arabic letter, are a dotted line."""
    text = "".join(symbol.text for symbol in symbols)
    if "٠" not in text or any(char in ARABIC for char in text):
        return symbols
    dotted = {
        place
        for run in re.finditer("[٠-٩.:]+", text)
        if run[0].count("٠") > (0 if run[0][0] in "٠.:" else 3)
        for place in range(*run.span())
    }
    return [
        symbol._replace(text=".", alternatives=()) if place in dotted else symbol
        for place, symbol in enumerate(symbols)
    ]
