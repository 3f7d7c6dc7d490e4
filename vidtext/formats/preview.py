"""The report's pictures: one of each line, and a small copy of the video that browsers play."""

import io
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from PIL import Image

from vidtext.inference.pixels import Pixels
from vidtext.media.file import FileSource
from vidtext.media.frame import Frame
from vidtext.options import Options
from vidtext.results import Box, SourceInfo

_LONGER_SIDE = 854
_MOST_VIDEO_BITS = 8 * 40_000_000
_HIGHEST_BIT_RATE = 900_000
_PICTURE_SIZE = (640, 56)


@dataclass(frozen=True)
class Preview:
    video: bytes  # H.264 in MP4, without sound, on the transcript's clock.
    pictures: dict[int, bytes]  # JPEG, by index into the moments asked for.


def build_preview(
    media: Path | bytes, source: SourceInfo, moments: list[tuple[float, Box]]
) -> Preview:
    waiting = sorted(range(len(moments)), key=lambda index: -moments[index][0])
    bit_rate = int(
        min(_HIGHEST_BIT_RATE, _MOST_VIDEO_BITS / max(source.duration - source.start, 1))
    )
    least_step = 0.0 if bit_rate == _HIGHEST_BIT_RATE else 0.02 * _HIGHEST_BIT_RATE / bit_rate
    pictures, encoded, last_kept = {}, io.BytesIO(), -1.0
    with (
        closing(
            FileSource(media, Options(source.start, source.duration or float("inf"))).read()
        ) as items,
        av.open(encoded, "w", format="mp4") as container,
    ):
        stream = None
        for frame, until in _with_next_times(item for item in items if isinstance(item, Frame)):
            if stream is None:
                stream = _add_stream(container, frame, bit_rate)
                if frame.time >= 0.002:  # Black until the start, so that the clocks agree.
                    _encode(
                        container, stream, np.zeros((stream.height, stream.width, 3), np.uint8), 0
                    )
            pictured = False
            while waiting and moments[waiting[-1]][0] < until:
                index, pictured = waiting.pop(), True
                pictures[index] = _picture(frame, moments[index][1])
            if frame.time - last_kept >= (0.002 if pictured else max(least_step, 0.002)):
                _encode(container, stream, frame.scaled(stream.width, stream.height), frame.time)
                last_kept = frame.time
        if stream:
            container.mux(stream.encode(None))
    return Preview(encoded.getvalue(), pictures)


def _with_next_times(frames: Iterator[Frame]) -> Iterator[tuple[Frame, float]]:
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        yield frame, following.time if following else float("inf")


def _add_stream(container: OutputContainer, frame: Frame, bit_rate: int) -> av.VideoStream:
    settings = {
        "preset": "veryfast",
        "crf": "28",
        "maxrate": str(bit_rate),
        "bufsize": str(4 * bit_rate),
        "bf": "0",
    }
    stream = container.add_stream("libx264", rate=25, options=settings)
    scale = min(1, _LONGER_SIDE / max(frame.size))
    stream.width, stream.height = (max(2, round(side * scale / 2) * 2) for side in frame.size)
    stream.pix_fmt, stream.codec_context.time_base = "yuv420p", Fraction(1, 1000)
    return stream


def _encode(
    container: OutputContainer, stream: av.VideoStream, pixels: Pixels, time: float
) -> None:
    picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
    picture.pts, picture.time_base = round(time * 1000), Fraction(1, 1000)
    container.mux(stream.encode(picture))


def _picture(frame: Frame, box: Box) -> bytes:
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip(box, frame.size * 2, strict=True)
    )
    margin = 3 + min(bottom - top, right - left) // 5
    crop = Image.fromarray(
        frame.colour[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    )
    crop.thumbnail(_PICTURE_SIZE)
    encoded = io.BytesIO()
    crop.save(encoded, "JPEG", quality=80)
    return encoded.getvalue()
