"""Measures a row's slant and the colour of its letters, from its pixels."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidtext.geometry import Rect
from vidtext.inference.pixels import Floats, Mask
from vidtext.media.frame import Frame
from vidtext.recognition.read import rectify

MARGIN = 0.15  # In row heights: how much background to leave above and below the row.

_HEIGHT, _WIDEST = 40, 480  # Some twenty letters tell as much as a whole row.
_SHEARS = np.arange(-7, 8) * 0.05  # Tangents of the slant. Italics have 0.12 to 0.3.
_FREQUENCIES = 2 * np.pi * np.arange(160) / 512  # Along a row; the higher ones are noise.
# Shifting a row of pixels by a fraction is exact as a turn of its spectrum's phases.
_SHIFTS = np.exp(-1j * _SHEARS[:, None, None] * np.arange(_HEIGHT)[:, None] * _FREQUENCIES)
_LEAST_LEAN = 1.3
_STROKE = 5  # Pixels from the middle of a stroke to beyond its edge.
_SAME_INK = 0.5  # Of the distance between the light and the dark strokes' colours.
_LEAST_VIVID = 130  # Between the highest and the lowest channel.
_MOST_HOLES = 0.4  # The holes in letters have at most this share of the letters' own edges.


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
    # Those of 7 and 2 lean further than any italic.
    return bool(
        0.07 < _SHEARS[best] < _SHEARS[-1] and scores[best] > _LEAST_LEAN * scores[::-1][best]
    )


def _fill_colour(pixels: Floats, brightness: Floats) -> list[float]:
    """Of the light and the dark strokes, one is the letters.

    The other is their outline, or the background that shows between them.
    """
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1))
    # On a pale scene, the gaps between coloured letters are lighter than the letters.
    measures = brightness, np.ptp(planes, axis=0), -brightness
    colours = np.stack([_stroke_colour(pixels, values) for values in measures])
    reaches = _SAME_INK * np.abs(colours - colours[[2, 2, 0]]).sum(1)
    distances = np.abs(planes - colours[:, :, None, None]).sum(1)
    islands = _enclosed(distances < reaches[:, None, None])
    edges = np.diff(islands, axis=1).sum((1, 2)) + np.diff(islands, axis=2).sum((1, 2))
    light, dark = int(np.ptp(colours[1]) > _LEAST_VIVID and edges[1] > edges[0]), 2
    if edges[light] < _MOST_HOLES * edges[dark]:
        return colours[dark].tolist()
    # Where both stand apart from the scene, one is an outline, and lies outermost.
    side = islands[light].astype(np.int8) - islands[dark]
    columns = np.flatnonzero(islands[light].any(0) & islands[dark].any(0))
    outermost = [view[(view != 0).argmax(0)[columns], columns] for view in (side, side[::-1])]
    is_outlined_in_light = np.sum(outermost) > len(columns)  # At over three ends in four.
    has_dark_letters = is_outlined_in_light and edges[dark] > _MOST_HOLES * edges[light]
    return colours[dark if has_dark_letters else light].tolist()


def _stroke_colour(pixels: Floats, values: Floats) -> Floats:
    """Return the colour at which `values` rise most above both their sides."""
    inner = slice(round(0.2 * _HEIGHT), round(0.8 * _HEIGHT))
    left = right = values = values[inner]
    padded = np.pad(values, ((0, 0), (_STROKE, _STROKE)), "edge")
    for step in range(1, _STROKE + 1):
        left = np.minimum(left, padded[:, _STROKE - step : -_STROKE - step])
        right = np.minimum(right, padded[:, _STROKE + step :][:, : values.shape[1]])
    ridge = (values - np.maximum(left, right)).ravel()
    count = max(1, ridge.size // 30)
    strongest = np.argpartition(ridge, -count)[-count:]
    return np.asarray(np.median(pixels[inner].reshape(-1, 3)[strongest], axis=0))


def _enclosed(masks: Mask) -> Mask:
    """Keep the parts of each mask that a flood from above and below does not reach."""
    flooded = np.zeros_like(masks)
    flooded[:, [0, -1]] = True
    reached = 0
    for _ in range(_HEIGHT):
        flooded &= masks
        if reached == (reached := int(np.count_nonzero(flooded))):
            break
        flooded[:, 1:] |= flooded[:, :-1]
        flooded[:, :-1] |= flooded[:, 1:]
        flooded &= masks
        flooded[:, :, 1:] |= flooded[:, :, :-1]
        flooded[:, :, :-1] |= flooded[:, :, 1:]
    return masks & ~flooded


def _pure(colour: list[float]) -> list[float]:
    """Video keeps colour at half size, so thin yellow comes out pale, and thin white grey."""
    if max(colour) < 50:
        return [0, 0, 0]
    full = [value > max(max(colour) - 40, 170) for value in colour]
    if any(full) and all(on or value < 115 for on, value in zip(full, colour, strict=True)):
        return [255 * on for on in full] if max(colour) > 200 else colour
    return colour
