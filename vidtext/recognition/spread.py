"""Reads letters that stand far apart, or one under another, by setting them side by side."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from PIL import Image

from vidtext.geometry import runs
from vidtext.inference.pixels import STRIP_HEIGHT, Floats, Mask, Pixels
from vidtext.recognition.curves import Curve, CurveReading
from vidtext.recognition.recognize import Recognizer, StripReading

_Span = tuple[int, int]

_INK_LEVELS = (0.7, 0.5)  # The first may miss a thin letter, and the second take texture for one.
_LEAST_INK = 8  # Pixels of a letter that are well above the level.
_WIDEST_GAP = 2.7  # In usual distances between letters. It allows for a space.


def read_spread(recognizer: Recognizer, pixels: Pixels, line: Curve) -> list[CurveReading]:
    """Read the letters along a straight line, which is level or runs down the picture."""
    strip = line.strip(pixels)
    ink, readings = recognizer([strip], 1.0)[0].ink, []
    cut, width = _stood_up if line.angle else _moved_up, ink.shape[1]
    for level in _INK_LEVELS:
        if len(letters := _letters(ink, level)) < 3:
            continue
        row = np.concatenate(cut(np.asarray(strip), ink > level, letters), axis=1)
        symbols = recognizer([Image.fromarray(row)])[0].symbols
        start, stop = letters[0][0], letters[-1][1]
        middle = line.points(*line.offsets(np.array((start + stop) / 2 / width), 0.5))
        written = replace(line, middle=complex(middle), length=line.length * (stop - start) / width)
        readings.append(CurveReading(written, StripReading(symbols, ink[:, start:stop])))
    return readings


def _letters(ink: Floats, level: float) -> list[_Span]:
    """Return the columns of each letter in the longest evenly spaced series."""
    found = [
        (start, stop)
        for start, stop in runs((ink > level).any(0), bridge=1)
        if (ink[:, start:stop] > level + 0.15).sum() >= _LEAST_INK
    ]
    if len(found) < 3:
        return []
    steps = np.diff(np.mean(found, 1))
    breaks = [0, *np.flatnonzero(steps > _WIDEST_GAP * np.median(steps)) + 1, len(found)]
    return max((found[first:last] for first, last in pairwise(breaks)), key=len)


def _moved_up(strip: Pixels, ink: Mask, letters: list[_Span]) -> list[Pixels]:
    scale, margin = strip.shape[1] / ink.shape[1], 0.07 * STRIP_HEIGHT
    columns = (np.arange((a - margin) * scale, (b + margin) * scale) for a, b in letters)
    return [strip.take(each.astype(int), axis=1, mode="clip") for each in columns]


def _stood_up(strip: Pixels, ink: Mask, letters: list[_Span]) -> list[Pixels]:
    scale = strip.shape[1] / ink.shape[1]
    reach = 0.7 * float(np.quantile(np.diff(letters), 0.9)) * scale
    between = [0, *((a[1] + b[0]) / 2 for a, b in pairwise(letters)), ink.shape[1]]
    pieces = []
    for (start, stop), room in zip(letters, pairwise(between), strict=True):
        inked = np.flatnonzero(ink[:, start:stop].any(1))
        rows = np.arange((inked[0] - 2) * scale, (inked[-1] + 3) * scale).astype(int)
        columns = ((start + stop) / 2 * scale + np.arange(-reach, reach)).clip(
            *np.multiply(room, scale)
        )
        cell = strip.take(rows, 0, mode="clip").take(columns.astype(int), 1, mode="clip")
        pieces.append(np.rot90(cell, -1))
    return pieces
