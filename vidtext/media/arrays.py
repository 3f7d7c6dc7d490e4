"""Frames that the caller decoded: (seconds, RGB array) pairs."""

import math
from collections.abc import Iterable
from typing import Any

import av
import numpy as np

from vidtext.errors import InputError
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame, Presentation, Scalers, check_size
from vidtext.media.source import Items
from vidtext.options import Options

Pairs = Iterable[tuple[float, Any]]


def as_rgb(array: Any, name: str) -> Pixels:
    """Accept anything array-like, decord's arrays and Pillow's images included."""
    pixels = np.asarray(array.asnumpy() if hasattr(array, "asnumpy") else array)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise InputError(
            f"{name}: expected uint8 RGB of shape (height, width, 3), got "
            f"{pixels.dtype} {pixels.shape}"
        )
    return pixels


class ArraySource:
    name = "<frames>"
    expected_duration: float | None = None

    def __init__(self, pairs: Pairs, options: Options) -> None:
        self._pairs, self._options = pairs, options

    def read(self) -> Items:
        scalers, options = Scalers(), self._options
        origin, previous = None, None
        for index, pair in enumerate(self._pairs):
            where = f"{self.name}, frame {index}"
            try:
                stamp, array = pair
                seconds = float(stamp)
            except (TypeError, ValueError):
                raise InputError(f"{where}: expected a (seconds, RGB array) pair") from None
            origin = seconds if origin is None else origin
            time = round(seconds - origin, 6)
            if not math.isfinite(time) or (previous is not None and time <= previous):
                raise InputError(f"{where}: times must increase, but {seconds} does not")
            step, previous = time - (previous or 0), time
            if time >= options.end:
                return
            if time >= options.start:
                pixels = as_rgb(array, where)
                check_size(pixels.shape[1], pixels.shape[0], where, options.limits.pixels)
                # Copied, since callers often reuse one buffer.
                picture = av.VideoFrame.from_ndarray(pixels.copy(), "rgb24")
                yield Frame(picture, time, round(time + step, 6), scalers, Presentation())
        if previous is None or previous < options.start:
            raise InputError(f"{self.name}: there are no frames to read")
