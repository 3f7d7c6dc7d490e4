"""Reports for a live watcher, who cannot wait for the end of text that stays up."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from vidtext.results import Draft, Event, Line, Unread
from vidtext.text.scripts import Script
from vidtext.tracking import lines, ticker
from vidtext.tracking.continuity import FLEETING
from vidtext.tracking.reporter import Reporter
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict, judge

_REVIEWS_APART, _UNREAD_STANDS = 0.25, 2.0  # Seconds.


@dataclass
class _Review:
    """What the interim reports have said of a live row."""

    read_at: float = -math.inf
    unread_due: float = math.inf
    unread_told: bool = False


class InterimReporter(Reporter):
    """Also tells of words that join an open line, and of unread text that stands."""

    def __init__(self, min_confidence: float, script: Script | None) -> None:
        super().__init__(min_confidence, script)
        self._reviewed_at = -math.inf
        self._reviews: WeakKeyDictionary[Track, _Review] = WeakKeyDictionary()
        self._drafted: dict[Track, list[Line]] = {}  # A ticker's sentences yet to be announced.

    def events(self, now: float, live: list[Track], final: bool = False) -> list[Event]:
        events = super().events(now, live, final)
        if not final and now - self._reviewed_at >= _REVIEWS_APART:
            self._review(now, live)
        events, self._events = events + self._events, []
        return events

    def _review(self, now: float, live: list[Track]) -> None:
        self._reviewed_at = now
        for track in live:
            if now - track.start < FLEETING:
                continue
            review = self._reviews.setdefault(track, _Review())
            if review.read_at == track.read_at and now < review.unread_due:
                continue
            review.read_at, review.unread_due = track.read_at, math.inf
            unread = self._redraft(track, now)
            if unread and not review.unread_told:
                review.unread_due = min(region.start for region in unread) + _UNREAD_STANDS
            if now >= review.unread_due:
                review.unread_due, review.unread_told = math.inf, True
                self._events += [Event("unread", unread=region) for region in unread]
        self._events.append(Draft("appeared", now=now))

    def _redraft(self, track: Track, now: float) -> list[Unread]:
        """Pass on the words that a row's open lines have gained. Return what it has left unread."""
        verdict = judge(track)
        if verdict is not Verdict.TEXT:
            return [lines.unread_region(track, track.slots)] if verdict is Verdict.UNREAD else []
        if not ticker.is_ticker(track):
            line, unread = self._build(track, track.slots)
            self._draft(track, [line] if line and self._announced.get(track) else [], now)
            return unread
        built = [self._build(track, slots) for slots in ticker.sentences(track)]
        self._draft(track, [line for line, _ in built if line], now)
        # A ticker's words are cut off as they come in; those that stay unread soon leave.
        return [] if track.is_sliding else [region for _, unread in built for region in unread]

    def _draft(self, track: Track, latest: list[Line], now: float) -> None:
        if not latest:
            return
        announced, drafted = self._announced.get(track, []), self._drafted.setdefault(track, [])
        for index, line in enumerate(latest):
            known, at = (
                (announced, index) if index < len(announced) else (drafted, index - len(announced))
            )
            if at == len(known):
                known.append(replace(line, id=next(self._ids)))
            elif line.text != known[at].text:
                known[at] = replace(line, id=known[at].id)
            else:
                continue
            self._events.append(Draft("appeared", known[at], now=now))

    def _new_id(self, track: Track) -> int:
        return self._drafted[track].pop(0).id if self._drafted.get(track) else next(self._ids)

    def _has_open_lines(self, track: Track) -> bool:
        return super()._has_open_lines(track) or track in self._drafted

    def _tell_of(self, track: Track, line: Line) -> None:
        if track.is_growing or line.words[-1].start > line.start:
            self._events.append(Draft("appeared", line, now=track.seen))
        super()._tell_of(track, line)

    def _inherit(self, track: Track, old: Track) -> None:
        if old in self._reviews and self._reviews[old].unread_told:
            self._reviews[track] = _Review(unread_told=True)
        self._withdraw_drafts(old)
        super()._inherit(track, old)

    def _withdraw(self, track: Track) -> None:
        super()._withdraw(track)
        self._withdraw_drafts(track)

    def _withdraw_drafts(self, track: Track) -> None:
        for line in self._drafted.pop(track, []):
            self._events.append(Draft("ended", replace(line, text="", words=()), now=track.end))
