"""Drives one source through the pipeline, and gathers its events into a transcript."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import replace

from vidtext.media.frame import Frame
from vidtext.media.pacing import Pacing
from vidtext.media.source import Source
from vidtext.options import Options
from vidtext.pipeline.loop import Pipeline, Stages
from vidtext.pipeline.shown import Shown
from vidtext.results import Event, Line, Problem, SourceInfo, Unread
from vidtext.tracking.roles import with_roles
from vidtext.transcript import Transcript, numbered

Progress = Callable[[float, float | None], None]
"""Called with the seconds read so far, and the expected total if it is known."""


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
        self._source, self._options, self._paced = source, options, paced
        self._progress, self._stop = progress, stop or threading.Event()
        self._pipeline = Pipeline(stages, options, interim)
        end = options.end if options.end < math.inf else None
        self._info = SourceInfo(source.name, 0.0, 0, 0, options.start, end, options.region)
        self.frame: Frame | None = None  # The latest.

    def events(self) -> Generator[Event, None, None]:
        deadline = self._options.limits.deadline
        due = time.monotonic() + deadline if deadline else None
        items = self._paced(self._source.read())
        with closing(items):
            for item in items:
                if self.frame and (self._stop.is_set() or (due and time.monotonic() > due)):
                    reason = (
                        "interrupted"
                        if self._stop.is_set()
                        else f"past the deadline of {deadline:g} seconds"
                    )
                    yield Event(
                        "gap", gap=Problem(reason, self.frame.end, self._source.expected_duration)
                    )
                    break
                if isinstance(item, Problem):
                    yield Event("gap", gap=item)
                    continue
                if self.frame is None:
                    self._info = replace(self._info, width=item.width, height=item.height)
                self.frame = item
                yield Shown("appeared", frame=item)
                yield from self._pipeline.feed(item)
                if self._progress:
                    self._progress(item.time, self._source.expected_duration)
        yield from self._pipeline.flush()

    def transcript(self, model: str, events: Iterable[Event] | None = None) -> Transcript:
        """Read to the end. A caller that looks at `events()` on their way passes them on here."""
        lines: list[Line] = []
        unread: list[Unread] = []
        problems: list[Problem] = []
        for event in self.events() if events is None else events:
            if event.kind == "ended" and event.line and event.line.text:
                lines.append(event.line)
            elif event.unread:
                unread.append(event.unread)
            elif event.gap:
                add_problem(problems, event.gap)
        duration = round(self.frame.end, 3) if self.frame else 0.0
        return Transcript(
            source=replace(self._info, duration=duration),
            lines=tuple(with_roles(numbered(lines), duration - self._options.start)),
            unread=tuple(sorted(unread, key=lambda region: (region.start, region.box[1]))),
            problems=tuple(problems),
            stats=self._pipeline.stats,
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
