"""Reads a long file in chunks, on as many cores as there are, and links tracks across the seams.

The seams depend on the file alone, and one core reads the same chunks in turn. So the result is
the same for any number of threads.
"""

import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import astuple, dataclass, field, replace
from itertools import groupby, pairwise
from typing import Protocol

from vidtext.assembly.reporter import Reporter
from vidtext.errors import CrashError, InputError, LimitError
from vidtext.geometry import Size
from vidtext.media import pacing
from vidtext.media.container import Media, name_of
from vidtext.media.file import FileSource
from vidtext.media.keyframes import cheap_starts
from vidtext.options import Options
from vidtext.pipeline.batch import PipeCopy
from vidtext.pipeline.loop import FrameLoop, Stages
from vidtext.pipeline.run import Feed, Gathered, Progress, halt_reason
from vidtext.pipeline.workers import Workers
from vidtext.results import Event, Problem, Stats
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict
from vidtext.transcript import Transcript

# Each chunk reads what is on screen anew, so shorter ones would waste more than they share out.
CHUNK_SECONDS = 60.0


class Owner(Protocol):
    """Whatever holds the networks. It is pickled, and loads them anew in each worker."""

    @property
    def stages(self) -> Stages: ...


def chunks_of(media: Media, options: Options) -> tuple[list[Options], float]:
    """Cut the range to be read into about equal parts; just one, if it is short or cannot seek.

    Also return the time at which the last should end.
    """
    starts, duration = cheap_starts(media, options.limits.pixels, 1.5 * CHUNK_SECONDS)
    length = min(duration, options.end) - options.start
    count = round(length / CHUNK_SECONDS)
    if count < 2 or length > options.limits.duration or not starts.size:
        return [options], duration
    wanted = (options.start + length * index / count for index in range(1, count))
    nearest = {float(starts[abs(starts - moment).argmin()]) for moment in wanted}
    first, last = options.start + CHUNK_SECONDS / 4, options.start + length - CHUNK_SECONDS / 4
    seams = sorted(seam for seam in nearest if first < seam < last)
    edges = pairwise([options.start, *seams, options.end])
    return [replace(options, start=start, end=end) for start, end in edges], options.start + length


@dataclass
class Chunk:
    tracks: list[Track] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    stats: Stats = field(default_factory=Stats)
    size: Size = (0, 0)
    end: float = 0.0  # Of the last frame read.


@dataclass(frozen=True)
class ChunkReader:
    owner: Owner
    media: Media
    began: float
    start: float  # Of the first chunk.

    def __call__(
        self,
        options: Options,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Chunk:
        stages, chunk = self.owner.stages, Chunk()
        source = FileSource(self.media, options)
        feed = Feed(source, options, pacing.in_bursts, progress, stop, self.began)
        loop = FrameLoop(stages, options, feed.must_stop)

        def keep_finished() -> None:
            finished = (track for track in loop.take_finished() if track.ending != "void")
            chunk.tracks += [t for t in finished if stages.judge(t) is not Verdict.NOTHING]

        for item in feed.items():
            if isinstance(item, Problem):
                loop.problems.append(item)
            elif loop.feed(item):
                keep_finished()
        loop.flush()
        keep_finished()
        # The frame that is showing at a seam belongs to both chunks, and counts in the first.
        frames = loop.stats.frames - (feed.first_time == options.start > self.start)
        chunk.problems, chunk.stats = loop.problems, replace(loop.stats, frames=frames)
        chunk.size, chunk.end = feed.size, feed.frame.end if feed.frame else 0.0
        return chunk


class ChunkedRun:
    def __init__(
        self,
        owner: Owner,
        media: Media,
        parts: list[Options],
        end: float,
        threads: int,
        progress: Progress | None,
        stop: threading.Event | None,
    ) -> None:
        self._options = replace(parts[0], end=parts[-1].end)
        self._read = ChunkReader(owner, media, time.time(), self._options.start)
        self._parts, self._progress, self._stop = parts, progress, stop
        shareable = isinstance(media, str | os.PathLike | PipeCopy)
        self._processes = min(threads, len(parts)) if shareable else 1
        self._name, self._lock = name_of(media), threading.Lock()
        self._seconds_read: dict[float, float] = {}  # By the chunk's start.
        self._total = end
        self._chunks: list[Chunk] = []

    def transcript(self, model: str) -> Transcript:
        gathered, chunks = Gathered(self._events()), self._chunks
        stats = Stats(*map(sum, zip(*(astuple(chunk.stats) for chunk in chunks), strict=True)))
        end = max(chunk.end for chunk in chunks)
        return gathered.transcript(self._name, chunks[0].size, end, self._options, stats, model)

    def _events(self) -> Iterator[Event]:
        with ExitStack() as stack:
            if self._processes > 1:
                workers = stack.enter_context(Workers(self._read, self._processes))
                chunks = workers.map(lambda part: self._chunk(part, workers), self._parts)
            else:
                chunks = (self._chunk(part, None) for part in self._parts)
            reporter, unseen_until = None, 0.0
            for chunk in chunks:
                stages = self._read.owner.stages
                reporter = reporter or Reporter(
                    stages.judge, self._options.min_confidence, stages.script
                )
                # A file that is cut short says so once, and its later chunks are all empty.
                for problem in chunk.problems:
                    if chunk.stats.frames or problem.start >= unseen_until - 1:
                        yield Event("gap", gap=problem)
                        unseen_until = max(unseen_until, problem.end or math.inf)
                chunk.tracks.sort(key=lambda track: track.start)
                for start, tracks in groupby(chunk.tracks, lambda track: track.start):
                    yield from reporter.events(start, [], list(tracks))
                self._chunks.append(replace(chunk, tracks=[]))
            assert reporter is not None
            yield from reporter.events(math.inf, [], [])

    def _chunk(self, part: Options, workers: Workers[Chunk] | None) -> Chunk:
        def note(seconds: float, _: float | None) -> None:
            with self._lock:
                self._seconds_read[part.start] = seconds - part.start
                if self._progress:
                    self._progress(
                        self._options.start + sum(self._seconds_read.values()), self._total
                    )

        def unseen(reason: str) -> Chunk:
            return Chunk(problems=[Problem(reason, part.start, min(part.end, self._total))])

        is_first, deadline = part is self._parts[0], part.limits.deadline
        late = deadline and time.time() > self._read.began + deadline
        if not is_first and (late or (self._stop and self._stop.is_set())):
            return unseen(halt_reason(deadline if late else None))
        progress = note if self._progress else None
        try:
            if workers:
                return workers.run(part, name=self._name, progress=progress, stop=self._stop)
            return self._read(part, progress, self._stop)
        except InputError as error:
            if is_first or isinstance(error, CrashError | LimitError):
                raise
            return unseen("damaged data")
