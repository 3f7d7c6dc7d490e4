"""Reports for a live watcher, who cannot wait for the end of text that stays up."""

import math
from dataclasses import replace

from vidtext.assembly import lines
from vidtext.assembly.reporter import Reporter, Told
from vidtext.results import Draft, Event, Line, Unread
from vidtext.tracking.parameters import BRIEF, KEYSTROKE_PAUSE
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict

_REVIEWS_APART, _UNREAD_STANDS = 0.25, 2.0  # Seconds.


class InterimReporter(Reporter):
    """Also tells of words that join an open line, and of unread text that stands."""

    _reviewed_at = -math.inf

    def _after_review(self, now: float) -> None:
        if not now - self._reviewed_at >= _REVIEWS_APART or now == math.inf:
            return
        self._reviewed_at = now
        for track, told in self._open.items():
            due = told.unread_due is not None and now >= told.unread_due
            if track.end - track.start < BRIEF or (told.drafted is track.text and not due):
                continue
            told.drafted, unread = track.text, self._redraft(track, told, now)
            if told.unread_due != math.inf:
                told.unread_due = min((r.start + _UNREAD_STANDS for r in unread), default=None)
            if told.unread_due is not None and now >= told.unread_due:
                told.unread_due = math.inf
                self._events += [Event("unread", unread=r) for r in unread if not track.ending]
        self._events.append(Draft("appeared", now=now))

    def _redraft(self, track: Track, told: Told, now: float) -> list[Unread]:
        """Pass on the words that a track's lines have gained. Return what it has left unread."""
        verdict = self._judge(track)
        if verdict is Verdict.UNREAD:
            return [lines.unread_region(track, track.text.characters)]
        if verdict is Verdict.NOTHING:
            return []
        built = [self._build(track, characters) for characters in self._parts(track)]
        drafts = [line for line, _ in built if line] if told.lines or track.is_ticker else []
        for index, line in enumerate(drafts):
            if index == len(told.lines):
                told.lines.append(replace(line, id=next(self._ids)))
            elif line.text != told.lines[index].text:
                told.lines[index] = replace(line, id=told.lines[index].id)
            else:
                continue
            self._events.append(Draft("appeared", told.lines[index], now=now))
        # A ticker's words are cut off as they come in; those that stay unread soon leave.
        sliding = track.is_ticker and track.moves_at(now)
        return [] if sliding else [region for _, unread in built for region in unread]

    def _tell_of(self, track: Track, line: Line) -> None:
        newest = max(c.start for c in track.text.characters)
        growing = newest > track.start and track.end - newest < KEYSTROKE_PAUSE
        if track.ending is None and (growing or line.words[-1].start > line.start):
            self._events.append(Draft("appeared", line, now=track.end))
        super()._tell_of(track, line)
