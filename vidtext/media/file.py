"""Frames from a video or image: a path, bytes or an open file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import av
from av.container import InputContainer

from vidtext.errors import InputError, LimitError
from vidtext.media import container as containers
from vidtext.media.clock import Clock
from vidtext.media.frame import Frame, Presentation, Scalers, check_size
from vidtext.media.images import ImageReader, image_format
from vidtext.media.losses import LossLedger
from vidtext.media.source import Items
from vidtext.options import Options
from vidtext.results import Problem

_SEEKS_RELIABLY = ("mov", "matroska")
_WORTH_SEEKING = 4.0  # Seconds.
_DEMUXER_RETRIES = 50


@dataclass(frozen=True)
class View:
    """Which pictures of a file to read."""

    stream: int = 0  # 0 is the video stream that a player shows.
    unedited: bool = False  # Include the frames that an edit list hides.
    picture: int | None = None  # One of an image file's pictures that viewers do not show.

    def __str__(self) -> str:
        if self.picture is not None:
            return f"picture {self.picture + 1}"
        stream = f"video stream {self.stream + 1}" if self.stream else "main"
        return f"{stream}, without its edit list" if self.unedited else stream


class FileSource:
    def __init__(
        self,
        media: containers.Media,
        options: Options,
        view: View = View(),
        name: str | None = None,
    ) -> None:
        self._media, self._options, self._view = media, options, view
        self.name = name or containers.name_of(media)
        self.expected_duration: float | None = None

    def read(self) -> Items:
        limit = self._options.limits.pixels
        with containers.seekable(self._media) as file:
            if kind := image_format(file):
                pictures = ImageReader(file, kind, self.name, limit).read(self._view.picture)
                yield from self._checked(self._within_range(pictures), is_image=True)
                return
            unedited = {"ignore_editlist": "1"} if self._view.unedited else {}
            with containers.open_container(file, self.name, limit, **unedited) as container:
                self._check_duration(container)
                yield from self._checked(self._within_range(self._whole(file, container)))

    def _check_duration(self, container: InputContainer) -> None:
        if container.duration:
            limit = self._options.limits.duration
            self.expected_duration = min(container.duration / av.time_base, self._options.end)
            if self.expected_duration - self._options.start > limit:
                raise LimitError(f"{self.name}: it is longer than the limit of {limit:g} seconds")

    def _checked(self, items: Iterator[Frame | Problem], is_image: bool = False) -> Items:
        """Refuse an input without frames, and give a lone image no duration."""
        problems: list[Problem] = []
        first = self._next_frame(items, problems)
        if first is None:
            raise InputError(f"{self.name}: {self._why_empty()}")
        second = self._next_frame(items, problems)
        if second is None and is_image:
            first.end = first.time
        yield first
        yield from problems
        if second:
            yield second
            del first, second
            yield from items

    @staticmethod
    def _next_frame(items: Iterator[Frame | Problem], problems: list[Problem]) -> Frame | None:
        for item in items:
            if isinstance(item, Frame):
                return item
            problems.append(item)
        return None

    def _why_empty(self) -> str:
        if self._options.start:
            return f"it has no frame from {self._options.start:g} s on"
        limit = self._options.limits.pixels
        return f"no frame could be decoded: it is damaged, unsupported or over {limit:,} pixels"

    def _within_range(self, items: Iterator[Frame | Problem]) -> Iterator[Frame | Problem]:
        """Yield what lies between the options' start and end."""
        options, showing = self._options, None
        for item in items:
            if isinstance(item, Problem):
                if item.end is None or item.end > options.start:
                    yield item
                continue
            if item.time < options.start:
                showing = item
                continue
            if showing and item.time > options.start + 1e-3:
                showing.time = options.start  # It is still on screen then.
                yield showing
            showing = None
            if item.time >= options.end:
                return
            if item.time - options.start > options.limits.duration:
                yield Problem(f"past the limit of {options.limits.duration:g} seconds", item.time)
                return
            item.end = min(item.end, options.end)
            yield item
        if showing and showing.end > options.start:
            showing.time = options.start
            yield showing

    def _whole(self, file: IO[bytes], container: InputContainer) -> Iterator[Frame | Problem]:
        limit, scalers = self._options.limits.pixels, Scalers()
        stream = containers.video_streams(container, self.name)[self._view.stream]
        decoder = containers.decoder_for(stream, self.name, limit)
        clock = Clock(stream, by_decode_order=container.format.name == "avi")
        ledger = LossLedger(container, stream, clock.step)
        if self._options.start > _WORTH_SEEKING and container.format.name.startswith(
            _SEEKS_RELIABLY
        ):
            self._skip_ahead(container, stream, decoder, clock, ledger)
        shown, end = None, 0.0
        for picture in _pictures(container, stream, decoder, ledger):
            if picture is None:
                yield ledger.damaged(end, end + clock.step)
                continue
            time, end = clock.times(picture)
            if problem := ledger.count_frame(picture, time, end):
                yield problem
            shown = shown or Presentation.of(picture, float(stream.sample_aspect_ratio or 1))
            check_size(picture.width * shown.pixel_aspect, picture.height, self.name, limit)
            yield Frame(picture, time, end, scalers, shown)
        if problem := ledger.closing_problem(file):
            yield problem

    def _skip_ahead(
        self,
        container: InputContainer,
        stream: av.VideoStream,
        decoder: av.VideoCodecContext,
        clock: Clock,
        ledger: LossLedger,
    ) -> None:
        """Learn when the first frame is shown, then jump to a key frame before the start."""
        first = next(filter(None, _pictures(container, stream, decoder, ledger)), None)
        if first is None or not stream.time_base:
            return
        clock.times(first)
        target = (clock.origin or 0) + self._options.start - _WORTH_SEEKING / 2
        with suppress(av.FFmpegError, OverflowError):
            container.seek(int(target / float(stream.time_base)), stream=stream)
            ledger.note_seek(self._options.start)


def _pictures(
    container: InputContainer,
    stream: av.VideoStream,
    decoder: av.VideoCodecContext,
    ledger: LossLedger,
) -> Iterator[av.VideoFrame | None]:
    """Yield every picture that can be had, and None wherever damage is met."""
    for _ in range(_DEMUXER_RETRIES):
        try:
            for packet in container.demux():
                ledger.count_packet(packet)
                if packet.stream_index == stream.index and packet.size:
                    yield from containers.decoded(decoder, packet)
            break
        except (av.FFmpegError, OSError, IndexError):  # PyAV's IndexError: a stream began midway.
            yield None
    yield from containers.decoded(decoder, None)


def hidden_views(file: IO[bytes], name: str, max_pixels: int) -> list[View]:
    """List the pictures in a file that a player does not show unasked."""
    if kind := image_format(file):
        hidden = ImageReader(file, kind, name, max_pixels).hidden_pictures()
        return [View(picture=number) for number in hidden]
    with containers.open_container(file, name, max_pixels) as container:
        if not container.format.name.startswith("mov"):
            return [
                View(index) for index in range(1, len(containers.video_streams(container, name)))
            ]
        views = []
        for index, stream in enumerate(containers.video_streams(container, name)):
            shown = sum(not entry.is_discard for entry in stream.index_entries)
            if (edited := shown < max(stream.frames, len(stream.index_entries))) or index:
                views.append(View(index, unedited=edited))
        return views
