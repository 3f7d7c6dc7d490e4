"""Applies a policy to lines as they come, following phrases across rows and captions."""

from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import accumulate

from vidtext.moderation.neighbours import REMEMBERED_LINES, Neighbours
from vidtext.moderation.policy import Policy
from vidtext.results import Box, Event, Finding, Line, Word, enclosing

Events = Generator[Event, None, None]


class Watcher:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._neighbours = policy, Neighbours()
        # By the line in which a match begins: its rule, and which of that rule's matches it is.
        self._reported: dict[int, set[tuple[str, int]]] = defaultdict(set)

    def remember(self, line: Line, ended: bool) -> None:
        if (forgotten := self._neighbours.remember(line, ended)) is not None:
            self._reported.pop(forgotten, None)

    def new_findings(self, line_id: int, unfinished: bool = False) -> Iterator[Finding]:
        """Yield the matches that touch a line, each once. An unfinished line may gain words."""
        passage = self._neighbours.passage(self._neighbours.lines[line_id])
        words = [(owner.id, word) for owner in passage for word in owner.words]
        # A contact detail must not run on into the next row, as two numbers would.
        texts = [
            word.text + ("\n" if word is owner.words[-1] else " ")
            for owner in passage
            for word in owner.words
        ]
        text, starts = "".join(texts), [0, *accumulate(map(len, texts))]
        counts: Counter[tuple[str, int]] = Counter()
        for match in self._policy.matches(text):
            hit = [
                w
                for w, start, stop in zip(words, starts, starts[1:], strict=False)
                if start < match.stop and match.start < stop - 1
            ]
            first = hit[0][0]
            counts[match.rule, first] += 1
            key = match.rule, counts[match.rule, first]
            if key in self._reported[first] or all(owner != line_id for owner, _ in hit):
                continue
            if unfinished and self._policy.may_turn_out_allowed(match.rule):
                continue
            self._reported[first].add(key)
            shown = text[match.start : match.stop].replace("\n", " ")
            yield Finding(match.kind, match.rule, shown, *_extent([w for _, w in hit]))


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
    with closing(events):
        for event in events:
            yield event
            if event.line is None:
                continue
            watcher.remember(event.line, event.kind == "ended")
            for finding in watcher.new_findings(event.line.id, event.kind == "appeared"):
                yield Event("finding", finding=finding, time=event.time)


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
