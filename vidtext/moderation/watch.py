"""Applies a policy to lines as they come, following phrases across rows and captions."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import accumulate

from vidtext.moderation.policy import Policy
from vidtext.passages import caption_distance, row_distance
from vidtext.results import Box, Event, Finding, Line, Word, enclosing

_REMEMBERED_LINES = 150
_CONTEXT_WORDS = 24  # On either side of a line.

Events = Generator[Event, None, None]
Key = tuple[str, int, int]
"""A rule, the line in which its match begins, and how many of its matches precede it there."""


class Watcher:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._lines: dict[int, Line] = {}
        self._ended: deque[int] = deque()

    def remember(self, line: Line, ended: bool) -> None:
        """Take note of a line's latest state."""
        self._lines[line.id] = line if ended else replace(line, end=math.inf)
        if ended:
            self._ended.append(line.id)
        if len(self._ended) > _REMEMBERED_LINES:
            del self._lines[self._ended.popleft()]

    def knows(self, line_id: int) -> bool:
        return line_id in self._lines

    def findings(self, line_id: int) -> Iterator[tuple[Key, Finding]]:
        """Yield the matches that touch a line."""
        line = self._lines[line_id]
        passage = [
            *self._chain(line, forwards=False)[::-1],
            line,
            *self._chain(line, forwards=True),
        ]
        words = [(owner.id, word) for owner in passage for word in owner.words]
        # A contact detail must not run on into the next row, as two numbers would.
        texts = [
            word.text + ("\n" if word is owner.words[-1] else " ")
            for owner in passage
            for word in owner.words
        ]
        text, starts = "".join(texts), [0, *accumulate(map(len, texts))]
        counts: dict[tuple[str, int], int] = {}
        for match in self._policy.matches(text):
            hit = [
                w
                for w, start, stop in zip(words, starts, starts[1:], strict=False)
                if start < match.stop and match.start < stop - 1
            ]
            place = match.rule, hit[0][0]
            counts[place] = counts.get(place, -1) + 1
            if any(owner == line_id for owner, _ in hit):
                shown = text[match.start : match.stop].replace("\n", " ")
                yield (
                    (*place, counts[place]),
                    Finding(match.kind, match.rule, shown, *_extent([w for _, w in hit])),
                )

    def _chain(self, line: Line, forwards: bool) -> list[Line]:
        chain, words = {line.id: line}, 0
        while words < _CONTEXT_WORDS:
            others = [
                other for other in self._lines.values() if other.words and other.id not in chain
            ]
            for distance in (row_distance, caption_distance):
                measured = [
                    (distance(line, o) if forwards else distance(o, line), o) for o in others
                ]
                if links := [
                    (d, o.box[1] if forwards else -o.box[1], o.id)
                    for d, o in measured
                    if d is not None
                ]:
                    break
            else:
                break
            line = self._lines[min(links)[2]]
            if distance is caption_distance:
                line = self._end_of_caption(line, others, top=forwards)
            chain[line.id] = line
            words += len(line.words)
        return list(chain.values())[1:]

    @staticmethod
    def _end_of_caption(line: Line, others: list[Line], top: bool) -> Line:
        """A caption is entered by its top row, and left by its bottom one."""
        rows = [o for o in others if abs(o.start - line.start) < 0.1]
        rows = [
            o for o in rows if (row_distance(o, line) if top else row_distance(line, o)) is not None
        ]
        return rows[0] if rows else line


def _extent(words: list[Word]) -> tuple[float, float, Box, float]:
    box = enclosing(word.box for word in words)
    return (
        min(w.start for w in words),
        max(w.end for w in words),
        box,
        min(w.confidence for w in words),
    )


def with_findings(events: Events, policy: Policy) -> Events:
    """Raise each match as early as can be: when its line appears, or else when it ends."""
    watcher = Watcher(policy)
    reported: set[Key] = set()
    with closing(events):
        for event in events:
            yield event
            if event.line is None:
                continue
            watcher.remember(event.line, event.kind == "ended")
            reported = {key for key in reported if watcher.knows(key[1])}
            for key, finding in watcher.findings(event.line.id):
                too_early = event.kind == "appeared" and policy.may_turn_out_allowed(finding.rule)
                if key not in reported and not too_early:
                    reported.add(key)
                    yield Event("finding", finding=finding, time=event.time)


def with_settled_findings(events: Events, policy: Policy) -> Events:
    """Raise each match late, from final readings and with the lines after it known."""
    watcher = Watcher(policy)
    waiting: deque[int] = deque()
    reported: set[Key] = set()

    def settle(keep: int) -> Iterator[Event]:
        while len(waiting) > keep:
            for key, finding in watcher.findings(waiting.popleft()):
                if key not in reported:
                    reported.add(key)
                    yield Event("finding", finding=finding)

    with closing(events):
        for event in events:
            yield event
            if event.line:
                watcher.remember(event.line, event.kind == "ended")
            if event.line and event.kind == "ended":
                waiting.append(event.line.id)
                yield from settle(keep=_REMEMBERED_LINES // 2)
    yield from settle(keep=0)
