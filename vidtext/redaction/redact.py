"""Writes a copy of a video or image with its text hidden: one pass reads, a second paints."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, get_args

import av

from vidtext.coverage import Timeline
from vidtext.errors import InputError, OptionError, OutputError
from vidtext.files import check_writable, place_for_partial, replacing
from vidtext.media.container import Media, name_of, open_container, seekable
from vidtext.media.file import FileSource
from vidtext.media.frame import Frame
from vidtext.media.images import image_format
from vidtext.moderation.report import Report
from vidtext.options import Limits, Options
from vidtext.pipeline.run import Progress
from vidtext.redaction import render
from vidtext.redaction.covers import Text, covers_of, matched, unseen_covers
from vidtext.results import Doubt, Finding, Role, Unread
from vidtext.transcript import Transcript


@dataclass(frozen=True)
class Redaction:
    path: Path  # Beside the one asked for, if an incomplete result would have replaced a file.
    hidden: int  # Lines, findings and unread regions.
    transcript: Transcript  # Of the input. The frames of its `problems` are covered whole.

    @property
    def complete(self) -> bool:
        return self.transcript.complete


@dataclass(frozen=True)
class Redactor:
    read: Callable[..., Report | Transcript]  # `Extractor.scan` with a policy, or `extract`.
    limits: Limits
    roles: Collection[Role] | None
    keep_unread: bool
    as_mask: bool
    threads: int
    progress: Progress | None
    stop: threading.Event | None

    def __post_init__(self) -> None:
        if self.roles is not None and not (self.roles and set(self.roles) <= set(get_args(Role))):
            raise OptionError(f"roles must be a list of some of {', '.join(get_args(Role))}")

    def write(self, source: Media, out: Path) -> Redaction:
        name, suffix = name_of(source), out.suffix.lower()
        if suffix not in (formats := render.VIDEO_FORMATS | render.IMAGE_FORMATS):
            raise OptionError(f"{out}: the name must end in one of {' '.join(formats)}")
        check_writable(out)
        if _is_same_file(source, out):
            raise OptionError(f"{out}: the result would overwrite the input")
        with _two_handles(source) as (file, other):
            before = os.fstat(file.fileno())
            if suffix in render.IMAGE_FORMATS and not image_format(file):
                raise OptionError(f"{out}: {name} is no image; name a video, such as hidden.mp4")
            transcript, texts, hidden = self._choose(self.read(file, progress=self._half(0)))
            self._check_stop()
            if (not transcript.source.duration) != (suffix in render.IMAGE_FORMATS):
                fitting = "hidden.mp4" if transcript.source.duration else "hidden.png"
                raise OptionError(f"{out}: {name} needs a name such as {fitting}")
            out = out if transcript.complete else place_for_partial(out, b"")
            boxes = Timeline([*covers_of(transcript, texts), *unseen_covers(transcript)])
            with replacing(out) as target:
                self._render(file, other, name, boxes, target, out)
                after = os.fstat(file.fileno())
                if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
                    raise InputError(f"{name}: the file changed while it was being redacted")
        return Redaction(out, hidden, transcript)

    def _choose(self, result: Report | Transcript) -> tuple[Transcript, list[Text], int]:
        """Return the transcript, what to hide, and how many things that is to a user."""
        transcript = result if isinstance(result, Transcript) else result.transcript
        assert transcript is not None
        roles = self.roles if result is transcript else self.roles or ()
        texts: list[Text] = [x for x in transcript.lines if roles is None or x.role in roles]
        if not self.keep_unread:  # It may be of any role, and say anything.
            texts += transcript.unread
        hidden = len(texts)
        if isinstance(result, Report):
            shown = [finding for finding in result.findings if finding.view in ("main", "QR code")]
            doubts = [doubt for doubt in result.unread if isinstance(doubt, Doubt)]
            matches: list[Finding | Unread] = [*shown, *([] if self.keep_unread else doubts)]
            texts += (text for match in matches for text in matched(transcript, match))
            hidden += len(matches)
        return transcript, texts, hidden

    def _render(
        self,
        file: IO[bytes],
        other: IO[bytes],
        name: str,
        boxes: Timeline,
        target: IO[bytes],
        out: Path,
    ) -> None:
        limits, suffix = self.limits, out.suffix.lower()
        source = FileSource(file, Options(limits=limits), name=name)
        with closing(source.read()) as items, ExitStack() as opened:
            frames = self._watched((item for item in items if isinstance(item, Frame)), source)
            if kind := render.IMAGE_FORMATS.get(suffix):
                render.write_still(next(frames), boxes, target, kind, self.as_mask)
                return
            sound = None
            if not self.as_mask and not image_format(other):
                sound = opened.enter_context(open_container(other, name, limits.pixels))
            try:
                with av.open(target, "w", format=render.VIDEO_FORMATS[suffix]) as output:
                    render.write_video(
                        frames, boxes, output, sound, name, self.threads, self.as_mask
                    )
            except av.FFmpegError as error:
                raise OutputError(f"{out}: cannot write: {error.strerror}") from None

    def _watched(self, frames: Iterator[Frame], source: FileSource) -> Iterator[Frame]:
        progress = self._half(1)
        for frame in frames:
            self._check_stop()
            if progress:
                progress(frame.time, source.expected_duration)
            yield frame

    def _half(self, passes_done: int) -> Progress | None:
        """Each of the two passes fills half of a progress bar."""
        if not (progress := self.progress):
            return None
        return lambda done, total: progress((done + passes_done * (total or 0)) / 2, total)

    def _check_stop(self) -> None:
        if self.stop and self.stop.is_set():
            raise OutputError("interrupted, so nothing was written")


def _is_same_file(source: Media, path: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):
        where = source if isinstance(source, str | os.PathLike) else source.fileno()  # type: ignore[union-attr]
        return os.path.samestat(os.stat(where), path.stat())
    return False


@contextmanager
def _two_handles(source: Media) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Picture and sound are read side by side, so anything but a plain file is copied to one."""
    with ExitStack() as opened:
        if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):
            folder = opened.enter_context(tempfile.TemporaryDirectory(prefix="vidtext-"))
            with seekable(source) as given, Path(folder, "input").open("wb") as copy:
                shutil.copyfileobj(given, copy)
            path = copy.name
        else:
            path = os.fspath(source)
        file, other = (opened.enter_context(seekable(path)) for _ in range(2))
        file.raw.name = name_of(source)  # type: ignore[attr-defined]  # For messages.
        yield file, other
