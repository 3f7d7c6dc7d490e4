"""Measures a row's slant and the colour of its letters, from its pixels."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidtext.geometry import Rect
from vidtext.inference.pixels import Floats
from vidtext.media.frame import Frame
from vidtext.recognition.read import rectify

MARGIN = 0.15  # In row heights: how much background to leave above and below the row.

_HEIGHT, _WIDEST = 40, 480  # Some twenty letters tell as much as a whole row.
_SHEARS = np.arange(-7, 8) * 0.05  # Tangents of the slant. Italics have 0.12 to 0.35.
_FREQUENCIES = 2 * np.pi * np.arange(160) / 512  # Along a row; the higher ones are noise.
# Shifting a row of pixels by a fraction is exact as a turn of its spectrum's phases.
_SHIFTS = np.exp(-1j * _SHEARS[:, None, None] * np.arange(_HEIGHT)[:, None] * _FREQUENCIES)
_LEAST_LEAN = 1.3
_STROKE = 5  # Pixels from the middle of a stroke to beyond its edge.


@dataclass(frozen=True)
class Style:
    italic: bool
    colour: str  # As "#rrggbb".


def style_of(frame: Frame, row: Rect) -> Style:
    return measure_style(rectify(frame.colour, row.grown(MARGIN * row.height, MARGIN * row.height)))


def measure_style(row: Image.Image) -> Style:
    """`row` is an RGB picture of one row, turned level, with `MARGIN` around it."""
    scale = _HEIGHT / row.height
    width = min(row.width, _WIDEST / scale)
    middle = (row.width - width) / 2, 0, (row.width + width) / 2, row.height
    size = max(round(width * scale), 2 * _STROKE + 1), _HEIGHT
    pixels = np.asarray(row.resize(size, Image.Resampling.BICUBIC, middle), np.float32)
    # Red and blue letters are dark in luma, but not in their own channel.
    red, green, blue = pixels.transpose(2, 0, 1)
    brightness = (red + 2 * green + blue) / 8 + np.maximum(np.maximum(red, green), blue) / 2
    colour = "".join(f"{round(value):02x}" for value in _pure(_fill_colour(pixels, brightness)))
    return Style(_is_italic(brightness), f"#{colour}")


def _is_italic(brightness: Floats) -> bool:
    """The edges of stems line up best along the type's own slant."""
    spectra = np.fft.rfft(brightness[:, 2:] - brightness[:, :-2], 512)[:, : len(_FREQUENCIES)]
    scores = np.square(np.abs(np.einsum("rf,srf->sf", spectra, _SHIFTS))).sum(1)
    best = int(scores.argmax())
    # The diagonals of A, V and W line up too, but as well to the left as to the right.
    return bool(_SHEARS[best] > 0.07 and scores[best] > _LEAST_LEAN * scores[::-1][best])


def _fill_colour(pixels: Floats, brightness: Floats) -> list[float]:
    """Of the lightest and the darkest strokes, the letters are those that the other surrounds.

    The other is their outline, or the background that shows between them.
    """
    inner = slice(round(0.2 * _HEIGHT), round(0.8 * _HEIGHT))
    colours = []
    for values in (brightness[inner], -brightness[inner]):
        padded = np.pad(values, ((0, 0), (_STROKE, _STROKE)), "edge")
        left = right = values
        for step in range(1, _STROKE + 1):
            left = np.minimum(left, padded[:, _STROKE - step : -_STROKE - step])
            right = np.minimum(right, padded[:, _STROKE + step :][:, : values.shape[1]])
        ridge = (values - np.maximum(left, right)).ravel()
        count = max(1, ridge.size // 30)
        strongest = np.argpartition(ridge, -count)[-count:]
        colours.append(np.median(pixels[inner].reshape(-1, 3)[strongest], axis=0))
    to_light, to_dark = (np.abs(pixels - colour) @ np.ones(3, np.float32) for colour in colours)
    reach = 0.25 * np.abs(colours[0] - colours[1]).sum()
    side = (to_light < reach).astype(np.int8) - (to_dark < reach)
    has_both = (side > 0).any(0) & (side < 0).any(0)
    columns = np.arange(side.shape[1])
    outermost = sum(
        int(view[(view != 0).argmax(0), columns][has_both].sum()) for view in (side, side[::-1])
    )
    # Light letters with a dark outline look the same on a light scene as dark letters on a page.
    margin = [0, 1, -2, -1]
    on_light_scene = (side[margin] > 0).mean() > 0.3 and brightness[margin].std() > 15
    return colours[outermost > 0 and not on_light_scene].tolist()


def _pure(colour: list[float]) -> list[float]:
    """Video keeps colour at half size, so thin yellow comes out pale, and thin white grey."""
    if max(colour) < 50:
        return [0, 0, 0]
    full = [value > max(max(colour) - 40, 170) for value in colour]
    if any(full) and all(on or value < 115 for on, value in zip(full, colour, strict=True)):
        return [255 * on for on in full] if max(colour) > 200 else colour
    return colour
