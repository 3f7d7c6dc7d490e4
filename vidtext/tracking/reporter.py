"""Turns tracks into events, each appearance once.

A closed track is held for a moment. It may be a fragment of its neighbour in time, as in a wipe;
it may come back, as a faint watermark does; or it may be one value of a counter.
"""

from collections import deque
from dataclasses import replace
from itertools import count

from vidtext.results import Event, Line, Unread
from vidtext.text.scripts import Script, ScriptMemory
from vidtext.tracking import counters, lines, ticker
from vidtext.tracking.continuity import FLEETING, is_fragile, is_fragment, resumes
from vidtext.tracking.roles import role_of
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict, judge
from vidtext.tracking.votes import Slot

_HOLD, _HOLD_FRAGILE = 0.3, 2.0  # Seconds.


class Reporter:
    def __init__(self, min_confidence: float, script: Script | None) -> None:
        self._min_confidence, self._scripts = min_confidence, ScriptMemory(script)
        self._held: list[Track] = []
        self._recent_tracks: deque[Track] = deque(maxlen=64)
        self._recent_lines: deque[Line] = deque(maxlen=24)
        self._announced: dict[Track, list[Line]] = {}  # Its open lines, first out first.
        self._ids = count()
        self._events: list[Event] = []

    def born(self, track: Track) -> None:
        for old in self._held:
            if resumes(track, old):
                self._held.remove(old)
                self._inherit(track, old)
                if old.legibility > track.legibility and old.size == track.size:
                    shift = (
                        track.rect.x - old.read_rect.x + old.read_offset[0],
                        track.rect.y - old.read_rect.y + old.read_offset[1],
                    )
                    track.slots = [
                        replace(s, word=replace(s.word, rect=s.word.rect.moved(*shift)), end=None)
                        for s in old.slots
                    ]
                for slot in track.slots:
                    slot.start = min(
                        (s.start for s in old.slots if s.word.symbols == slot.word.symbols),
                        default=old.start,
                    )
                return

    def closed(self, track: Track) -> None:
        if judge(track) is not Verdict.NOTHING or self._has_open_lines(track):
            self._held.append(track)

    def joined(self, track: Track, into: Track) -> None:
        if into not in self._announced:
            self._inherit(into, track)
        self._withdraw(track)

    def collapse(self, track: Track) -> None:
        """Make one counter's line of a track and the values before it."""
        values = [value for value in track.earlier_values if value in self._held]
        track.counts_to, track.earlier_values = track.symbols, []
        if values:
            self._inherit(track, values[0])
            track.slots = values[0].slots
        for value in values:
            self._held.remove(value)
            self._withdraw(value)

    def events(self, now: float, live: list[Track], final: bool = False) -> list[Event]:
        """Return what has become certain by `now`."""
        counting = {
            v
            for t in live
            if t.earlier_values and now - t.start <= counters.LONGEST_TICK
            for v in t.earlier_values
        }
        for track in live:
            if track.is_sliding and ticker.is_ticker(track):
                self._advance_ticker(track)
            elif track not in self._announced and self._is_settled(track, now, counting):
                self._announce(track, track.slots)
        for track in self._held[:]:
            if final or (
                now - track.end >= (_HOLD_FRAGILE if is_fragile(track) else _HOLD)
                and track not in counting
            ):
                self._held.remove(track)
                self._finish(track, [*live, *self._held, *self._recent_tracks])
                track.earlier_values = []
                self._recent_tracks.append(track)
        events, self._events = self._events, []
        return events

    @staticmethod
    def _is_settled(track: Track, now: float, counting: set[Track]) -> bool:
        """Whether a live row is surely a line of its own. Its verdict changes only by a reading."""
        recent = now - track.start >= FLEETING and track.read_at > now - 2
        waiting = counters.looks_like_counter(track) and not counting.isdisjoint(
            track.earlier_values
        )
        return recent and not waiting and judge(track) is Verdict.TEXT

    def _inherit(self, track: Track, old: Track) -> None:
        track.start, track.score = min(track.start, old.start), max(track.score, old.score)
        track.frames += old.frames
        if old in self._announced:
            self._announced[track] = self._announced.pop(old)

    def _advance_ticker(self, track: Track) -> None:
        if (track.read_at < track.seen and track.frames % 5) or judge(track) is not Verdict.TEXT:
            return
        *finished, _ = ticker.sentences(track)
        for index, slots in enumerate(finished):
            if index == len(self._announced.get(track, [])) and not self._announce(track, slots):
                break
        for slots in finished:
            if not ticker.has_left(track, slots):
                break
            self._report(track, slots)
            track.slots = [slot for slot in track.slots if all(slot is not gone for gone in slots)]

    def _finish(self, track: Track, neighbours: list[Track]) -> None:
        is_part = any(is_fragment(track, other) for other in neighbours)
        verdict = Verdict.NOTHING if is_part else judge(track)
        if verdict is Verdict.TEXT:
            for slots in ticker.sentences(track) if ticker.is_ticker(track) else [track.slots]:
                self._report(track, slots)
        elif verdict is Verdict.UNREAD:
            self._events.append(Event("unread", unread=lines.unread_region(track, track.slots)))
        self._withdraw(track)

    def _build(self, track: Track, slots: list[Slot]) -> tuple[Line | None, list[Unread]]:
        script = self._scripts.preferred
        line, unread = lines.build(track, slots, -1, script)
        if line and line.confidence < self._min_confidence:
            return None, [Unread(line.start, line.end, line.box, line.words)]
        return line and replace(line, role=role_of(line, self._recent_lines, None)), unread

    def _announce(self, track: Track, slots: list[Slot]) -> bool:
        if line := self._build(track, slots)[0]:
            line = replace(line, id=self._new_id(track))
            self._announced.setdefault(track, []).append(line)
            self._tell_of(track, line)
        return line is not None

    def _tell_of(self, track: Track, line: Line) -> None:
        self._events.append(Event("appeared", line))

    def _new_id(self, track: Track) -> int:
        return next(self._ids)

    def _has_open_lines(self, track: Track) -> bool:
        return track in self._announced

    def _report(self, track: Track, slots: list[Slot]) -> None:
        line, unread = self._build(track, slots)
        self._events += [Event("unread", unread=region) for region in unread]
        if line is None:
            return
        if self._announced.get(track):
            line = replace(line, id=self._announced[track].pop(0).id)
        else:
            line = replace(line, id=self._new_id(track))
            self._events.append(Event("appeared", line))
        self._events.append(Event("ended", line))
        self._recent_lines.append(line)
        self._scripts.note(track.symbols)

    def _withdraw(self, track: Track) -> None:
        """Withdraw lines whose words live on in another: every `appeared` gets its `ended`."""
        self._events += [
            Event("ended", replace(line, text="", words=(), end=round(track.end, 3)))
            for line in self._announced.pop(track, [])
        ]
