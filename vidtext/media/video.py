"""Decodes one video stream of a container into timed pictures, and those into frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

import av
from av.container import InputContainer

from vidtext.errors import InputError
from vidtext.media import container as containers
from vidtext.media.clock import Clock, declared_duration, file_start
from vidtext.media.filters import FilterGraph
from vidtext.media.frame import Frame, Presentation, Scalers, check_size
from vidtext.media.losses import LossLedger
from vidtext.results import Problem

SEEKS_RELIABLY = ("mov", "matroska")
_WORTH_SEEKING = 4.0  # Seconds.
SEEK_MARGIN = 0.5  # Pictures just before a key frame may need the ones before them.
_DEMUXER_RETRIES = 50


class TimedPicture(NamedTuple):
    picture: av.VideoFrame
    time: float
    end: float


class VideoReader:
    def __init__(
        self, file: IO[bytes], container: InputContainer, index: int, name: str, max_pixels: int
    ) -> None:
        """`index` counts the video streams from the one that a player shows."""
        self._container = container
        self.stream = containers.video_streams(container, name)[index]
        self.decoder = containers.decoder_for(self.stream, name, max_pixels)
        self._clock = Clock(self.stream, file_start(container))
        self._ledger = LossLedger(file, container, self.stream, self._clock.step)

    def read(self, start: float = 0) -> Iterator[TimedPicture | Problem]:
        """Yield the pictures from `start`, or from somewhat before it, and what was lost."""
        clock, ledger, end = self._clock, self._ledger, 0.0
        if start > _WORTH_SEEKING and containers.format_of(self._container) in SEEKS_RELIABLY:
            self._skip_to(start)
        for picture in self._pictures():
            if picture is None:
                yield ledger.damaged(end, end + clock.step)
                continue
            time, end = clock.times(picture)
            if problem := ledger.count_frame(picture, time, end):
                yield problem
            yield TimedPicture(picture, time, end)
        if problem := ledger.closing_problem(declared_duration(self._container)):
            yield problem

    def _skip_to(self, start: float) -> None:
        """Jump to a key frame before the start."""
        target = file_start(self._container) + start - SEEK_MARGIN
        with suppress(av.FFmpegError, OverflowError, ZeroDivisionError):
            unit = float(self.stream.time_base or 0)
            self._container.seek(int(target / unit), stream=self.stream)
            self._ledger.note_seek(start)

    def _pictures(self) -> Iterator[av.VideoFrame | None]:
        """Yield every picture that can be had, and None wherever damage is met."""
        for _ in range(_DEMUXER_RETRIES):
            try:
                for packet in self._container.demux():
                    self._clock.hear(packet)
                    if self._ledger.count_packet(packet):
                        yield None
                    if packet.stream_index == self.stream.index and packet.size:
                        yield from containers.decoded(self.decoder, packet)
                break
            except av.FFmpegError, OSError, IndexError:  # IndexError: a stream began midway.
                yield None
        yield from containers.decoded(self.decoder, None)


def as_frames(
    items: Iterable[TimedPicture | Problem], stream: av.VideoStream, name: str, max_pixels: int
) -> Iterator[Frame | Problem]:
    scalers, shown = Scalers(), None
    for item in _deinterlaced(items):
        if isinstance(item, Problem):
            yield item
            continue
        picture = item.picture
        if shown is None:
            try:
                aspect = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio
                shown = Presentation.of(picture, float(aspect or 1))
                Frame(picture, 0, 0, scalers, shown).scaled(16, 16)
            except av.FFmpegError:
                raise InputError(f"{name}: cannot convert {picture.format.name} pixels") from None
        check_size(picture.width * shown.pixel_aspect, picture.height, name, max_pixels)
        yield Frame(picture, item.time, item.end, scalers, shown)


def _deinterlaced(items: Iterable[TimedPicture | Problem]) -> Iterator[TimedPicture | Problem]:
    """Moving text is combed to pieces where a picture holds two moments. Keep the first."""
    graph: FilterGraph | None = None
    layout = None
    waiting: deque[TimedPicture] = deque()  # The filter holds one picture back.

    def filtered(picture: av.VideoFrame | None) -> Iterator[TimedPicture]:
        for done in graph.filter(picture) if graph else []:
            yield waiting.popleft()._replace(picture=done)

    for item in items:
        if isinstance(item, Problem) or not (graph or item.picture.interlaced_frame):
            yield item
            continue
        picture = item.picture
        if layout != (layout := (picture.width, picture.height, picture.format.name)):
            yield from filtered(None)
            graph = None
            with suppress(av.FFmpegError):  # It refuses pictures a few pixels small.
                graph = FilterGraph(picture, "bwdif", "mode=send_frame:deint=interlaced")
        if graph is None:
            yield item
            continue
        waiting.append(item)
        yield from filtered(picture)
    yield from filtered(None)
