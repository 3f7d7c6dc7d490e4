"""Gathers lines into passages, and puts each with its picture before a policy's classifiers."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from PIL import Image

from vidtext.assembly.layout import by_start_and_reading_order
from vidtext.assembly.passages import caption_distance, joined
from vidtext.media.frame import Frame
from vidtext.moderation.classifiers import Classifiers
from vidtext.moderation.findings import extent
from vidtext.moderation.recent import RecentFrames
from vidtext.results import Finding, Line, Word

_TOGETHER = 0.2  # Seconds between the starts of a passage's lines.
_QUIET, _LONGEST_WAIT = 0.3, 2.0  # Seconds without a change, and with changes, before scoring.
_MOST_WORDS, _LEAD_IN_WORDS = 120, 24
_SENTENCE_ENDS = tuple(".!?。！？؟।")


@dataclass(eq=False)
class _Passage:
    """The lines that come on screen together, such as a cue's rows or both halves of a meme."""

    start: float
    after: _Passage | None  # The caption that it takes over from.
    lines: dict[int, Line] = field(default_factory=dict)
    open: set[int] = field(default_factory=set)
    lead_in: list[Word] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)  # Those over their threshold.
    told: set[str] = field(default_factory=set)
    frame: Frame | None = None
    changed_at: float = -math.inf
    unscored_since: float = math.inf

    @property
    def own_words(self) -> list[Word]:
        in_order = by_start_and_reading_order(list(self.lines.values()))
        return [word for line in in_order for word in line.words]

    @property
    def text(self) -> str:
        return joined(word.text for word in [*self.lead_in, *self.own_words])


class PassageWatcher:
    def __init__(self, classifiers: Classifiers, frames: RecentFrames, at_once: bool) -> None:
        """`at_once` raises a finding when it is scored, rather than when its passage has gone."""
        self._classifiers, self._frames, self._at_once = classifiers, frames, at_once
        self._latest: deque[_Passage] = deque(maxlen=16)
        self._of_line: dict[int, _Passage] = {}  # The open lines.
        self._waiting: dict[_Passage, None] = {}  # An ordered set.
        self._now = 0.0

    def see(self, line: Line, ended: bool) -> None:
        passage = self._of_line.pop(line.id, None) or self._passage_for(line)
        known = passage.lines.get(line.id)
        passage.lines[line.id] = line
        passage.open.discard(line.id)
        if not ended:
            passage.open.add(line.id)
            self._of_line[line.id] = passage
        if line.words and (not known or known.text != line.text):
            passage.changed_at = self._now
            passage.unscored_since = min(passage.unscored_since, self._now)
            passage.frame = self._frames.showing(line.words[-1].start, line.words[-1].end)
        self._waiting[passage] = None

    def due(self, now: float = math.inf) -> Iterator[Finding]:
        self._now = now
        for passage in list(self._waiting):
            if passage.unscored_since < math.inf:
                if now < min(passage.changed_at + _QUIET, passage.unscored_since + _LONGEST_WAIT):
                    continue
                self._score(passage)
            del self._waiting[passage]
            if self._at_once or not passage.open:
                yield from _new_findings(passage)

    def _passage_for(self, line: Line) -> _Passage:
        for passage in self._latest:
            words = sum(len(other.words) for other in passage.lines.values())
            if abs(passage.start - line.start) < _TOGETHER and words < _MOST_WORDS:
                return passage
        earlier = (
            passage
            for passage in reversed(self._latest)
            if any(caption_distance(x, line) is not None for x in passage.lines.values())
        )
        self._latest.append(passage := _Passage(line.start, next(earlier, None)))
        return passage

    def _score(self, passage: _Passage) -> None:
        # A sentence may run over several captions. One that was flagged is not flagged again.
        if (earlier := passage.after) and not earlier.scores:
            said = [*earlier.lead_in, *earlier.own_words][-_LEAD_IN_WORDS:]
            ends = [n for n, word in enumerate(said, 1) if word.text.endswith(_SENTENCE_ENDS)]
            passage.lead_in = said[max(ends, default=0) :]
        frame, words = passage.frame, passage.own_words
        passage.after, passage.frame, passage.unscored_since = None, None, math.inf
        if not any(char.isalpha() for word in words for char in word.text):
            return
        # A subtitle track has no picture.
        picture = (
            Image.fromarray(frame.scaled(*frame.size)) if frame else Image.new("RGB", (64, 64))
        )
        for label, score in self._classifiers.over_threshold(passage.text, picture):
            passage.scores[label] = max(score, passage.scores.get(label, 0))


def _new_findings(passage: _Passage) -> Iterator[Finding]:
    labels = [label for label in passage.scores if label not in passage.told]
    if not labels or not (words := passage.own_words):
        return
    passage.told.update(labels)
    for label in labels:
        yield Finding(
            "classifier", label, passage.text, *extent(words), score=round(passage.scores[label], 4)
        )
