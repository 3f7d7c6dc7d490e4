"""Turns tracks into events, each appearance once.

A track is announced when it has stood for a moment. When it ends it is held for a moment too, since
another track may turn out to be the rest of it.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import count

from vidtext.assembly import lines, ticker
from vidtext.assembly.linking import link, longest_gap, surroundings
from vidtext.assembly.roles import role_of
from vidtext.geometry import RectIndex
from vidtext.results import Draft, Event, Line, Unread
from vidtext.text.scripts import Script, ScriptMemory
from vidtext.tracking import counters
from vidtext.tracking.parameters import BRIEF, LEAST_LINK, LONGEST_TICK
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Judge, Verdict
from vidtext.tracking.votes import Characters, Text, spelled

_TICKER_REVIEWS = 0.2  # Seconds apart.


@dataclass
class Told:
    """What has been said of a track."""

    lines: list[Line] = field(default_factory=list)  # Its open lines, first out first.
    announced: int = 0  # How many of those have had their `appeared`; the rest are only drafts.
    reviewed: Text | None = None  # Its text when that was last looked at, and the time.
    reviewed_at: float = 0.0
    drafted: Text | None = None
    unread_due: float | None = None  # When to tell of its unread part; infinite once told.


class Reporter:
    def __init__(self, judge: Judge, min_confidence: float, script: Script | None) -> None:
        self._judge, self._min_confidence = judge, min_confidence
        self._scripts = ScriptMemory(script)
        self._open: dict[Track, Told] = {}  # The tracks that are up or held.
        self._recent_lines: deque[Line] = deque(maxlen=24)
        self._ids = count()
        self._events: list[Event] = []

    def events(self, now: float, live: list[Track], finished: list[Track]) -> list[Event]:
        """Return what has become certain by `now`; everything, if that is infinite."""
        settled = [
            track
            for track in live
            if track not in self._open and (now - track.start >= BRIEF or track.last_text)
        ]
        arrivals = []
        for track in finished + settled:
            if track.ending != "void" and self._judge(track) is not Verdict.NOTHING:
                self._open.setdefault(track, Told())
                arrivals.append(track)
            elif track in self._open:
                self._withdraw(track)
        if arrivals:
            self._link(arrivals)
        counting = [
            t
            for t in (*live, *self._open)
            if t.earlier_values and now - t.start <= LONGEST_TICK + BRIEF
        ]
        # A line's successor is announced before that line is closed, as it may be the next word.
        for track, told in sorted(self._open.items(), key=lambda item: item[0].ending is not None):
            if track.ending and now - track.end >= max(longest_gap(track), BRIEF):
                if not any(_is_value_of(track, counter) for counter in counting):
                    self._finish(track)
            elif track.duration >= BRIEF and not (counting and _waits(track, counting)):
                self._review(track, told, now)
        self._after_review(now)
        events, self._events = self._events, []
        return events

    def _link(self, arrivals: list[Track]) -> None:
        """Join each track to its best match, for as long as it has one."""
        if all(track.ending is None for track in self._open):
            return
        ends = RectIndex((surroundings(t, t.end), t) for t in self._open if t.ending)
        starts = RectIndex((t.rect_at(t.start), t) for t in self._open)
        for track in sorted(arrivals, key=lambda track: track.start):
            while track in self._open:
                pairs = [(old, track) for old in ends.near(surroundings(track, track.start))]
                if track.ending:
                    pairs += [
                        (track, new)
                        for new in starts.near(surroundings(track, track.end))
                        if new not in arrivals
                    ]
                links = (link(*pair) for pair in pairs if all(t in self._open for t in pair))
                best = max(links, key=lambda x: (x.score, -x.old.start), default=None)
                if best is None or best.score <= LEAST_LINK:
                    break
                track = best.joined()
                gone = best.old if track is best.new else best.new
                earlier, later = self._open[best.old], self._open[best.new]
                self._open[track], self._open[gone] = (
                    (earlier, later) if earlier.lines or not later.lines else (later, earlier)
                )
                self._withdraw(gone)

    def _review(self, track: Track, told: Told, now: float) -> None:
        """Announce a track, or those sentences of a ticker that are whole."""
        if track.is_ticker:
            if now - told.reviewed_at >= _TICKER_REVIEWS and self._judge(track) is Verdict.TEXT:
                told.reviewed_at = now
                self._advance_ticker(track, told)
        elif not told.announced and told.reviewed is not track.text:
            told.reviewed = track.text
            if self._judge(track) is Verdict.TEXT:
                self._announce(track, track.text.characters)

    def _after_review(self, now: float) -> None:
        pass

    def _advance_ticker(self, track: Track, told: Told) -> None:
        whole = ticker.sentences(track)[:-1]
        for characters in whole[told.announced :]:
            if not self._announce(track, characters):
                break
        for characters in whole:
            if not ticker.has_left(track, characters):
                break
            self._report(track, characters)
            track.forget((characters[0].left, characters[-1].right))

    def _finish(self, track: Track) -> None:
        verdict = self._judge(track)
        if verdict is Verdict.TEXT:
            for characters in self._parts(track):
                self._report(track, characters)
        elif verdict is Verdict.UNREAD:
            region = lines.unread_region(track, track.text.characters)
            self._events.append(Event("unread", unread=region))
        self._withdraw(track)

    @staticmethod
    def _parts(track: Track) -> list[Characters]:
        return [*ticker.sentences(track)] if track.is_ticker else [track.text.characters]

    def _build(self, track: Track, characters: Characters) -> tuple[Line | None, list[Unread]]:
        line, unread = lines.build(track, characters, self._scripts.preferred)
        if line and line.confidence < self._min_confidence:
            return None, [Unread(line.start, line.end, line.box, line.words, path=line.path)]
        return line and replace(line, role=role_of(line, self._recent_lines)), unread

    def _announce(self, track: Track, characters: Characters) -> bool:
        line, _ = self._build(track, characters)
        if line:
            self._appear(track, line)
        return line is not None

    def _appear(self, track: Track, line: Line) -> None:
        told = self._open[track]
        drafts = told.lines[told.announced :]
        line = replace(line, id=drafts[0].id if drafts else next(self._ids))
        told.lines[told.announced : told.announced + 1] = [line]
        told.announced += 1
        self._tell_of(track, line)

    def _tell_of(self, track: Track, line: Line) -> None:
        self._events.append(Event("appeared", line))

    def _report(self, track: Track, characters: Characters) -> None:
        line, unread = self._build(track, characters)
        self._events += [Event("unread", unread=region) for region in unread]
        if line is None:
            return
        told = self._open[track]
        if not told.announced:
            self._appear(track, line)
        line = replace(line, id=told.lines.pop(0).id)
        told.announced -= 1
        self._events.append(Event("ended", line))
        self._recent_lines.append(line)
        self._scripts.note(spelled(characters))

    def _withdraw(self, track: Track) -> None:
        """Forget a track. Each `appeared` gets its `ended`, empty if the words live elsewhere."""
        told = self._open.pop(track)
        for index, line in enumerate(told.lines):
            line = replace(line, text="", words=(), end=max(round(track.end, 3), line.start))
            announced = index < told.announced
            self._events.append(
                Event("ended", line) if announced else Draft("ended", line, now=track.end)
            )


def _is_value_of(track: Track, counter: Track) -> bool:
    """Whether a track is one of the values that led up to what may be a counter."""
    return any(value.end == track.end for value in counter.earlier_values)


def _waits(track: Track, counting: list[Track]) -> bool:
    if track.last_text or not counters.may_be_counter(track.earlier_values, track.text.symbols):
        return False
    return track in counting or any(_is_value_of(track, counter) for counter in counting)
