"""Drives one source through the pipeline, and gathers its events into a transcript."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace

from vidtext.assembly.roles import with_roles
from vidtext.geometry import Size
from vidtext.media.frame import Frame
from vidtext.media.pacing import Pacing
from vidtext.media.source import Items, Source
from vidtext.options import Options
from vidtext.pipeline.loop import Pipeline, Stages
from vidtext.pipeline.shown import Shown
from vidtext.results import Event, Line, Problem, SourceInfo, Stats, Unread
from vidtext.transcript import Transcript, numbered

Progress = Callable[[float, float | None], None]
"""Called with the seconds read so far, and the expected total if it is known."""


class Feed:
    """A source's frames, until they run out, the deadline passes or the caller says stop."""

    def __init__(
        self,
        source: Source,
        options: Options,
        paced: Pacing,
        progress: Progress | None,
        stop: threading.Event | None,
        began: float | None = None,
    ) -> None:
        """The deadline counts from `began`, in seconds since the epoch, or from the first frame."""
        self._source, self._paced, self._progress, self._stop = source, paced, progress, stop
        self._deadline, self._began = options.limits.deadline, began
        self._unfinished = False  # A frame was left partly read.
        self.first_time, self.size = 0.0, (0, 0)
        self.frame: Frame | None = None  # The latest.

    def _is_late(self) -> bool:
        return bool(self._deadline and self._began and time.time() > self._began + self._deadline)

    def must_stop(self) -> bool:
        """Work within a frame asks this, and leaves the rest of the frame if it is true."""
        self._unfinished |= self._is_late()
        return self._unfinished

    def items(self) -> Items:
        self._began = self._began or time.time()
        with closing(self._paced(self._source.read())) as items:
            for item in items:
                if self.frame and (self._is_late() or (self._stop and self._stop.is_set())):
                    yield self._rest(self.frame.end)
                    return
                if isinstance(item, Problem):
                    yield item
                    continue
                if self.frame is None:
                    self.first_time, self.size = item.time, item.size
                self.frame = item
                yield item
                if self._unfinished:
                    yield self._rest(item.time)
                    return
                if self._progress:
                    self._progress(item.time, self._source.expected_duration)

    def _rest(self, start: float) -> Problem:
        reason = halt_reason(self._deadline if self._is_late() else None)
        return Problem(reason, start, self._source.expected_duration)


def halt_reason(deadline: float | None) -> str:
    return f"past the deadline of {deadline:g} seconds" if deadline else "interrupted"


class Run:
    def __init__(
        self,
        source: Source,
        stages: Stages,
        options: Options,
        paced: Pacing,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
        interim: bool = False,
    ) -> None:
        self._name, self._options = source.name, options
        self._feed = Feed(source, options, paced, progress, stop)
        self._pipeline = Pipeline(stages, options, interim, self._feed.must_stop)

    @property
    def frame(self) -> Frame | None:
        """The latest."""
        return self._feed.frame

    def events(self) -> Generator[Event]:
        with closing(self._feed.items()) as items:
            for item in items:
                if isinstance(item, Problem):
                    yield Event("gap", gap=item)
                else:
                    yield Shown("appeared", frame=item)
                    yield from self._pipeline.feed(item)
        yield from self._pipeline.flush()

    def transcript(self, model: str, events: Iterable[Event] | None = None) -> Transcript:
        """Read to the end. A caller that looks at `events()` on their way passes them on here."""
        gathered = Gathered(self.events() if events is None else events)
        end, stats = self.frame.end if self.frame else 0.0, self._pipeline.loop.stats
        return gathered.transcript(self._name, self._feed.size, end, self._options, stats, model)


class Gathered:
    """What a run's events add up to."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._lines: list[Line] = []
        self._unread: list[Unread] = []
        self._problems: list[Problem] = []
        for event in events:
            if event.kind == "ended" and event.line and event.line.text:
                self._lines.append(event.line)
            elif event.unread:
                self._unread.append(event.unread)
            elif event.gap:
                add_problem(self._problems, event.gap)

    def transcript(
        self, name: str, size: Size, end: float, options: Options, stats: Stats, model: str
    ) -> Transcript:
        asked_end = options.end if options.end < math.inf else None
        duration = round(end, 3)
        return Transcript(
            source=SourceInfo(name, duration, *size, options.start, asked_end, options.region),
            lines=tuple(with_roles(numbered(self._lines), duration - options.start)),
            unread=tuple(sorted(self._unread, key=lambda region: (region.start, region.box[1]))),
            problems=tuple(self._problems),
            stats=stats,
            model=model,
        )


def add_problem(problems: list[Problem], new: Problem) -> None:
    """Append a problem, or lengthen the last one if this continues it."""
    new = replace(new, start=round(new.start, 3), end=new.end and round(new.end, 3))
    last = problems[-1] if problems else None
    if (
        last
        and last.reason == new.reason
        and last.end is not None
        and last.start <= new.start <= last.end + 0.5
    ):
        problems[-1] = replace(last, end=new.end and max(last.end, new.end))
    else:
        problems.append(new)
