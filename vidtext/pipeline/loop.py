"""The frame loop behind files, images and streams: select, gate, detect, read, track."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass

import numpy as np

from vidtext.assembly.interim import InterimReporter
from vidtext.assembly.reporter import Reporter
from vidtext.assembly.style import style_of
from vidtext.detection.find import FoundWord, WordFinder
from vidtext.detection.rows import Row, group_rows
from vidtext.geometry import Rect
from vidtext.inference.pixels import CELL
from vidtext.media.frame import Frame
from vidtext.options import Options
from vidtext.pipeline.reader import Reader
from vidtext.pipeline.shown import Searched
from vidtext.recognition.read import Reading
from vidtext.recognition.recognize import Recognizer
from vidtext.results import Event, Problem, Stats
from vidtext.selection.regions import RegionPicker, Regions
from vidtext.selection.select import Selector, change
from vidtext.text.scripts import Script
from vidtext.tracking.covered import touches, without
from vidtext.tracking.observation import Request
from vidtext.tracking.track import Track
from vidtext.tracking.tracker import Tracker
from vidtext.tracking.verdict import Judge, Verdict

_LONGEST_SKIP = 0.15  # Seconds.
_CODEC_NOISE = 3  # Grey levels in a thumbnail.
_MOST_STYLED = 12  # Rows in one frame. More are a slide or a table, whose colours matter little.


@dataclass(frozen=True)
class Stages:
    """The networks. They keep no state, so every run and thread shares them."""

    selector: Selector
    finder: WordFinder
    recognizer: Recognizer
    judge: Judge
    script: Script | None = None  # Set where the user's languages settle look-alike letters.


class FrameLoop:
    """Turns frames into tracks. Feed it frames in order."""

    def __init__(
        self, stages: Stages, options: Options, must_stop: Callable[[], bool] = lambda: False
    ) -> None:
        self._stages, self._options, self._must_stop = stages, options, must_stop
        self._read = Reader(stages.recognizer, must_stop)
        self._state: tuple[Tracker, RegionPicker] | None = None
        self._examined: Frame | None = None
        self._counts: Counter[str] = Counter()
        self._finished: list[Track] = []
        self.problems: list[Problem] = []  # For the caller to take.
        self.searched: Searched | None = None  # The same.

    @property
    def stats(self) -> Stats:
        return Stats(**self._counts, crops_read=self._read.rows.crops_read)

    @property
    def live(self) -> list[Track]:
        return self._state[0].tracks if self._state else []

    def take_finished(self) -> list[Track]:
        finished, self._finished = self._finished, []
        return finished + (self._state[0].take_finished() if self._state else [])

    def feed(self, frame: Frame) -> bool:
        """Returns False for a frame that is like the one before, and so changes nothing."""
        if self._examined and self._examined.size != frame.size:
            self.flush(frame.time)
        self._counts["frames"] += 1
        self._state = tracker, picker = self._state or (
            Tracker(frame, self._stages.judge),
            RegionPicker(self._stages.selector, frame),
        )
        if self._shows_nothing_new(frame):
            tracker.hold(frame)
            return False
        is_first, self._examined = self._examined is None, frame
        tracker.confirm(self._read_for(tracker, tracker.follow(frame)))
        history = tracker.history
        about_to_forget = history.is_full and history.oldest > picker.swept_at
        closely = is_first or tracker.has_new_signs
        regions = picker.regions(frame, lambda: tracker.moving, about_to_forget or closely)
        self._search(frame, regions, closely)
        return True

    def flush(self, time: float | None = None) -> None:
        """End every track, at the end of the input or where a stream breaks off."""
        if self._state:
            tracker, picker = self._state
            last = tracker.history.frame
            tracker.confirm(self._read_for(tracker, tracker.look_last()))
            self._search(last, picker.sweep(last, in_full=True))
            tracker.end_all(last.end if time is None else time)
            self._finished = self.take_finished()
        self._state = self._examined = None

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

    def _search(self, frame: Frame, selected: Regions, closely: bool = False) -> None:
        assert self._state is not None
        tracker, picker = self._state
        wanted = Regions(tracker.wanted + selected.fresh, selected.restless)
        words, rows = [], []
        if any(wanted) and not self._must_stop():
            words = self._find(tracker.view, wanted, tracker.known, closely)
            if on_top := self._look_on_top(tracker, rows := group_rows(words)):
                wanted = Regions(wanted.fresh + on_top, wanted.restless)
                words = self._find(tracker.view, wanted, tracker.known, closely)
                rows = group_rows(words)
        readings = self._read_for(tracker, tracker.plan(rows))
        tracker.update(readings)
        if words and readings:
            recognizer = self._stages.recognizer
            self.searched = Searched(
                "appeared", frame=frame, words=words, readings=readings, recognizer=recognizer
            )
        if any(wanted):
            picker.note_search(
                frame, any(r.legibility > 0.8 and len(r.symbols) > 2 for r in readings)
            )
        if len(fresh := tracker.just_cleared) <= _MOST_STYLED:
            for track, rect in fresh:
                if self._stages.judge(track) is Verdict.TEXT and not track.is_scene_text:
                    track.style = astuple(style_of(frame, rect))

    def _read_for(self, tracker: Tracker, requests: list[Request]) -> list[Reading]:
        return self._read(tracker.view, requests) if requests else []

    def _look_on_top(self, tracker: Tracker, detected: list[Row]) -> list[Rect]:
        """Erase the rows that new text may lie on, and read what is left. Return where it does."""
        if not (below := tracker.maybe_covered(detected)):
            return []
        view, places = without(tracker.view, below), [follower.rect for follower in below]
        rows = group_rows(self._find(view, Regions(places, []), [], False))
        requests = [Request(r.rect) for r in rows if any(touches(r.rect, x) for x in places)]
        return tracker.cover(below, self._read(view, requests))

    def _find(
        self, frame: Frame, wanted: Regions, known: list[Rect], closely: bool
    ) -> list[FoundWord]:
        left, top, right, bottom = np.multiply(self._options.region, frame.size * 2).tolist()
        region = Rect.spanning((left, right), (top, bottom), 0.0)
        wanted = Regions(
            *([rect for rect in rects if rect.overlap(region) > 0] for rects in wanted)
        )
        if not any(wanted):
            return []
        self._counts["frames_selected"] += 1
        found = self._stages.finder.find(frame, wanted, known, closely)
        self._counts["frames_detected"] += found is not None
        words = [w for w in found or [] if left <= w.rect.x <= right and top <= w.rect.y <= bottom]
        if len(words) > (limit := self._options.limits.words_per_frame):
            reason = f"more than {limit} words in one frame"
            self.problems.append(Problem(reason, frame.time, frame.end))
            return sorted(words, key=lambda word: -word.score)[:limit]
        return words


class Pipeline:
    """Turns frames into events, and returns those as they become certain."""

    def __init__(
        self,
        stages: Stages,
        options: Options,
        interim: bool = False,
        must_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self.loop = FrameLoop(stages, options, must_stop)
        reporter = InterimReporter if interim else Reporter
        self._reporter = reporter(stages.judge, options.min_confidence, stages.script)

    def feed(self, frame: Frame) -> list[Event]:
        return self._events(frame.time) if self.loop.feed(frame) else []

    def flush(self) -> list[Event]:
        self.loop.flush()
        return self._events(math.inf)

    def _events(self, now: float) -> list[Event]:
        events = [Event("gap", gap=problem) for problem in self.loop.problems]
        events += filter(None, [self.loop.searched])
        self.loop.problems, self.loop.searched = [], None
        return events + self._reporter.events(now, self.loop.live, self.loop.take_finished())
