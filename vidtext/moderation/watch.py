"""Applies a policy to lines as they come, following phrases across rows and captions."""

from bisect import bisect_left, bisect_right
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
        line = self._neighbours.lines[line_id]
        for index, passage in enumerate(self._neighbours.passages(line)):
            counts: Counter[tuple[str, int]] = Counter()
            for finding, owners, onwards in _matches(self._policy, passage):
                counts[finding.rule, owners[0]] += 1
                key = finding.rule, counts[finding.rule, owners[0]]
                # A further passage may lack the row that makes the line's own words allowed.
                if line_id not in owners or (index and len(set(owners)) == 1):
                    continue
                if unfinished and self._policy.may_turn_out_allowed(onwards):
                    continue
                if key not in self._reported[owners[0]]:
                    self._reported[owners[0]].add(key)
                    yield finding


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
        finding = Finding(match.kind, match.rule, shown, *_extent([word for _, word in hit]))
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
    """Raise each match as early as can be: when its line appears, or else when it ends."""
    watcher = Watcher(policy)
    with closing(events):
        for event in events:
            yield event
            if event.line is None:
                continue
            watcher.remember(event.line, event.kind == "ended")
            moment = event.line.end if event.kind == "ended" else event.line.start
            for finding in watcher.new_findings(event.line.id, event.kind == "appeared"):
                shown_at = event.time and event.time - moment + finding.start
                yield Event("finding", finding=finding, time=shown_at)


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
