"""Keeps the live rows: checks each on every frame, and matches new readings to them."""

from collections.abc import Sequence

from vidtext.detection.find import FoundWord
from vidtext.detection.rows import Row, group_rows
from vidtext.geometry import Rect, hull, shared
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading, RowReader
from vidtext.tracking import counters
from vidtext.tracking.reporter import Reporter
from vidtext.tracking.rereader import Rereader
from vidtext.tracking.sameness import Relation, on_same_row, relate
from vidtext.tracking.splitting import split, split_at_labels
from vidtext.tracking.track import PRESENT, Track
from vidtext.tracking.verdict import Verdict, judge

_YOUNG = 0.3  # Seconds.


class Tracker:
    def __init__(self, reader: RowReader, reporter: Reporter) -> None:
        self._reader, self._reporter = reader, reporter
        self.live: list[Track] = []
        self._just_closed: list[Track] = []
        self._due: list[Track] = []
        self._rereader = Rereader(reader, self.live)

    def follow(self, frame: Frame) -> list[Rect]:
        """Check every live row. Returns the regions that must be searched, whatever else says."""
        self._just_closed = [track for track in self._just_closed if frame.time - track.end < 2]
        for track in self.live[:]:
            track.follow(frame)
            if track.in_doubt and judge(track) is Verdict.NOTHING:
                self._close(track, frame.time)
            elif track.counts_to is not None:
                self._rereader.check_counter(track, frame)
            elif track.in_doubt and track.match.share >= PRESENT and track.legibility > 0.85:
                self._rereader.confirm(track, frame)
        self._due = [
            track for track in self.live if not track.in_doubt and _has_more_to_show(track, frame)
        ]
        unsure = [track.claim for track in self.live if track.in_doubt or track in self._due]
        return unsure + [track.rect.grown(2 * track.jump, 0) for track in self.live if track.jump]

    def hold(self, frame: Frame) -> None:
        """Carry every row over a frame that is like the one before."""
        for track in self.live:
            track.end, track.frames = frame.end, track.frames + 1

    @property
    def known(self) -> list[Rect]:
        """The regions whose text is accounted for."""
        return [track.claim for track in self.live if not track.in_doubt and track not in self._due]

    def absorb(self, frame: Frame, words: list[FoundWord], history: Sequence[Frame]) -> bool:
        """Read the rows that hold new words. Returns whether any was legible."""
        known = [rect.grown(0.3 * rect.height, 0.3 * rect.height) for rect in self.known]
        rows = [
            row for row in group_rows(words) if any(_is_new(word.rect, known) for word in row.words)
        ]
        rects: list[Rect] = []
        fresh: list[Row] = []
        for row in rows:
            if all(row.rect.share_inside(rect) < 0.7 for rect in rects):
                rects.append(self._with_live_parts(row.rect))
                fresh.append(row)
        legible = False
        for row, first in zip(fresh, self._reader.read(frame, rects), strict=True):
            reading = self._rereader.improved(frame, row, first)
            for part in self._parts(frame, reading, history):
                self._place(frame, part, row.score, history)
            legible |= reading.legibility > 0.8 and len(reading.symbols) > 2
        return legible

    def settle(self, frame: Frame, history: Sequence[Frame]) -> None:
        """Close the rows that no reading has confirmed, and read doubtful ones once more."""
        for track in self.live[:]:
            if track.in_doubt and (track.match.share >= PRESENT or len(track.slots) == 1):
                self._settle_unfound(track, frame, history)
            if track not in self.live:
                continue
            if track.in_doubt:
                self._close(track, frame.time)
                continue
            track.end = frame.end
            if track in self._due and track.read_at < frame.time:
                self._rereader.read_again(track, frame, track.claim)
            elif longer := self._rereader.grown(track, frame):
                self._place(frame, longer, track.score, history)
            else:
                self._rereader.vote_if_due(track, frame)

    def close_all(self, time: float) -> None:
        for track in self.live[:]:
            self._close(track, time)
        self._just_closed = []

    def _settle_unfound(self, track: Track, frame: Frame, history: Sequence[Frame]) -> None:
        """The detector saw nothing here. It is weakest on short text, so ask the recognizer."""
        reading = self._reader.read(frame, [track.rect])[0]
        if reading.confidence > SURE:
            self._place(frame, reading, 0, history)
        elif reading.words and relate(track, frame, reading) is Relation.IN_PLACE:
            track.false_alarms += 1
            track.vote(frame, reading)

    def _with_live_parts(self, rect: Rect) -> Rect:
        """A row is always read whole, even where the detector found only its new part."""
        held = [t for t in self.live if not t.in_doubt and t.legibility > 0.6]
        parts = [rect, *(t.rect for t in held if on_same_row(rect, t.rect))]
        along, _ = Rect.around(parts, rect.angle).spans(rect.angle)
        _, across = max(parts, key=lambda part: part.length).spans(rect.angle)
        return Rect.spanning(along, hull([across, rect.spans(rect.angle)[1]]), rect.angle)

    def _parts(self, frame: Frame, reading: Reading, history: Sequence[Frame]) -> list[Reading]:
        met = [track for track in self.live if reading.words and _meets(track, reading)]
        labels = [t.rect for t in met if not t.is_moving and judge(t) is Verdict.TEXT]
        if labels and any(track.is_sliding for track in met):
            return split_at_labels(reading, labels)
        parts = split(reading, frame, history[-1] if history else None)
        for track in self.live[:] if len(parts) > 1 else ():
            if (
                track.is_sliding
                or sum(part.rect.share_inside(track.rect) > 0.5 for part in parts) < 2
            ):
                continue
            if frame.time - track.start >= _YOUNG:
                return [reading]  # They have behaved as one row for a while.
            self._discard(track)
        return parts

    def _discard(self, track: Track) -> None:
        track.muted = True
        self._close(track, track.start)

    def _place(
        self, frame: Frame, reading: Reading, score: float, history: Sequence[Frame]
    ) -> None:
        same = []
        met = [track for track in self.live if reading.words and _meets(track, reading)]
        if any(_is_label(track, reading) for track in met):
            met = [track for track in met if not track.is_sliding]
        for track in met:
            if judge(track) is Verdict.NOTHING:
                self._discard(track)
            elif track.counts_to is not None and not track.in_doubt:
                return
            elif (relation := relate(track, frame, reading)) is not Relation.SUCCESSOR:
                same.append((track, relation))
            elif track.in_doubt or reading.legibility > 0.8:
                self._close(track, frame.time)
        if not same:
            self._start(frame, reading, score, history)
            return
        track, relation = min(same, key=lambda pair: pair[0].start)
        track.score, track.false_alarms = (
            max(track.score, score),
            track.false_alarms + track.in_doubt,
        )
        if relation is Relation.RELOCATED:
            track.relocate(frame, reading)
        else:
            _end_vanished_words(track, frame, reading)
            track.vote(frame, reading)
            track.date_words([slot for slot in track.slots if slot.start == frame.time], history)
        for other, _ in same:
            if other is not track:
                self._join(other, track)

    def _join(self, track: Track, into: Track) -> None:
        """Two tracks have turned out to be parts of one row."""
        for slot in into.slots:
            if slot.word.rect.moved(*into.offset).share_inside(track.rect) > 0.5:
                slot.start = min(slot.start, track.start)
        self.live.remove(track)
        self._reporter.joined(track, into)

    def _start(
        self, frame: Frame, reading: Reading, score: float, history: Sequence[Frame]
    ) -> None:
        track = Track(frame, reading, score)
        for other in self.live:
            if (
                not other.in_doubt
                and max(track.rect.share_inside(other.rect), other.rect.share_inside(track.rect))
                > 0.6
            ):
                # Two boxes on the same ink: the less legible stays only to spare further searches.
                min(
                    track,
                    other,
                    key=lambda t: (not t.muted) * t.legibility * min(len(t.symbols), 8),
                ).muted = True
        before = [
            t
            for t in self._just_closed
            if judge(t) is not Verdict.NOTHING and on_same_row(t.rect, track.rect)
        ]
        replaced = [old for old in before if old.end == frame.time]
        track.words_before = {slot.word.symbols for old in replaced for slot in old.slots}
        # In a dissolve, the first reading mixes both lines.
        track.is_disputed = any(old.false_alarms > 0.5 for old in replaced)
        for old in replaced if track.confidence > SURE else ():
            # What takes a line's place at once is text too, however little a lone digit looks it.
            if judge(old) is Verdict.TEXT:
                track.score = max(track.score, old.score)
                track.popped_up |= old.popped_up
        if judge(track) is not Verdict.NOTHING or track.legibility > 0.6:
            track.trace_back(frame, history, max((t.end for t in before), default=0))
        self.live.append(track)
        if last := next(
            (t for t in before if t.end == track.start and counters.is_next_value(t, track)), None
        ):
            track.earlier_values = [*last.earlier_values, last][-counters.MOST_VALUES :]
            if counters.is_counter([*track.earlier_values, track]):
                self._reporter.collapse(track)
                return
        self._reporter.born(track)

    def _close(self, track: Track, time: float) -> None:
        self.live.remove(track)
        track.close(time)
        self._just_closed.append(track)
        self._reporter.closed(track)


def _is_new(word: Rect, known: list[Rect]) -> bool:
    return all(word.share_inside(rect) < 0.85 for rect in known)


def _is_label(track: Track, reading: Reading) -> bool:
    """Whether a reading is just this still row, which a ticker may be passing behind."""
    still = not track.is_moving and track.legibility > 0.5
    return (
        still
        and reading.rect.share_inside(track.rect.grown(track.rect.height, track.rect.height)) > 0.9
    )


def _meets(track: Track, reading: Reading) -> bool:
    if not on_same_row(reading.rect, track.claim):
        return False
    # A label beside a ticker is touched by its claim and its reading's margin, and no more.
    overlap = shared(track.rect.spans(track.angle)[0], reading.rect.spans(track.angle)[0])
    return overlap > 0.5 * min(track.rect.length, reading.rect.length, 3 * track.rect.height)


def _has_more_to_show(track: Track, frame: Frame) -> bool:
    """Whether a moving row has brought new words in, or has come out from behind an edge."""
    if not track.is_moving or track.muted:
        return False
    rect, moved = track.rect, max(map(abs, track.shift))
    if track.is_sliding:
        return moved > max(0.3 * rect.length, 2.5 * rect.height)
    clipped = any(slot.clipped for slot in track.slots)
    return clipped and moved > 0.7 * rect.height and frame.time - track.read_at > 0.15


def _end_vanished_words(track: Track, frame: Frame, reading: Reading) -> None:
    """Keep the words that have gone while the rest of the row stays, with their end times."""
    if not track.in_doubt or track.is_moving:
        return
    for slot in track.slots:
        pairs, rect = track.pairs_of([slot]), slot.word.rect.moved(*track.offset)
        unseen = all(rect.share_inside(word.rect) < 0.3 for word in reading.words)
        if slot.end is None and unseen and pairs.any() and track.match.lost[pairs].mean() > 0.6:
            slot.end = frame.time
