"""Applies a policy to lines as they come, following phrases across rows and captions."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import accumulate

from vidtext.moderation.neighbours import REMEMBERED_LINES, Neighbours
from vidtext.moderation.policy import Policy
from vidtext.results import Box, Draft, Event, Finding, Line, Word, enclosing

Events = Generator[Event, None, None]
# Seconds without a change, after which a line's last word is whole, and no more will follow it.
_WORD_PAUSE, _PHRASE_PAUSE = 1.2, 3.0


class Watcher:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._neighbours = policy, Neighbours()
        # By the line in which a match begins: its rule, and which of that rule's matches it is.
        self._reported: dict[int, set[tuple[str, int]]] = defaultdict(set)
        self._changed_at: dict[int, float] = {}
        self._put_off: dict[int, float] = {}  # By line: when to look again.

    def remember(self, line: Line, ended: bool) -> None:
        if ended:
            self._changed_at.pop(line.id, None)
            self._put_off.pop(line.id, None)
        if (forgotten := self._neighbours.remember(line, ended)) is not None:
            self._reported.pop(forgotten, None)

    def redraft(self, line: Line, now: float) -> None:
        self._changed_at[line.id] = now
        self.remember(line, ended=False)

    def due(self, now: float) -> list[int]:
        """Return the lines with a match that has waited long enough for what might follow it."""
        return [line_id for line_id, when in self._put_off.items() if when <= now]

    def new_findings(self, line_id: int, now: float = math.inf) -> Iterator[Finding]:
        """Yield the matches that touch a line, each once. Give `now` if it may still grow."""
        line = self._neighbours.lines[line_id]
        self._put_off.pop(line_id, None)
        for index, passage in enumerate(self._neighbours.passages(line)):
            counts: Counter[tuple[str, int]] = Counter()
            for finding, owners, onwards in _matches(self._policy, passage):
                counts[finding.rule, owners[0]] += 1
                key = finding.rule, counts[finding.rule, owners[0]]
                # A further passage may lack the row that makes the line's own words allowed.
                if line_id not in owners or (index and len(set(owners)) == 1):
                    continue
                if key in self._reported[owners[0]]:
                    continue
                if now < (sure_at := self._sure_at(line, finding, onwards)):
                    self._put_off[line_id] = min(sure_at, self._put_off.get(line_id, math.inf))
                    continue
                self._reported[owners[0]].add(key)
                yield finding

    def _sure_at(self, line: Line, finding: Finding, onwards: str) -> float:
        """A word that is being typed may grow into another, or into an allowed phrase."""
        if self._policy.may_turn_out_allowed(onwards):
            return self._changed_at.get(line.id, line.start) + _PHRASE_PAUSE
        if line.id in self._changed_at and " " not in onwards[len(finding.text) :]:
            return self._changed_at[line.id] + _WORD_PAUSE
        return -math.inf


def _matches(policy: Policy, passage: list[Line]) -> Iterator[tuple[Finding, list[int], str]]:
    """Yield each match, the line of each of its words, and the text from it to its row's end."""
    words = [(owner.id, word) for owner in passage for word in owner.words]
    # A contact detail must not run on into the next row, as two numbers would.
    texts = [
        word.text + ("\n" if word is owner.words[-1] else " ")
        for owner in passage
        for word in owner.words
    ]
    text, starts = "".join(texts), [0, *accumulate(map(len, texts))]
    for match in policy.matches(text):
        hit = words[bisect_right(starts, match.start) - 1 : bisect_left(starts, match.stop)]
        shown = text[match.start : match.stop].replace("\n", " ")
        finding = Finding(
            match.kind,
            str(match.rule),
            shown,
            *_extent([word for _, word in hit]),
            category=getattr(match.rule, "category", None),
            severity=getattr(match.rule, "severity", None),
        )
        onwards = text[match.start : text.index("\n", match.stop)]
        yield finding, [owner for owner, _ in hit], onwards


def _extent(words: list[Word]) -> tuple[float, float, Box, float]:
    box = enclosing(word.box for word in words)
    return (
        min(w.start for w in words),
        max(w.end for w in words),
        box,
        min(w.confidence for w in words),
    )


def with_findings(events: Events, policy: Policy) -> Events:
    """Raise each match as early as can be: when its line appears, changes or ends."""
    watcher = Watcher(policy)
    began = None  # In seconds since the epoch, for a stream.
    with closing(events):
        for event in events:
            if not isinstance(event, Draft):
                yield event
            if line := event.line:
                ended = event.kind == "ended"
                began = event.time and event.time - (line.end if ended else line.start)
                if isinstance(event, Draft) and not ended:
                    watcher.redraft(line, event.now)
                else:
                    watcher.remember(line, ended)
                now, line_ids = math.inf if ended else line.start, [line.id]
            elif isinstance(event, Draft):
                now, line_ids = event.now, watcher.due(event.now)
            else:
                continue
            for line_id in line_ids:
                for finding in watcher.new_findings(line_id, now):
                    shown_at = None if began is None else began + finding.start
                    yield Event("finding", finding=finding, time=shown_at)


def without_drafts(events: Events) -> Events:
    with closing(events):
        yield from (event for event in events if not isinstance(event, Draft))


def with_settled_findings(events: Events, policy: Policy) -> Events:
    """Raise each match late, from final readings and with the lines after it known."""
    watcher = Watcher(policy)
    waiting: deque[int] = deque()

    def settle(keep: int) -> Iterator[Event]:
        while len(waiting) > keep:
            for finding in watcher.new_findings(waiting.popleft()):
                yield Event("finding", finding=finding)

    with closing(events):
        for event in events:
            yield event
            if event.line:
                watcher.remember(event.line, event.kind == "ended")
            if event.line and event.kind == "ended":
                waiting.append(event.line.id)
                yield from settle(keep=REMEMBERED_LINES // 2)
    yield from settle(keep=0)
