"""Reads a row again, where that is likely to pay: to confirm it, vote on it or see it grow."""

from dataclasses import replace

from vidtext.detection.rows import Row
from vidtext.geometry import Rect
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading, RowReader
from vidtext.tracking import counters
from vidtext.tracking.sameness import likeness, on_same_row
from vidtext.tracking.track import Track
from vidtext.tracking.verdict import Verdict, judge

_VOTE_DELAYS = (0.1, 0.25, 0.6)  # Seconds between the readings of doubtful text.
_VOTE_STRETCHES = (1.35, 1.1, 1.25)
_COUNTER_CHECKS = 1.0
_MOST_RETRIES, _RETRIES_PER_SECOND = 12.0, 1.0
_FADING_IN = 1.6  # Times the contrast at the last reading.


class Rereader:
    def __init__(self, reader: RowReader, live: list[Track]) -> None:
        """`live` is the tracker's own list."""
        self._reader, self._live = reader, live
        self._retries, self._retried_at = _MOST_RETRIES, 0.0

    def improved(self, frame: Frame, row: Row, first: Reading) -> Reading:
        """Try harder, but not without end: a blackboard of scrawl stays scrawl in every frame."""
        if not _deserves_more(row, first):
            return first
        if first.legibility > 0.85:
            return self._reader.improve(frame, first)
        earned = _RETRIES_PER_SECOND * (frame.time - self._retried_at)
        self._retries, self._retried_at = min(self._retries + earned, _MOST_RETRIES), frame.time
        if self._retries < 1:
            return first
        reading = self._reader.improve(frame, first)
        self._retries -= reading.legibility < SURE
        return reading

    def confirm(self, track: Track, frame: Frame) -> None:
        """Most strokes are there. One reading is cheaper than a search, if it says the same."""
        reading = self._reader.read(frame, [track.rect])[0]
        if reading.symbols == track.symbols:
            track.false_alarms += 1
            track.vote(frame, reading)

    def vote_if_due(self, track: Track, frame: Frame) -> None:
        if _wants_vote(track, frame):
            # Letters at the ends may have been too faint to find.
            further = track.rect.height * (track.match.strength > _FADING_IN)
            self.read_again(track, frame, track.rect.grown(further, 0))

    def read_again(self, track: Track, frame: Frame, rect: Rect) -> None:
        reading = self._reader.read(frame, [rect], _VOTE_STRETCHES[track.reads % 3])[0]
        inside = [word for word in reading.words if word.rect.share_inside(rect) > 0.3]
        reading = self._without_neighbours(track, replace(reading, words=inside))
        if reading.words and reading.legibility > track.legibility - 0.3:
            track.vote(frame, reading)
        else:
            track.reads, track.read_at = track.reads + 1, frame.time

    def grown(self, track: Track, frame: Frame) -> Reading | None:
        """Return a new reading of a still row, if letters have been added to it."""
        margin = track.margin
        if not margin or track.muted or track.counts_to is not None or track.is_moving:
            return None
        # A row that grew last time may have done so again before its margin was measured.
        goes_on = track.is_growing and margin.looks == 0
        goes_on = goes_on and frame.time - track.read_at >= _VOTE_DELAYS[0]
        if track.shift != (0, 0) or not (goes_on or margin.is_inked(frame)):
            return None
        margin.note_look(frame)
        if any(other.is_sliding and on_same_row(margin.end, other.claim) for other in self._live):
            return None
        if not goes_on and not margin.is_written_on(self._reader.read(frame, [margin.end])[0]):
            return None
        reading = self._reader.read(frame, [Rect.around([track.rect, margin.end], 0)])[0]
        if not _extends(self._without_neighbours(track, reading), track):
            return None
        reading = margin.without_strangers(frame, self._reader.improve(frame, reading))
        return self._without_neighbours(track, reading)

    def check_counter(self, track: Track, frame: Frame) -> None:
        if track.in_doubt or frame.time - track.read_at >= _COUNTER_CHECKS:
            reading = self._reader.improve(frame, self._reader.read(frame, [track.rect])[0])
            track.in_doubt = not counters.still_counts(track, reading)
            if not track.in_doubt:
                track.counts_to = reading.symbols
                track.take_strokes(frame, reading)

    def _without_neighbours(self, track: Track, reading: Reading) -> Reading:
        """A strip's margins may show another row, whose words are not this one's."""
        others = [
            other.rect
            for other in self._live
            if other is not track
            and any(word.rect.share_inside(other.rect) >= 0.5 for word in reading.words)
            and not other.is_sliding
            and judge(other) is Verdict.TEXT
        ]
        own = [w for w in reading.words if all(w.rect.share_inside(o) < 0.5 for o in others)]
        return replace(reading, words=own)


def _deserves_more(row: Row, first: Reading) -> bool:
    """Whether a second reading may pay. Texture and scrawl are not worth one."""
    short = row.rect.length < 2 * row.rect.height
    return (
        row.score > 0.9
        or first.legibility > (0.5 if short else 0.7)
        or (bool(row.rect.angle) and row.score > 0.7)
    )


def _extends(reading: Reading, track: Track) -> bool:
    longer = len(reading.symbols) > len(track.symbols) and reading.legibility > 0.9
    ends = reading.symbols[: len(track.symbols)], reading.symbols[-len(track.symbols) :]
    return longer and max(likeness(end, track.symbols) for end in ends) > 0.7


def _wants_vote(track: Track, frame: Frame) -> bool:
    if track.muted or track.counts_to is not None or track.is_sliding or not track.slots:
        return False
    if track.match.strength > _FADING_IN and frame.time > track.read_at + _VOTE_DELAYS[0]:
        return True
    if (
        track.reads > len(_VOTE_DELAYS)
        or frame.time - track.read_at < _VOTE_DELAYS[track.reads - 1]
    ):
        return False
    if track.is_disputed or (track.is_growing and track.reads == 1):
        return True
    # A still picture has little more to tell after a second look.
    unchanged = track.reads > 1 and track.match.strength == 1
    return not unchanged and track.confidence < SURE and track.legibility > 0.75
