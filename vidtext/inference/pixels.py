"""How pictures become network inputs. Training imports these too."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

CELL = 16  # Pixels per cell in the maps of the selector and the gate.
STRIP_HEIGHT = 32
STRIP_STRIDE = 4
STRIP_STRETCH = 1.2
CJK_TAPS = (-2, 0, 2)  # The columns, around a character's middle, from which it is named.


def strip_batch(strips: list[Pixels], multiple: int = STRIP_STRIDE) -> Floats:
    """Standardize RGB strips one by one, and pad them with zeros to one width."""
    width = -(-max(strip.shape[1] for strip in strips) // multiple) * multiple
    batch = np.zeros((len(strips), 3, STRIP_HEIGHT, width), np.float32)
    for slot, strip in zip(batch, strips, strict=True):
        values = strip.transpose(2, 0, 1).astype(np.float32, order="C")
        values -= values.mean((1, 2), keepdims=True)
        spread = np.sqrt(np.vdot(values, values) / values.size)
        np.multiply(values, 1 / (spread + 4), out=slot[:, :, : strip.shape[1]])
    return batch


def picture_batch(pictures: list[Pixels]) -> Floats:
    """Stack RGB pictures of one size, channels first, in about -2 to 2."""
    return centred([picture.transpose(2, 0, 1) for picture in pictures])


def centred(arrays: list[Pixels]) -> Floats:
    """Stack arrays of one shape, mapping 0 to 255 onto about -2 to 2."""
    stacked = np.empty((len(arrays), *arrays[0].shape), np.float32)
    for slot, array in zip(stacked, arrays, strict=True):
        slot[...] = array
    stacked -= 128
    stacked *= 1 / 64
    return stacked
