"""Frames from a video or image: a path, bytes or an open file."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import av
from av.container import InputContainer

from vidtext.errors import InputError, LimitError
from vidtext.media import container as containers
from vidtext.media.clock import declared_duration
from vidtext.media.frame import Frame
from vidtext.media.images import ImageReader, image_format, motion_video
from vidtext.media.source import Items
from vidtext.media.video import VideoReader, as_frames
from vidtext.options import Options
from vidtext.results import Problem


@dataclass(frozen=True)
class View:
    """Which pictures of a file to read."""

    stream: int = 0  # 0 is the video stream that a player shows.
    unedited: bool = False  # Include the frames that an edit list hides.
    picture: int | None = None  # One of an image file's pictures that viewers do not show.
    cover: int | None = None  # One of a video file's attached pictures.
    motion: bool = False  # The video that a phone appends to a motion photo.

    def __str__(self) -> str:
        if self.motion:
            return "motion photo"
        if self.cover is not None:
            return f"cover art {self.cover + 1}"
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
        view, limit = self._view, self._options.limits.pixels
        with containers.seekable(self._media) as whole:
            file = io.BytesIO(motion_video(whole)) if view.motion else whole
            if kind := image_format(file):
                yield from self._read_image(file, kind)
                return
            unedited = {"ignore_editlist": "1"} if view.unedited else {}
            with containers.open_container(file, self.name, limit, **unedited) as container:
                if view.cover is not None:
                    yield from self._read_cover(container, view.cover)
                    return
                self._check_duration(container)
                reader = VideoReader(file, container, view.stream, self.name, limit)
                pictures = reader.read(self._options.start)
                frames = as_frames(pictures, reader.stream, self.name, limit)
                yield from self._checked(self._within_range(frames))

    def _read_image(self, file: IO[bytes], kind: str) -> Items:
        reader = ImageReader(file, kind, self.name, self._options.limits.pixels)
        frames = reader.read(self._view.picture)
        # Cover art has no time, so it lies within any range.
        frames = self._within_range(frames) if self._view.cover is None else frames
        return self._checked(frames, is_image=True)

    def _read_cover(self, container: InputContainer, index: int) -> Items:
        image = io.BytesIO(bytes(next(container.demux(containers.cover_art(container)[index]))))
        if not (kind := image_format(image)):
            raise InputError(f"{self.name}: not an image that vidtext reads")
        return self._read_image(image, kind)

    def _check_duration(self, container: InputContainer) -> None:
        options, declared = self._options, declared_duration(container)
        limit = options.limits.duration
        if declared and min(declared, options.end) - options.start > limit:
            raise LimitError(f"{self.name}: it is longer than the limit of {limit:g} seconds")
        if expected := declared or (container.duration or 0) / av.time_base:
            self.expected_duration = min(expected, options.end)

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


def hidden_views(file: IO[bytes], name: str, max_pixels: int) -> list[View]:
    """List the pictures in a file that a player does not show unasked."""
    if kind := image_format(file):
        hidden = ImageReader(file, kind, name, max_pixels).hidden_pictures()
        moves = kind in ("JPEG", "HEIC", "AVIF") and motion_video(file)
        return [View(picture=number) for number in hidden] + [View(motion=True)] * bool(moves)
    with containers.open_container(file, name, max_pixels) as container:
        views = []
        for index, stream in enumerate(containers.video_streams(container, name)):
            edited = containers.format_of(container) == "mov" and _has_hidden_frames(stream)
            if edited or index:
                views.append(View(index, unedited=edited))
        return views + [
            View(cover=index) for index, _ in enumerate(containers.cover_art(container))
        ]


def _has_hidden_frames(stream: av.VideoStream) -> bool:
    shown = sum(not entry.is_discard for entry in stream.index_entries)
    return shown < max(stream.frames, len(stream.index_entries))
