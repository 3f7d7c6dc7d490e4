"""The report's pictures: one of each line, and a small copy of the video that browsers play."""

import io
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from vidtext.formats.pictures import Footage, jpeg, part
from vidtext.inference.pixels import Pixels
from vidtext.results import Box
from vidtext.transcript import Transcript

_LONGER_SIDE = 854
_MOST_VIDEO_BITS = 8 * 40_000_000
_HIGHEST_BIT_RATE = 900_000
_PICTURE_SIZE = (640, 56)
_TICK = 0.002  # The least time between two frames.


@dataclass(frozen=True)
class Preview:
    video: bytes  # H.264 in MP4, without sound, on the transcript's clock.
    pictures: dict[int, bytes]  # JPEG, by index into the moments asked for.


def build_preview(transcript: Transcript, moments: list[tuple[float, Box]]) -> Preview:
    source, footage = transcript.source, Footage(transcript)
    waiting = sorted(range(len(moments)), key=lambda index: -moments[index][0])
    # A long video loses frames to stay small, but never one to which a click leads.
    words = [word for line in transcript.lines for word in line.words]
    needed = sorted([(word.start + word.end) / 2 for word in words] + [time for time, _ in moments])
    bit_rate = min(_HIGHEST_BIT_RATE, _MOST_VIDEO_BITS // max(source.duration - source.start, 1))
    least_step = 0.02 * _HIGHEST_BIT_RATE / bit_rate
    pictures, encoded, last_kept = {}, io.BytesIO(), -1.0
    with av.open(encoded, "w", format="mp4") as container:
        stream, last_small = None, np.zeros(0, np.int16)
        for frame, until in footage.frames():
            full_size = None
            while waiting and moments[waiting[-1]][0] < until:
                index = waiting.pop()
                full_size = footage.picture(frame) if full_size is None else full_size
                box = footage.within_region(moments[index][1])
                pictures[index] = jpeg(part(full_size, box, 0.2), _PICTURE_SIZE)
            is_needed = bisect_left(needed, frame.time) < bisect_left(needed, until)
            if stream and frame.time - last_kept < (_TICK if is_needed else least_step):
                continue
            small = frame.thumbnail.astype(np.int16)
            if stream and not is_needed and _is_unchanged(small, last_small):
                continue
            pixels = footage.picture(frame, _LONGER_SIDE)
            if stream is None:
                stream = _add_stream(container, pixels, int(bit_rate))
                if frame.time >= _TICK:  # Black until the start, so that the clocks agree.
                    _encode(container, stream, np.zeros_like(pixels), 0)
            _encode(container, stream, pixels, frame.time)
            last_kept, last_small = frame.time, small
        if stream:
            if source.duration - last_kept > 0.1:  # Or the last frame would not last until the end.
                _encode(container, stream, pixels, source.duration - 0.04)
            container.mux(stream.encode(None))
    return Preview(encoded.getvalue(), pictures)


def _is_unchanged(thumbnail: np.ndarray, earlier: np.ndarray) -> bool:
    return thumbnail.shape == earlier.shape and np.abs(thumbnail - earlier).max() <= 2


def _add_stream(container: OutputContainer, first: Pixels, bit_rate: int) -> av.VideoStream:
    settings = {
        "preset": "superfast",
        "crf": "28",
        "maxrate": str(bit_rate),
        "bufsize": str(4 * bit_rate),
        "bf": "0",
        "threads": "1",
    }
    stream = container.add_stream("libx264", rate=25, options=settings)
    encoder = stream.codec_context
    encoder.height, encoder.width = (max(2, side - side % 2) for side in first.shape[:2])
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 1000)
    return stream


def _encode(
    container: OutputContainer, stream: av.VideoStream, pixels: Pixels, time: float
) -> None:
    picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
    picture.pts, picture.time_base = round(time * 1000), Fraction(1, 1000)
    container.mux(stream.encode(picture))
