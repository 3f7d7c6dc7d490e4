"""Applies a policy's rules to lines as they come, following phrases across rows and captions."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace

from vidtext.moderation.findings import Placed, garbled, line_of, matches_in
from vidtext.moderation.neighbours import REMEMBERED_LINES, Neighbours
from vidtext.moderation.policy import Policy
from vidtext.results import Draft, Event, Line, Unread

# Seconds without a change, after which a line's last word is whole, and no more will follow it.
_WORD_PAUSE, _PHRASE_PAUSE = 1.2, 3.0
_SHORTEST_IN_UNREAD = 5  # Letters. Gibberish often spells shorter terms.


class _Watcher:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._neighbours = policy, Neighbours()
        # By the line in which a match begins: its rule, which of that rule's matches it is, and
        # whether it is sure.
        self._reported: dict[int, set[tuple[str, int, bool]]] = defaultdict(set)
        self._in_unread: deque[tuple[str, float]] = deque(maxlen=REMEMBERED_LINES)
        self._changed_at: dict[int, float] = {}
        self._put_off: dict[int, float] = {}  # By line: when to look again.

    def _remember(self, line: Line, ended: bool) -> None:
        if ended:
            self._changed_at.pop(line.id, None)
            self._put_off.pop(line.id, None)
        if (forgotten := self._neighbours.remember(line, ended)) is not None:
            self._reported.pop(forgotten, None)

    def _check(self, line_id: int, now: float = math.inf) -> Iterator[Event]:
        """Yield the matches that touch a line, each once. Give `now` if it may still grow."""
        line = self._neighbours.lines[line_id]
        self._put_off.pop(line_id, None)
        doubts = list(garbled(line, self._policy.fewest_letters)) if now == math.inf else []
        # A QR code's contents read on from nothing.
        for index, passage in enumerate(
            self._neighbours.passages(line) if line_id >= 0 else [[line]]
        ):
            counts: Counter[tuple[str, int, bool]] = Counter()
            for match in matches_in(self._policy, passage, line_id):
                finding, owners = match.finding, match.owners
                counts[finding.rule, owners[0], match.sure] += 1
                key = finding.rule, counts[finding.rule, owners[0], match.sure], match.sure
                # A further passage may lack the row that makes the line's own words allowed.
                if line_id not in owners or (index and len(set(owners)) == 1):
                    continue
                doubts = [doubt for doubt in doubts if doubt.text not in match.onwards.split()[:1]]
                if {key, (*key[:2], True)} & self._reported[owners[0]]:
                    continue
                if now < (sure_at := self._sure_at(line, match)):
                    self._put_off[line_id] = min(sure_at, self._put_off.get(line_id, math.inf))
                    continue
                self._reported[owners[0]].add(key)
                if not match.sure:
                    yield Event("unread", unread=match.doubt())
                else:
                    view = "main" if line_id >= 0 else "QR code"
                    yield Event("finding", finding=replace(finding, view=view))
        yield from (Event("unread", unread=doubt) for doubt in doubts)

    def _sure_at(self, line: Line, match: Placed) -> float:
        """A word that is being typed may grow into another, or into an allowed phrase.

        A doubtful one may yet be read better.
        """
        if not match.sure or self._policy.may_turn_out_allowed(match.onwards):
            return self._changed_at.get(line.id, line.start) + _PHRASE_PAUSE
        if line.id in self._changed_at and " " not in match.onwards[len(match.finding.text) :]:
            return self._changed_at[line.id] + _WORD_PAUSE
        return -math.inf

    def _check_unread(self, unread: Unread | None) -> Iterator[Event]:
        """Text that is not fit for a transcript may still plainly hold a term."""
        if not unread or not unread.words:
            return
        for match in matches_in(self._policy, [line_of(unread.words, 0)], 0):
            found, key = match.finding, (match.finding.rule, unread.start)
            is_plain = (
                match.sure and found.kind == "term" and len(found.text) >= _SHORTEST_IN_UNREAD
            )
            if is_plain and key not in self._in_unread:  # Text that stands is reported twice.
                self._in_unread.append(key)
                yield Event("finding", finding=found)


class PromptWatcher(_Watcher):
    def see(self, event: Event) -> Iterator[Event]:
        yield from self._check_unread(event.unread)
        if line := event.line:
            ended = event.kind == "ended"
            if isinstance(event, Draft) and not ended:
                self._changed_at[line.id] = event.now
            self._remember(line, ended)
            yield from self._check(line.id, math.inf if ended else line.start)
        elif isinstance(event, Draft):
            for line_id in [id for id, when in self._put_off.items() if when <= event.now]:
                yield from self._check(line_id, event.now)

    def finish(self) -> Iterator[Event]:
        return iter(())


class SettledWatcher(_Watcher):
    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._waiting: deque[int] = deque()

    def see(self, event: Event) -> Iterator[Event]:
        yield from self._check_unread(event.unread)
        if event.line:
            self._remember(event.line, event.kind == "ended")
        if event.line and event.kind == "ended":
            self._waiting.append(event.line.id)
            yield from self.finish(keep=REMEMBERED_LINES // 2)

    def finish(self, keep: int = 0) -> Iterator[Event]:
        while len(self._waiting) > keep:
            yield from self._check(self._waiting.popleft())
