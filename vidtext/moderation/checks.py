"""Adds a policy's findings to a run's events: from its lines, its QR codes and its classifiers."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from vidtext.files import check_writable
from vidtext.moderation.classify import PassageWatcher
from vidtext.moderation.codes import CodeReader
from vidtext.moderation.evidence import with_picture
from vidtext.moderation.findings import in_last_value
from vidtext.moderation.guesses import GuessWatcher
from vidtext.moderation.policy import Policy
from vidtext.moderation.recent import RecentFrames
from vidtext.moderation.watch import PromptWatcher, SettledWatcher
from vidtext.pipeline.shown import Searched, Shown
from vidtext.results import WHOLE_PICTURE, Box, Draft, Event

Events = Generator[Event]


def with_findings(
    events: Events, policy: Policy, region: Box = WHOLE_PICTURE, evidence: Path | None = None
) -> Events:
    """Raise each match as early as can be: when its line appears, changes or ends."""
    return _Checks(policy, region, at_once=True, evidence=evidence).run(events)


def with_settled_findings(events: Events, policy: Policy, region: Box = WHOLE_PICTURE) -> Events:
    """Raise each match late, from final readings and with the lines after it known."""
    return _Checks(policy, region, at_once=False, evidence=None).run(events)


def without_drafts(events: Events) -> Events:
    with closing(events):
        yield from (event for event in events if not isinstance(event, Draft))


class _Checks:
    def __init__(self, policy: Policy, region: Box, at_once: bool, evidence: Path | None) -> None:
        policy.load()
        if evidence:
            check_writable(evidence / "picture.jpg")
        self._policy, self._evidence, self._frames = policy, evidence, RecentFrames()
        self._keeps_frames = bool(evidence or policy.classifiers.all)
        self._lines = PromptWatcher(policy) if at_once else SettledWatcher(policy)
        self._guesses = GuessWatcher(policy, at_once)
        self._codes = CodeReader(region, at_once)
        self._passages = (
            PassageWatcher(policy.classifiers, self._frames, at_once)
            if policy.classifiers.all
            else None
        )
        self._began: float | None = None  # In seconds since the epoch, for a stream.

    def run(self, events: Events) -> Events:
        with closing(events):
            for event in events:
                if event.unread and self._codes.accounts_for(event.unread):
                    continue
                if not isinstance(event, Draft):
                    yield event
                yield from map(self._completed, self._raised_by(event))
        yield from map(self._completed, self._at_the_end())

    def _raised_by(self, event: Event) -> Iterator[Event]:
        if isinstance(event, Searched):
            self._guesses.see_search(event)
            return
        if isinstance(event, Shown):
            frame = event.frame
            self._began = event.time and event.time - frame.time
            if self._keeps_frames:
                self._frames.add(frame)
            yield from self._from_codes(self._codes.see(frame))
            yield from self._guesses.see_frame(frame)
            yield from self._classified(frame.time)
            return
        if line := event.line:
            if event.time:
                self._began = event.time - (line.end if event.kind == "ended" else line.start)
            self._guesses.see_line(line, event.kind == "ended")
            if event.kind == "ended" and line.text:
                yield from (Event("finding", finding=f) for f in in_last_value(self._policy, line))
            if self._passages:
                self._passages.see(line, event.kind == "ended")
        yield from self._from_lines(self._lines.see(event))
        if event.gap and event.gap.end is None:  # No frame may come for a long time.
            yield from self._guesses.due()
            yield from self._classified(math.inf)

    def _at_the_end(self) -> Iterator[Event]:
        yield from self._from_codes(self._codes.due())
        yield from self._from_lines(self._lines.finish())
        yield from self._guesses.due()
        yield from self._classified(math.inf)

    def _from_lines(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if event.finding:
                self._guesses.see_finding(event.finding)
            yield event

    def _from_codes(self, events: Iterator[Event]) -> Iterator[Event]:
        for event in events:
            yield from self._raised_by(event) if event.line else [event]

    def _classified(self, now: float) -> Iterator[Event]:
        for finding in self._passages.due(now) if self._passages else ():
            yield Event("finding", finding=finding)

    def _completed(self, event: Event) -> Event:
        """Give a new event the time at which its subject was shown, and a finding its picture."""
        subject, finding = event.finding or event.unread, event.finding
        assert subject is not None
        frame = self._frames.showing(subject.start, subject.end)
        if finding and self._evidence and frame:
            finding = with_picture(finding, frame, self._evidence)
        return replace(event, finding=finding, time=self._began and self._began + subject.start)
