"""Vertical columns of upright characters, which a strip holds lying on their sides."""

import numpy as np
from PIL import Image

from vidtext.inference.pixels import Floats
from vidtext.recognition.ctc import Symbol


def as_row(crop: Image.Image, cells: list[Symbol], ink: Floats) -> Image.Image:
    """Cut out the character at each cell, stand it up, and set them all from left to right."""
    middles = np.array([cell.position for cell in cells]) * crop.width
    height = max(round(1.15 * float(np.median(np.diff(middles)))), 2)
    inked = np.flatnonzero((ink > 0.5).any(1))
    first, last = (inked[0] - 1, inked[-1] + 2) if inked.size else (0, len(ink))
    top, bottom = (round(edge * crop.height / len(ink)) for edge in (max(first, 0), last))
    band = np.asarray(crop)[min(top, crop.height - 1) : max(bottom, top + 1)]
    offsets = np.arange(height) - height // 2
    pieces = [
        np.rot90(band.take(round(middle) + offsets, axis=1, mode="clip"), -1) for middle in middles
    ]
    return Image.fromarray(np.concatenate(pieces, axis=1))


def placed(symbols: list[Symbol], cells: list[Symbol]) -> list[Symbol]:
    """Move the symbols read from `as_row` back to their places in the column."""
    in_row = (np.arange(len(cells)) + 0.5) / len(cells)
    in_column = [cell.position for cell in cells]
    return [
        symbol._replace(position=float(np.interp(symbol.position, in_row, in_column)))
        for symbol in symbols
        if symbol.text != " "  # Narrow letters leave gaps between the cells.
    ]
