"""Keeps the live tracks of one run of frames. It calls no network: it says what it wants read.

For each frame, call in turn:
    follow(frame)      finds every track's strokes; returns rows to read again
    confirm(readings)  takes those readings; `wanted` then lists the places that need a search
    cover(...)         if any rows are `maybe_covered`, takes what was read with them erased
    plan(rows)         takes what the detector found; returns the rows to read
    update(readings)   continues, ends and starts tracks
"""

from rapidfuzz import fuzz

from vidtext.detection.rows import Row
from vidtext.geometry import STILL, Rect, RectIndex, hull
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading
from vidtext.text.scripts import mixes_scripts
from vidtext.tracking import counters, covered, planning, splitting, transitions, twins
from vidtext.tracking import parameters as p
from vidtext.tracking.association import Comparison, meets
from vidtext.tracking.follower import Follower
from vidtext.tracking.history import History
from vidtext.tracking.observation import Observation, Request
from vidtext.tracking.succession import is_sure, succeed
from vidtext.tracking.tracing import is_sliver
from vidtext.tracking.track import Ending, Track
from vidtext.tracking.verdict import Judge, Verdict
from vidtext.tracking.votes import Text


class Tracker:
    def __init__(self, first: Frame, judge: Judge) -> None:
        self._judge, self._large = judge, p.LARGE * first.height
        live: dict[Follower, None] = {}  # A set, in order of birth.
        # With `self` in this lambda, a cycle would keep the frames long after the run.
        self.history = History(first, lambda: [f.claim for f in live if f.track.score > 0.5])
        self._live = live
        self._covered = covered.Covered()
        self._finished: list[Track] = []
        self._recent: list[tuple[Rect, Track]] = []  # Where tracks have ended lately.
        # For the present frame:
        self._due: set[Follower] = set()  # Unchanged, but with more to show.
        self._grown: list[Follower] = []
        self._asked: planning.Plan = []
        self._index = RectIndex[Follower]()

    @property
    def tracks(self) -> list[Track]:
        return [follower.track for follower in (*self._live, *self._covered)]

    def take_finished(self) -> list[Track]:
        finished, self._finished = self._finished, []
        return finished

    @property
    def known(self) -> list[Rect]:
        """The regions whose text is accounted for."""
        return [f.occupied for f in self._live if not f.changed and f not in self._due]

    @property
    def moving(self) -> list[Rect]:
        """Those of them that move or count, and are too small for other text to lie on."""
        rects = (
            f.claim for f in self._live if not f.changed and (f.is_under_way or f.track.last_text)
        )
        return [rect for rect in rects if rect.height < self._large]

    @property
    def wanted(self) -> list[Rect]:
        """The regions that must be searched, whatever the selector says."""
        # The selector cannot tell a row from one much like it, which has scrolled into its place.
        vacated = [f.rect.moved(0, -f.jump) for f in self._live if f.jump]
        return [follower.claim for follower in self._unsettled] + vacated

    @property
    def view(self) -> Frame:
        """The picture to search and read: the frame, without the rows that others lie on."""
        return self._covered.erased_from(self.history.frame)

    @property
    def has_new_signs(self) -> bool:
        """Whether a sign is due for another search. Where there is one, there may be more."""
        return any(f.track.is_scene_text and self._is_text(f) for f in self._due)

    @property
    def _unsettled(self) -> list[Follower]:
        return [f for f in self._live if (f.changed and f.lost_at is None) or f in self._due]

    @property
    def just_cleared(self) -> list[tuple[Track, Rect]]:
        """The tracks that this frame's readings show for the first time, or much more clearly."""
        fresh = (f for f in self._live if f.read_at == self.history.frame.time)
        return [(f.track, f.rect) for f in fresh if f.is_clearer or not f.track.style[1]]

    def hold(self, frame: Frame) -> None:
        """Carry every track over a frame that is like the one before."""
        self.history.add(frame)
        for follower in (*self._live, *self._covered):
            follower.hold(frame)

    def follow(self, frame: Frame) -> list[Request]:
        self._asked, self._grown = [], []
        if frame is self.history.frame:
            return []
        motion = self.history.add(frame)
        # Text goes first, so that what may be texture can use the steps that it has found.
        plausible = {f: self._judge.is_plausible(f.track) for f in self._live}
        for follower in sorted(self._live, key=lambda f: not plausible[f]):
            follower.follow(frame, motion, plausible[follower])
            if follower.lost_at is not None:
                if frame.time - follower.lost_at > p.COASTING:
                    self._end(follower, follower.lost_at, "lost")
            elif follower.is_fading or self._is_underneath(follower):
                follower.changed = False
            elif follower.changed and self._judge(follower.track) is Verdict.NOTHING:
                self._end(follower, frame.time, "lost")
            elif plausible[follower] and (request := planning.recheck(follower, frame, self._live)):
                self._asked += (
                    planning.last_value(follower, self.history.previous) * follower.changed
                )
                self._asked.append((request, follower))
        bared, gone = self._covered.follow(frame, motion, self._live)
        self._live |= dict.fromkeys(bared + gone)
        for follower in gone:
            self._end(follower, frame.time, "lost")
        for stray in twins.sort_out(list(self._live), frame, motion):
            self._end(stray, frame.time, "left")
        self._asked = [ask for ask in self._asked if ask[1] in self._live]
        moved = (f for f in self._live if f.place.drift != STILL and not f.changed)
        self._due = {
            f for f in moved if not f.track.is_echo and (f.check_edges(frame) or f.has_more_to_show)
        }
        return [request for request, _ in self._asked]

    def look_last(self) -> list[Request]:
        """Before the input ends, ask for counters' last values and for the votes still owed."""
        self._grown = []
        self._due = {f for f in self._live if f.is_sliding and f.read_at < self.history.frame.time}
        self._asked = [
            ask
            for f in self._live
            for ask in planning.last_value(f, self.history.frame) + planning.last_votes(f)
        ]
        return [request for request, _ in self._asked]

    def confirm(self, readings: list[Reading]) -> None:
        if readings:
            self._reindex()
        for (request, follower), reading in zip(self._asked, readings, strict=False):
            assert follower is not None
            self._confirm(follower, request, Observation.of(self.history.frame, reading, 0))

    def _confirm(self, follower: Follower, request: Request, seen: Observation) -> None:
        frame, track = self.history.frame, follower.track
        if follower.margin and request.rect is follower.margin.end:
            self._grown += [follower] * follower.margin.is_written_on(frame, seen)
            return
        seen = self._own_part(follower, seen)
        if track.last_text is not None and request.frame:
            if counters.still_counts(track.last_text, seen.text):
                track.last_text = seen.text.symbols
                track.window = hull([track.window, seen.rect.bounds()[::2]])
        elif track.last_text is not None:
            follower.changed = not counters.still_counts(track.last_text, seen.text)
            if not follower.changed:
                track.last_text = seen.text.symbols
                follower.take_strokes(frame, seen)
        elif follower.changed:
            if seen.text.symbols == track.text.symbols:
                Comparison.of(follower, seen, self.history).apply(frame)
        elif follower.obscured_at is not None and not self._continues(follower, seen):
            follower.changed = True
        elif _is_fit_to_vote(seen := seen.within(request.rect), track):
            Comparison.of(follower, seen, self.history).apply(frame)
        else:
            follower.reads, follower.read_at = follower.reads + 1, frame.time

    def _continues(self, follower: Follower, seen: Observation) -> bool:
        return Comparison.of(follower, seen, self.history).continues(self.history.frame.time)

    def maybe_covered(self, rows: list[Row]) -> list[Follower]:
        """Return the tracks that some of the detected `rows` may be lying on."""
        if not rows:
            return []
        self._reindex()
        intruded = covered.intruded(rows, self._index, self.history.frame)
        return [
            f
            for f in self._live
            if f in intruded and self._is_text(f) and covered.may_be_covered(f)
        ]

    def cover(self, below: list[Follower], readings: list[Reading]) -> list[Rect]:
        """Return where the `readings` do lie on some of the rows `below`."""
        frame, places = self.history.frame, []
        found = []
        for seen in (Observation.of(frame, reading, 0) for reading in readings):
            others = (f for f in self._met(seen) if f not in below)
            if not any(covered.is_known(seen, other, frame.time) for other in others):
                found.append(seen)
        for follower in below:
            if on_top := self._covered.admit(follower, frame, found):
                del self._live[follower]
                places += on_top
        self._due &= self._live.keys()
        self._grown = [follower for follower in self._grown if follower in self._live]
        return places

    def plan(self, rows: list[Row]) -> list[Request]:
        self._asked, unsettled = [], self._unsettled
        if rows or unsettled or self._grown:
            self._reindex()
            self._asked = planning.plan(
                rows, self.known, self._grown, unsettled, self._index, self._large
            )
        return [request for request, _ in self._asked]

    def update(self, readings: list[Reading]) -> None:
        """Requests that have no reading, because time ran out, are passed over."""
        frame, fresh = self.history.frame, []
        for (request, asker), reading in zip(self._asked, readings, strict=False):
            seen = Observation.of(frame, reading, request.score)
            for part in self._parts(self._own_part(asker, seen) if asker else seen):
                # Without the detector's word for it, only a sure reading starts a track.
                if not self._associate(part) and (not asker or is_sure(part.text)):
                    fresh.append(part)
        for follower in [f for f in self._live if f.lost_at is None]:
            if follower.changed:
                self._end(follower, frame.time)
            else:
                follower.track.end = frame.end
        for follower in self._due:
            follower.note_search()
        self._due = set()
        if fresh:
            self._start_all(fresh)

    def end_all(self, time: float) -> None:
        self._live |= dict.fromkeys(self._covered.take_all())
        for follower in list(self._live):
            self._end(follower, time, "cut")

    def _reindex(self) -> None:
        self._index = RectIndex((follower.claim, follower) for follower in self._live)

    def _near(self, seen: Observation) -> list[Follower]:
        return [follower for follower in self._index.near(seen.rect) if follower in self._live]

    def _met(self, seen: Observation) -> list[Follower]:
        return [f for f in self._near(seen) if seen.text.candidates and meets(f, seen)]

    def _is_text(self, follower: Follower) -> bool:
        return self._judge(follower.track) is Verdict.TEXT

    def _has_stood(self, follower: Follower) -> bool:
        return follower.track.duration >= p.BRIEF and self._is_text(follower)

    def _is_underneath(self, follower: Follower) -> bool:
        """Whether smaller text lies on a row that is still there, and spoils any reading of it."""
        rect = follower.rect
        if rect.height < self._large or not self._is_text(follower):
            return False
        covered = any(f.rect.lies_over(rect) and self._is_text(f) for f in self._live)
        return covered and follower.place.match.share >= p.PRESENT

    def _holds(self, follower: Follower, seen: Observation) -> bool:
        return self._is_text(follower) and seen.rect.share_inside(follower.rect) > 0.5

    def _own_part(self, follower: Follower, seen: Observation) -> Observation:
        others = [f.rect for f in self._near(seen) if f is not follower and self._is_text(f)]
        return splitting.without_neighbours(seen, follower.rect, others)

    def _parts(self, seen: Observation) -> list[Observation]:
        frame = self.history.frame
        met = [follower for follower in self._met(seen) if self._judge.is_plausible(follower.track)]
        is_still = not any(f.track.path[1:] for f in met)
        if is_still and any(f.has_faded and self._is_text(f) for f in met):
            seen = transitions.without_ghosts(seen, frame.grey)
        labels = [
            f.rect for f in met if self._is_text(f) and splitting.is_label(f, met, frame.time)
        ]
        if labels:
            parts = splitting.at_labels(seen, labels, met, frame)
            return [piece for part in parts for piece in splitting.split(part, frame, None, met)]
        if any(f.track.text.symbols == seen.text.symbols and self._has_stood(f) for f in met):
            return [seen]  # A selection or highlight has changed the ground of a part.
        parts = splitting.split(seen, frame, self.history.previous, met)
        for follower in met if len(parts) > 1 else ():
            stands = follower.place.match.share >= p.PRESENT and not follower.is_sliding
            if stands and sum(meets(follower, part) for part in parts) > 1:
                if frame.time - follower.track.start >= p.BRIEF:
                    return [seen]  # They have behaved as one row for a while.
                self._end(follower, follower.track.start, "void")
        return parts

    def _associate(self, seen: Observation) -> bool:
        """Give a reading to the track that it continues, if any, and end those that it replaces."""
        frame, same = self.history.frame, []
        met = self._met(seen)
        if any(splitting.is_label(f, met, frame.time) and self._holds(f, seen) for f in met):
            met = [f for f in met if not f.is_sliding]  # A ticker is passing behind it.
        for follower in met:
            vouched = (
                follower.track.last_text or follower.is_fading or self._is_underneath(follower)
            )
            if vouched and not follower.changed:
                return True
            if not self._judge.is_plausible(follower.track):
                self._end(follower, follower.track.start, "void")
                continue
            comparison = Comparison.of(follower, seen, self.history)
            if follower.track.last_text is None and comparison.continues(frame.time):
                same.append(comparison)
            elif follower.changed:
                self._end(follower, frame.time)
            else:  # Its strokes are all there, but more have made it another cue.
                added = (c.start for edit in comparison.difference.edits for c in edit.new)
                self._end(follower, max(added, default=frame.time), "vanished")
        if same:
            # A row that has scrolled away may have been mistaken for its look-alike here.
            best = min(same, key=lambda comparison: len(comparison.difference.edits)).follower
            for stray in [c.follower for c in same if _is_look_alike(c.follower, best)]:
                self._end(stray, frame.time, "vanished")
            same = [comparison for comparison in same if comparison.follower in self._live]
            oldest, *others = sorted(same, key=lambda comparison: comparison.follower.track.start)
            oldest.apply(frame)
            for other in (comparison.follower for comparison in others):
                if twins.are_ever_apart(oldest.follower.track, other.track):
                    self._end(other, frame.time, "left")
                else:  # They have turned out to be parts of one row.
                    oldest.follower.track.absorb(other.track)
                    self._end(other, other.track.start, "void")
        return bool(same)

    def _start_all(self, fresh: list[Observation]) -> None:
        now = self.history.frame.time
        self._recent = [(r, track) for r, track in self._recent if now - track.end < p.LONGEST_GAP]
        recent = RectIndex((rect, (rect, track)) for rect, track in self._recent)
        moved = [*self.tracks, *(track for _, track in self._recent)]
        moved = [t for t in moved if t.path[1:] and not t.is_scene_text and t.score > 0.5]
        for seen in sorted(fresh, key=_precedence, reverse=True):
            read = [follower.rect for follower in self._met(seen) if follower.read_at == now]
            if not (any(seen.rect.repeats(rect) for rect in read) or self._covered.is_scrap(seen)):
                self._start(seen, list(recent.near(seen.rect)), moved)

    def _start(
        self, seen: Observation, ended: list[tuple[Rect, Track]], moved: list[Track]
    ) -> None:
        """Tracks have lately `ended` near it; those that have `moved` may have been there."""
        frame = self.history.frame
        before = [old for rect, old in ended if rect.on_same_row(seen.rect)]
        follower = Follower(frame, seen)
        track = follower.track
        crossed = [f for f in self._near(seen) if seen.rect.crosses(f.rect) and self._is_text(f)]
        track.is_echo = splitting.is_read_across(seen, [f.rect for f in crossed if not f.changed])
        track.is_echo |= any(is_sliver(follower, *old, self.history) for old in ended)
        for other in self._near(seen):
            if other.lost_at is None and seen.rect.overlap(other.rect) > 0.6:
                self._share_ink(track, other)
        succeed(follower, before, moved, self.history, self._judge)
        self._live[follower] = None
        self._index.add(follower.claim, follower)

    def _share_ink(self, new: Track, other: Follower) -> None:
        """Of two boxes on the same ink, the less legible stays only to spare further searches."""
        old, has_stood = other.track, self._has_stood(other)
        worse, better = sorted((new, old), key=_merit)
        if has_stood and new.text.symbols in old.text.symbols:
            worse, better = new, old
        if _says_something_else(worse.text, better.text):
            return
        if worse is old and has_stood:  # An echo is never reported, and its words would be lost.
            self._end(other, new.start, "lost")
        else:
            worse.is_echo = True

    def _end(self, follower: Follower, time: float, ending: Ending | None = None) -> None:
        track = follower.track
        del self._live[follower]
        track.end = time if follower.lost_at is None else min(time, follower.lost_at)
        track.ending = ending or ("vanished" if follower.vanished else "lost")
        self._finished.append(track)
        if ending != "void" and self._judge(track) is not Verdict.NOTHING:
            self._recent.append((follower.rect, track))


def _is_fit_to_vote(seen: Observation, track: Track) -> bool:
    is_legible = seen.text.legibility > max(track.text.legibility - 0.3, 0)
    return is_legible and mixes_scripts(seen.text.symbols) <= mixes_scripts(track.text.symbols)


def _is_look_alike(follower: Follower, other: Follower) -> bool:
    texts = follower.track.text, other.track.text
    differ = texts[0].symbols != texts[1].symbols and min(t.confidence for t in texts) > p.CONFLICT
    rects = follower.rect, other.rect
    return differ and min(rects[0].share_inside(rects[1]), rects[1].share_inside(rects[0])) > 0.7


def _says_something_else(text: Text, other: Text) -> bool:
    if len(text.symbols) <= 3 or text.symbols in other.symbols:
        return False
    is_unlike = len(text.symbols) > 7 and fuzz.partial_ratio(text.symbols, other.symbols) < 50
    return text.confidence > SURE or (is_unlike and text.legibility > SURE)


def _merit(track: Track) -> float:
    return (not track.is_echo) * track.text.legibility * min(len(track.text.symbols), 8)


def _precedence(seen: Observation) -> tuple[int, float]:
    """A whole row goes before its parts, and of a letter or two, the more legible reading."""
    return max(len(seen.text.candidates), 2), seen.text.legibility
