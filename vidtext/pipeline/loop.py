"""The one lazy pipeline behind files, images and streams: select, gate, detect, read, track."""

import math
from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from vidtext.detection.find import FoundWord, WordFinder
from vidtext.geometry import Rect
from vidtext.inference.pixels import CELL
from vidtext.media.frame import Frame
from vidtext.options import Options
from vidtext.recognition.read import RowReader
from vidtext.recognition.recognize import Recognizer
from vidtext.results import Event, Problem, Stats
from vidtext.selection.attention import Attention
from vidtext.selection.select import Selector, change
from vidtext.text.scripts import Script
from vidtext.tracking.interim import InterimReporter
from vidtext.tracking.reporter import Reporter
from vidtext.tracking.tracker import Tracker

_HISTORY_SECONDS = 1.4
_HISTORY_BYTES = 150_000_000
_HISTORY_FRAMES = 360
_LONGEST_SKIP = 0.15  # Seconds.
_CODEC_NOISE = 3  # Grey levels in a thumbnail.


@dataclass(frozen=True)
class Stages:
    """The networks. They keep no state, so every run and thread shares them."""

    selector: Selector
    finder: WordFinder
    recognizer: Recognizer
    script: Script | None = None  # Set where the user's languages settle look-alike letters.


class Pipeline:
    """One input's run. Feed it frames in order; it returns events as they become certain."""

    def __init__(self, stages: Stages, options: Options, interim: bool = False) -> None:
        self._stages, self._options = stages, options
        self._reader = RowReader(stages.recognizer)
        reporter = InterimReporter if interim else Reporter
        self._reporter = reporter(options.min_confidence, stages.script)
        self._tracker = Tracker(self._reader, self._reporter)
        self._history: deque[Frame] = deque()
        self._attention: Attention | None = None
        self._examined: Frame | None = None
        self._counts: Counter[str] = Counter()
        self._events: list[Event] = []

    @property
    def stats(self) -> Stats:
        return Stats(**self._counts, crops_read=self._reader.crops_read)

    def feed(self, frame: Frame) -> list[Event]:
        if self._history and self._history[-1].size != frame.size:
            self._close_all(frame.time)
        self._counts["frames"] += 1
        self._attention = self._attention or Attention(self._stages.selector, frame)
        if self._shows_nothing_new(frame):
            self._tracker.hold(frame)
            self._remember(frame)
            return []
        self._examined = frame
        wanted = self._tracker.follow(frame)
        about_to_forget = (
            bool(self._history)
            and self._history_is_full()
            and self._history[0].time > self._attention.swept_at
        )
        wanted += self._attention.regions(frame, self._tracker.known, sweep_now=about_to_forget)
        self._search(frame, wanted)
        self._tracker.settle(frame, self._history)
        self._remember(frame)
        return self._take_events(frame.time)

    def _shows_nothing_new(self, frame: Frame) -> bool:
        """As with most frames of a slide. Even so, votes, sweeps and events soon fall due."""
        last = self._examined
        if last is None or frame.time - last.time >= _LONGEST_SKIP:
            return False
        # A few rows settle it for most frames that differ.
        return all(
            change(frame.thumbnail[rows], last.thumbnail[rows]).max() <= _CODEC_NOISE
            for rows in (np.s_[::CELL], np.s_[:])
        )

    def _remember(self, frame: Frame) -> None:
        while self._history and (
            self._history_is_full()
            or (frame.time - self._history[0].time > _HISTORY_SECONDS and len(self._history) > 1)
        ):
            self._history.popleft()
        self._history.append(frame)

    def flush(self) -> list[Event]:
        """End every open line, at the end of the input or where a stream breaks off."""
        if self._history:
            self._close_all(self._history[-1].end)
        return self._take_events(math.inf)

    def _take_events(self, now: float) -> list[Event]:
        events, self._events = self._events, []
        return events + self._reporter.events(now, self._tracker.live, final=now == math.inf)

    def _close_all(self, time: float) -> None:
        last = self._history.pop()
        if self._attention and self._attention.swept_at < last.time:
            self._search(last, self._attention.sweep(last))
        self._tracker.close_all(time)
        self._history.clear()
        self._attention = self._examined = None

    def _history_is_full(self) -> bool:
        count = len(self._history)
        return count >= _HISTORY_FRAMES or count * self._history[-1].bytes >= _HISTORY_BYTES

    def _search(self, frame: Frame, wanted: list[Rect]) -> None:
        left, top, right, bottom = np.multiply(self._options.region, frame.size * 2).tolist()
        region = Rect.spanning((left, right), (top, bottom), 0.0)
        if not (
            wanted := [
                rect
                for rect in wanted
                if rect.share_inside(region) > 0 or region.share_inside(rect) > 0
            ]
        ):
            return
        self._counts["frames_selected"] += 1
        words = self._stages.finder.find(frame, wanted, self._tracker.known)
        self._counts["frames_detected"] += words is not None
        inside = [w for w in words or [] if left <= w.rect.x <= right and top <= w.rect.y <= bottom]
        fruitful = self._tracker.absorb(frame, self._within_limit(frame, inside), self._history)
        assert self._attention is not None
        self._attention.note_search(frame, fruitful)

    def _within_limit(self, frame: Frame, words: list[FoundWord]) -> list[FoundWord]:
        limit = self._options.limits.words_per_frame
        if len(words) <= limit:
            return words
        self._events.append(
            Event(
                "gap", gap=Problem(f"more than {limit} words in one frame", frame.time, frame.end)
            )
        )
        return sorted(words, key=lambda word: -word.score)[:limit]
