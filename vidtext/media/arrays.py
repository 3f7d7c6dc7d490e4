"""Frames that the caller decoded: (seconds, RGB array) pairs, or arrays and a frame rate."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import av
import numpy as np

from vidtext.errors import InputError, OptionError
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame, Presentation, Scalers, check_size
from vidtext.media.source import Items
from vidtext.options import Options

Pairs = Iterable[tuple[float, Any]]


def as_rgb(array: Any, name: str) -> Pixels:
    """Accept anything array-like, decord's arrays and Pillow's images included."""
    array = array.cpu() if hasattr(array, "cpu") else array  # A tensor may be on a GPU.
    pixels = np.asarray(array.asnumpy() if hasattr(array, "asnumpy") else array)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise InputError(
            f"{name}: expected uint8 RGB of shape (height, width, 3), got "
            f"{pixels.dtype} {pixels.shape}"
        )
    return pixels


@dataclass(frozen=True)
class _AtRate:
    frames: Iterable[Any]
    fps: float

    def __iter__(self) -> Iterator[tuple[float, Any]]:
        return ((index / self.fps, frame) for index, frame in enumerate(self.frames))


def at_rate(frames: Any, fps: float) -> Pairs:
    """Time frames that come evenly: a THWC array or tensor, or any iterable of RGB arrays."""
    if not 0 < fps < math.inf:
        raise OptionError(f"fps must be above zero, not {fps}")
    if isinstance(frames, str | bytes | os.PathLike) or hasattr(frames, "read"):
        raise OptionError("fps is for arrays of frames; a file has its own times")
    frames = frames.asnumpy() if hasattr(frames, "asnumpy") else frames
    shape = tuple(getattr(frames, "shape", (0, 0, 0, 3)))
    if len(shape) != 4 or shape[3] != 3:
        advice = "; for TCHW, pass frames.permute(0, 2, 3, 1)" if shape[1:2] == (3,) else ""
        raise InputError(f"<frames>: expected (time, height, width, 3), got {shape}{advice}")
    return _AtRate(frames, float(fps))


class ArraySource:
    name = "<frames>"
    expected_duration: float | None = None

    def __init__(self, pairs: Pairs, options: Options) -> None:
        if len(getattr(pairs, "shape", ())) == 4:
            raise OptionError("an array of frames needs its frame rate: pass fps=")
        self._pairs, self._options = pairs, options

    def read(self) -> Items:
        scalers, options = Scalers(), self._options
        origin, previous = None, None
        for index, pair in enumerate(self._pairs):
            where = f"{self.name}, frame {index}"
            try:
                stamp, array = pair
                seconds = float(stamp)
            except TypeError, ValueError:
                raise InputError(f"{where}: expected a (seconds, RGB array) pair") from None
            origin = seconds if origin is None else origin
            time = round(seconds - origin, 6)
            if not math.isfinite(time) or (previous is not None and time <= previous):
                raise InputError(f"{where}: times must increase, but {seconds} does not")
            step, previous = time - (previous or 0), time
            step = 1 / self._pairs.fps if isinstance(self._pairs, _AtRate) else step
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
