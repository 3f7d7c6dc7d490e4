"""Pictures of the video for reports and notes. They show no more than the transcript covers."""

import io
import math
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from vidtext.coverage import Timeline, pixels_of
from vidtext.inference.pixels import Pixels
from vidtext.media.file import FileSource, View
from vidtext.media.frame import Frame
from vidtext.media.stills import frames_at
from vidtext.options import Options
from vidtext.redaction.covers import covers_of
from vidtext.results import Box
from vidtext.transcript import Transcript

_COVER_COLOUR = 96
_WORTH_SEEKING = 8.0  # Seconds.
_SEEKABLE = (".mp4", ".m4v", ".mov", ".mkv", ".webm")


class Footage:
    """The time and region that were read, with the lines that were left out painted over."""

    def __init__(self, transcript: Transcript) -> None:
        assert transcript.media is not None
        self._media, self._source = transcript.media, transcript.source
        self._covers = Timeline(covers_of(transcript, transcript.left_out))

    def frames(self) -> Iterator[tuple[Frame, float]]:
        """Yield each frame, with the time of the next."""
        start = self._source.start
        # The duration is rounded, and may lie just past the start of a frame that was not read.
        end = (
            max(self._source.duration - 0.001, start + 1e-4) if self._source.duration else math.inf
        )
        with closing(FileSource(self._media, Options(start, end)).read()) as items:
            frames = (item for item in items if isinstance(item, Frame))
            for frame, following in pairwise(chain(frames, [None])):
                assert frame is not None
                yield frame, following.time if following else math.inf

    def frames_at(self, times: list[float]) -> Iterator[Frame]:
        """Yield the frame that shows at each of these sorted times."""
        can_seek = isinstance(self._media, Path) and self._media.suffix.lower() in _SEEKABLE
        passes: list[list[float]] = []
        for time in times:
            if not passes or (can_seek and time > passes[-1][-1] + _WORTH_SEEKING):
                passes.append([])
            passes[-1].append(time)
        return (frame for near in passes for _, frame in frames_at(self._media, near, View()))

    def picture(self, frame: Frame, longer_side: int | None = None) -> Pixels:
        left, top, right, bottom = self._source.region
        longest = max(frame.width * (right - left), frame.height * (bottom - top))
        scale = min(1, (longer_side or longest) / longest)
        width, height = (max(2, round(side * scale / 2) * 2) for side in frame.size)
        pixels = frame.colour if scale == 1 else frame.scaled(width, height)
        if covers := self._covers.boxes_at(frame.time):
            pixels = pixels.copy()
            for box in covers:
                pixels[pixels_of(box, *pixels.shape[1::-1])] = _COVER_COLOUR
        return part(pixels, self._source.region)

    def within_region(self, box: Box) -> Box:
        """Turn fractions of the whole picture into fractions of what `picture` returns."""
        left, top, right, bottom = self._source.region
        x0, x1 = ((edge - left) / (right - left) for edge in box[::2])
        y0, y1 = ((edge - top) / (bottom - top) for edge in box[1::2])
        return x0, y0, x1, y1


def part(pixels: Pixels, box: Box, margin: float = 0.0) -> Pixels:
    """Return a view of a box, at least one pixel large. `margin` is a share of its shorter side."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = np.multiply(box, (width, height) * 2).tolist()
    reach = margin * min(right - left, bottom - top) + (2 if margin else 0)
    x, y = (
        min(max(round(edge - reach), 0), side - 1) for edge, side in ((left, width), (top, height))
    )
    return pixels[y : max(round(bottom + reach), y + 1), x : max(round(right + reach), x + 1)]


def jpeg(pixels: Pixels, largest: tuple[int, int] | None = None) -> bytes:
    picture, encoded = Image.fromarray(pixels), io.BytesIO()
    picture.thumbnail(largest or picture.size)
    picture.save(encoded, "JPEG", quality=82)
    return encoded.getvalue()
