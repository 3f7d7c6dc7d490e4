"""Sets aside the rows that other text lies on, as a subtitle may on a sign or a slide.

Such a row is followed by the strokes that still show, and is erased from the picture that is
searched and read. So the other text is read alone, and each of the two stays one line.
"""

from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz

from vidtext.detection.rows import Row
from vidtext.geometry import Rect, RectIndex, shared
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE
from vidtext.tracking import parameters as p
from vidtext.tracking.follower import Follower
from vidtext.tracking.layers import Lettering, is_centred
from vidtext.tracking.motion import Motion
from vidtext.tracking.observation import Observation

# Along and across, in a cue's heights: its outline, and the reach of its box or of a space.
_OUTLINE, _SURROUNDINGS = (0.15, 0.1), (1.3, 0.5)


def without(frame: Frame, followers: Iterable[Follower]) -> Frame:
    picture = frame.colour.copy()
    for follower in followers:
        assert follower.cutout is not None
        follower.cutout.erase(picture, follower.pose)
    return frame.retouched(picture)


def intruded(rows: list[Row], live: RectIndex[Follower], frame: Frame) -> set[Follower]:
    """Return the tracks that a newly detected word reaches into, or that a cue may have met."""
    found: set[Follower] = set()
    for row in rows:
        near, (left, _, right, _) = live.near(row.rect), row.rect.bounds()
        words = [w.rect for w in row.words if w.score > 0.5]
        new = [word for word in words if not any(_holds(f.rect, word) for f in near)]
        may_hold_cue = _is_outer(row.rect, frame) and left < frame.width / 2 < right
        has_cue = may_hold_cue and bool(new) and _is_cue(Rect.around(new, 0), frame)
        for follower in (f for f in near if f.rect.overlap(row.rect)):
            is_met = may_hold_cue and _is_harmed(follower) if follower.changed else has_cue
            if is_met or any(word.share_inside(follower.rect) > 0.1 for word in new):
                found.add(follower)
    return found


def may_be_covered(follower: Follower) -> bool:
    """Whether a row can be erased, and has kept most of its strokes or one end."""
    cutout, track, match = follower.cutout, follower.track, follower.place.match
    if not (cutout and cutout.fits(follower.pose)) or track.last_text or follower.is_sliding:
        return False
    # A row that moves needs time to show how. For a still one, the gap between two cues will do.
    if follower.lost_at is not None or (follower.is_moving and track.duration < p.BRIEF):
        return False
    (left, right), reach = follower.seen.rect.spans(0)[0], 1.2 * follower.seen.rect.height
    ends = follower.strokes.losses(match.lost, [(left, left + reach), (right - reach, right)])
    return match.share >= p.PRESENT or bool((ends < p.ALARM_LOSS).any())


def touches(cue: Rect, row: Rect) -> bool:
    return row.overlap(_around(cue, _SURROUNDINGS)) > 0


class Covered:
    def __init__(self) -> None:
        self._rows: dict[Follower, float] = {}  # With the time when each was set aside.
        self._erased: tuple[tuple[object, ...], Frame] | None = None

    def __iter__(self) -> Iterator[Follower]:
        return iter(self._rows)

    def erased_from(self, frame: Frame) -> Frame:
        if not self._rows:
            self._erased = None
            return frame
        if self._erased is None or self._erased[0] != (frame, *self._rows):
            self._erased = (frame, *self._rows), without(frame, self._rows)
        return self._erased[1]

    def admit(self, follower: Follower, frame: Frame, found: list[Observation]) -> list[Rect]:
        """Take a row in if some of the rows `found` without it lie on it, and return those."""
        assert follower.cutout is not None
        below = follower.cutout.lettering(follower.pose)
        on_top = [s.rect for s in found if below and _lies_on(s, below, follower, frame)]
        close, wide = ([_around(r, room) for r in on_top] for room in (_OUTLINE, _SURROUNDINGS))
        if not (on_top and follower.cover(frame, close, wide)):
            return []
        self._rows[follower], follower.track.end = frame.time, frame.end
        return on_top

    def follow(self, frame: Frame, motion: Motion, live: Iterable[Follower]) -> list[Follower]:
        """Return the rows that are whole again, and those that have changed where they showed."""
        present = [f for f in live if f.place.match.share >= p.PRESENT] if self._rows else []
        back = []
        for follower in list(self._rows):
            follower.follow(frame, motion, True)
            follower.track.end = frame.end
            is_bare = not self._is_below(follower, present) and follower.is_whole(frame)
            if follower.changed or follower.lost_at is not None or is_bare:
                back.append(self._release(follower))
                follower.compare_whole(frame)
        return back

    def release(self, live: Iterable[Follower]) -> list[Follower]:
        """Return the rows that none of the `live` ones lies on."""
        return [self._release(f) for f in list(self._rows) if not self._is_below(f, live)]

    def _is_below(self, follower: Follower, others: Iterable[Follower]) -> bool:
        since = max(self._rows[follower] - p.LONGEST_FADE, follower.track.start)
        later = (f for f in others if f.track.start > since and touches(f.rect, follower.rect))
        return any(f.track.text.legibility > p.LEGIBLE_WORD for f in later)

    def _release(self, follower: Follower) -> Follower:
        del self._rows[follower]
        follower.strokes.hide(None)
        return follower


def _around(rect: Rect, room: tuple[float, float]) -> Rect:
    return rect.grown(room[0] * rect.height, room[1] * rect.height)


def _holds(row: Rect, word: Rect) -> bool:
    return word.share_inside(_around(row, _OUTLINE)) > 0.8 and not word.lies_over(row)


def _is_cue(rect: Rect, frame: Frame) -> bool:
    """Whether it stands where a subtitle would."""
    return _is_outer(rect, frame) and is_centred(rect, frame) and rect.length > 1.5 * rect.height


def _is_outer(rect: Rect, frame: Frame) -> bool:
    return abs(rect.y / frame.height - 0.5) > p.CUE_BANDS


def _is_harmed(follower: Follower) -> bool:
    """Whether it has lost more than a pointer would take."""
    lost_length = (1 - follower.place.match.share) * follower.rect.length
    return follower.changed and lost_length > 0.5 * follower.rect.height


def _lies_on(seen: Observation, below: Lettering, follower: Follower, frame: Frame) -> bool:
    """An edit keeps the baseline, and a word that is only highlighted keeps its letters."""
    text, rect = seen.text, seen.rect
    if rect.angle or len(text.characters) < 2 or text.legibility < p.LEGIBLE_ROW:
        return False
    if fuzz.partial_ratio(text.symbols, follower.track.text.symbols) > 100 * SURE:
        return False
    # A cue's box may hide what its letters do not reach.
    is_level = shared(rect.spans(0)[1], below.rect.spans(0)[1]) > 0.1 * rect.height
    is_boxed = _is_harmed(follower) and _is_cue(rect, frame)
    if not (touches(rect, below.rect) and (is_level or is_boxed)):
        return False
    if not (above := Lettering.of(seen, frame.colour)):
        return False
    is_cue, is_off_line = _is_cue(rect, frame), above.is_off_line(below)
    if not above.differs_in_colour(below):
        # What is left of an edit, once the old letters are erased, is short and on no line.
        return is_cue and is_off_line and len(text.characters) > 7
    return is_cue or (is_off_line and len(text.characters) > 3 and rect.overlap(below.rect) > 0)
