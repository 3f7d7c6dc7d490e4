"""Sets aside the rows that other text lies on, as a subtitle may on a sign or a slide.

Such a row is followed by the strokes that still show, and is erased from the picture that is
searched and read. So the other text is read alone, and each of the two stays one line.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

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
            is_met |= may_hold_cue and _reads_worse(follower, frame.time)
            if is_met or any(word.share_inside(follower.rect) > 0.1 for word in new):
                found.add(follower)
    return found


def may_be_covered(follower: Follower) -> bool:
    """Whether a row can be erased, and has kept most of its strokes or one end."""
    cutout, track, match = follower.cutout, follower.track, follower.place.match
    if not (cutout and cutout.fits(follower.pose)) or track.last_text or follower.is_sliding:
        return False
    if track.text.confidence < p.SURE_BELOW:
        return False  # It may itself be two rows, read as one.
    # A row that moves needs time to show how. For a still one, the gap between two cues will do.
    if follower.is_moving and track.duration < p.BRIEF:
        return False
    (left, right), reach = follower.seen.rect.spans(0)[0], 1.2 * follower.seen.rect.height
    ends = follower.strokes.losses(match.lost, [(left, left + reach), (right - reach, right)])
    return match.share >= p.PRESENT or bool((ends < p.ALARM_LOSS).any())


def is_known(seen: Observation, follower: Follower, now: float) -> bool:
    """Whether a reading only shows a row that has stood unchanged, and so explains no change."""
    needed = p.SHORTEST_CUE if _is_steady(follower) else p.LONGEST_FADE
    has_stood = now - follower.track.start > needed and follower.place.match.share >= p.PRESENT
    return has_stood and seen.rect.share_inside(follower.rect) > 0.5


def touches(cue: Rect, row: Rect) -> bool:
    return row.overlap(_around(cue, _SURROUNDINGS)) > 0


@dataclass
class _Cover:
    places: list[Rect]
    tracks: list[Follower] | None = None  # Those that started there, known a frame later.

    def hides(self, follower: Follower, frame: Frame) -> bool:
        close, wide = ([_around(r, x) for r in self.places] for x in (_OUTLINE, _SURROUNDINGS))
        return follower.cover(frame, close, wide)

    def has_gone(self, live: Collection[Follower]) -> bool:
        if self.tracks is None:
            self.tracks = [f for f in live if any(f.read_rect.repeats(r) for r in self.places)]
        present = (f in live and f.place.match.share >= p.PRESENT for f in self.tracks)
        return not (self.tracks and all(present))


class Covered:
    def __init__(self) -> None:
        self._rows: dict[Follower, _Cover] = {}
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
        if not (on_top and (cover := _Cover(on_top)).hides(follower, frame)):
            return []
        self._rows[follower], follower.track.end = cover, frame.end
        return on_top

    def follow(
        self, frame: Frame, motion: Motion, live: Collection[Follower]
    ) -> tuple[list[Follower], list[Follower]]:
        """Give back the rows whose cover has changed, and those that have changed below it."""
        bared: list[Follower] = []
        gone: list[Follower] = []
        for follower, cover in list(self._rows.items()):
            follower.follow(frame, motion, True)
            has_gone = cover.has_gone(live)
            is_lost = follower.changed or follower.lost_at is not None
            if is_lost and not has_gone and all(map(_is_steady, cover.tracks or ())):
                # More of a moving row may have slid under it.
                if not (follower.is_moving and cover.hides(follower, frame)):
                    gone.append(follower)
            elif is_lost or has_gone:
                follower.uncover(frame)
                bared.append(follower)
            follower.track.end = frame.end
        for follower in bared + gone:
            del self._rows[follower]
        return bared, gone

    def is_scrap(self, seen: Observation) -> bool:
        """Whether a reading is only of what erasing has left of a row."""
        if len(seen.text.characters) > 3 and seen.text.confidence > p.CONFLICT:
            return False
        rect, places = seen.rect, (x for cover in self._rows.values() for x in cover.places)
        if any(rect.repeats(place) and rect.length > place.length / 2 for place in places):
            return False
        return any(rect.share_inside(_around(row.rect, _OUTLINE)) > 0.6 for row in self._rows)

    def take_all(self) -> list[Follower]:
        rows, self._rows = list(self._rows), {}
        return rows


def _around(rect: Rect, room: tuple[float, float]) -> Rect:
    return rect.grown(room[0] * rect.height, room[1] * rect.height)


def _is_steady(follower: Follower) -> bool:
    """A cue that is fading in hides more in each frame."""
    return not follower.changed and abs(follower.place.match.strength - 1) < p.FADED / 2


def _reads_worse(follower: Follower, now: float) -> bool:
    confidence = follower.seen.text.confidence
    return follower.read_at == now and confidence < p.MUCH_WORSE * follower.track.text.confidence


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
    if rect.angle or len(text.characters) < 2 or text.legibility < SURE:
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
    other_ink, other_rim = above.colours_differ(below)
    if not is_off_line:  # It may be an edit, whose new word is coloured or highlighted.
        return is_cue and other_rim and (" " in text.symbols or not rect.repeats(below.rect))
    if not (other_ink or other_rim):
        # What is left of an edit, once the old letters are erased, is short and on no line.
        return is_cue and len(text.characters) > 7
    return is_cue or (len(text.characters) > 3 and rect.overlap(below.rect) > 0)
