"""Paints the covers over pictures, and encodes them. No encoder ever sees a covered pixel."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from typing import IO

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from PIL import Image

from vidtext.coverage import Timeline, mask_of, pixels_of
from vidtext.media.frame import COLOUR_TAGS, Frame, plane_view
from vidtext.redaction.sound import Sound
from vidtext.results import Box

VIDEO_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
IMAGE_FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WEBP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
}
_LOSSY = ("JPEG", "WEBP")
_BLACK, _WHITE, _NO_COLOUR = 16, 235, 128  # In video's limited range.
_TIME_BASE = Fraction(1, 90000)


def write_still(frame: Frame, covers: Timeline, file: IO[bytes], kind: str, as_mask: bool) -> None:
    mask = Image.fromarray(mask_of(covers.boxes_at(frame.time), *frame.size)).convert("L")
    image = mask
    if not as_mask:
        image = Image.fromarray(np.array(frame.colour))
        image.paste("black", mask=mask)
    image.save(file, kind, **({"quality": 95, "lossless": as_mask} if kind in _LOSSY else {}))


def write_video(
    frames: Iterable[Frame],
    covers: Timeline,
    output: OutputContainer,
    sound_from: InputContainer | None,
    name: str,
    threads: int,
    as_mask: bool,
) -> None:
    frames = iter(frames)
    first = next(frames)
    size = max(2, first.width + first.width % 2), max(2, first.height + first.height % 2)

    def rendered(frame: Frame) -> av.VideoFrame:
        boxes = covers.boxes_at(frame.time)
        return _mask(boxes, size) if as_mask else _painted(frame, boxes, size)

    stream = _add_stream(output, first, rendered(first), threads, lossless=as_mask)
    sound = Sound(sound_from, output, name) if sound_from else None
    durations: dict[int, int] = {}  # Encoders forget them, and a file ends by its last frame's.

    def encode(picture: av.VideoFrame | None) -> None:
        for packet in stream.encode(picture):
            packet.duration = durations.pop(packet.pts or 0, 0)
            output.mux(packet)

    for frame in chain([first], frames):
        picture = rendered(frame)
        picture.pts, picture.time_base = round(frame.time / _TIME_BASE), _TIME_BASE
        durations[picture.pts] = round((frame.end - frame.time) / _TIME_BASE)
        encode(picture)
        if sound:
            sound.write_until(frame.time)
    encode(None)
    if sound:
        sound.finish()


def _add_stream(
    output: OutputContainer, first: Frame, like: av.VideoFrame, threads: int, lossless: bool
) -> av.VideoStream:
    codec, settings = "libx264", {"preset": "veryfast", "crf": "0" if lossless else "18"}
    if output.format.name == "webm":
        codec, settings = "libvpx-vp9", {"deadline": "realtime", "cpu-used": "7", "row-mt": "1"}
        settings |= {"lossless": "1"} if lossless else {"crf": "22", "b": "0"}
    rate = Fraction(1 / max(first.end - first.time, 0.001)).limit_denominator(1001)
    stream = output.add_stream(codec, rate=rate or 1, options=settings)
    assert isinstance(stream, av.VideoStream)
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt = like.width, like.height, "yuv420p"
    encoder.time_base, encoder.thread_count, encoder.thread_type = _TIME_BASE, threads, "AUTO"
    for tag in COLOUR_TAGS:
        setattr(encoder, tag, getattr(like, tag))
    return stream


def _painted(frame: Frame, boxes: list[Box], size: tuple[int, int]) -> av.VideoFrame:
    picture = frame.upright_copy(*size)
    luma, *chroma = (plane_view(picture, index) for index in range(3))
    for box in boxes:
        # In whole chroma samples, so that no trace of a letter's colour is left at the edge.
        rows, columns = pixels_of(box, size[0] // 2, size[1] // 2)
        luma[2 * rows.start : 2 * rows.stop, 2 * columns.start : 2 * columns.stop] = _BLACK
        for plane in chroma:
            plane[rows, columns] = _NO_COLOUR
    return picture


def _mask(boxes: list[Box], size: tuple[int, int]) -> av.VideoFrame:
    picture = av.VideoFrame(*size, "yuv420p")
    luma, *chroma = (plane_view(picture, index) for index in range(3))
    luma[:] = _BLACK
    for box in boxes:
        luma[pixels_of(box, *size)] = _WHITE
    for plane in chroma:
        plane[:] = _NO_COLOUR
    return picture
