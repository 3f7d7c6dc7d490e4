"""Decides whether a reading continues a track, or shows its successor.

Readings slip, so the pixels decide: a character is replaced only if it reads differently and has
also lost its strokes. The surer both readings are, the fewer strokes it has to lose: on a quiet
ground, new ink may be enough.
"""

from dataclasses import dataclass
from statistics import median_high

import numpy as np

from vidtext.geometry import Pose, shared
from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking import parameters as p
from vidtext.tracking.differences import (
    STRAY_MARKS,
    Difference,
    Edit,
    registered,
    take_turns,
)
from vidtext.tracking.follower import Follower
from vidtext.tracking.history import History, dated
from vidtext.tracking.observation import Observation
from vidtext.tracking.splitting import ground
from vidtext.tracking.strokes import Strokes
from vidtext.tracking.votes import Character, Text, extent, spelled

_VANISHED = 0.55  # The loss at which an unread character has gone.
_STEADY = 0.92  # With this share of its strokes, a moving row is where it is thought to be.
_LEAST_CORRECTION = 0.2  # In heights. Less is only the jitter of readings.


def meets(follower: Follower, seen: Observation) -> bool:
    rect, angle = follower.rect, follower.rect.angle
    if np.cos(angle - seen.rect.angle) < 0.9 or not seen.rect.on_same_row(follower.claim):
        return False
    # A label beside a ticker is touched by its claim and its reading's margin, and no more.
    overlap = shared(rect.spans(angle)[0], seen.rect.spans(angle)[0])
    return overlap > 0.5 * min(rect.length, seen.rect.length, 3 * rect.height)


@dataclass(frozen=True)
class Comparison:
    """A reading, laid on a track."""

    follower: Follower
    seen: Observation
    text: Text  # The reading's, in the track's coordinates.
    pose: Pose  # The track's, corrected by the reading.
    difference: Difference
    grey: Pixels  # The frame's.

    @classmethod
    def of(cls, follower: Follower, seen: Observation, history: History) -> Comparison:
        """New characters of a still row get the times at which they came."""
        comparison = cls._laid(follower, seen, seen.text, history.frame.grey)
        edits = comparison.difference.edits
        if follower.is_moving or all(len(edit.new) <= len(edit.old) for edit in edits):
            return comparison
        strokes, text, since = Strokes(history.frame.grey, seen), seen.text, follower.track.start
        text = text.having(dated(strokes, text.candidates, history, since, faint_is_new=True))
        return cls._laid(follower, seen, text, history.frame.grey)

    @classmethod
    def _laid(cls, follower: Follower, seen: Observation, text: Text, grey: Pixels) -> Comparison:
        track, pose, old = follower.track, follower.pose, follower.track.text.characters
        turned = pose.inverse() @ seen.pose
        mapping = turned.level(text.rect.centre)
        text = text.mapped(mapping)
        centre, height = text.rect.centre, text.rect.height
        if follower.is_sliding:
            # A ticker may pass behind a logo or the edge of a panel.
            ends = text.candidates[:1] + text.candidates[-1:]
            text = text.having(c._replace(clipped=c.clipped or c in ends) for c in text.candidates)
            old = tuple(c for c in old if text.seen[0] - height < c.x < text.seen[1] + height)
        steady = _STEADY if track.time_moving > p.AT_REST else p.PRESENT
        if follower.place.match.share < steady and (fix := registered(old, text.characters)):
            shift = abs(fix(centre) - centre)
            zoom = abs(fix.turn * mapping.turn / turned.turn - 1) * text.rect.length / 2  # Or roll.
            reach = height if follower.is_moving else height / 2
            if shift + zoom > _LEAST_CORRECTION * height and shift < reach:
                text, pose = text.mapped(fix), seen.pose @ (fix @ mapping).inverse()
        return cls(follower, seen, text, pose, Difference.between(old, text.characters), grey)

    def continues(self, time: float) -> bool:
        follower, kept, edits = self.follower, self.difference.kept, self.difference.edits
        if follower.is_sliding and not follower.changed:
            return True
        if self._is_plainly_other or self._is_next_word(time):
            return False
        if follower.changed and edits and kept and all(c.text in STRAY_MARKS for c in kept):
            return False  # Only its bullet or prompt is left.
        unknown = [c for c in kept if c.text == UNKNOWN]  # They all read alike.
        gone = follower.changed and follower.place.match.share < p.PRESENT
        if gone and (not kept or follower.losses(kept).mean() > 1 - p.PRESENT):
            # The strokes vouch for nothing: it has faded, blurred, grown or changed colour.
            news = [e for e in edits if e.new or any(c.end is None for c in e.old)]
            conflict = any(self._sureness(e) > p.CONFLICT and not e.is_clipped for e in news)
            likeness = self.difference.likeness
            if likeness > 0.9 and follower.track.start < follower.read_at > time - p.AT_REST:
                return True  # In mid-flight, a letter is easily misread.
            alike = likeness > p.LEAST_LINK and 2 * len(unknown) <= len(kept)
            return alike and not conflict
        plain = follower.changed and not follower.is_noisy and len(unknown) > 1
        if plain and (follower.losses(unknown) > _VANISHED).mean() > 0.2:
            return False
        return not any(self._is_replacement(edit, time) for edit in edits)

    def apply(self, frame: Frame) -> None:
        """Add the reading to the track."""
        if self._is_obscured:
            self.follower.pass_over(frame, self.seen)
        else:
            self.follower.vote(frame, self.seen, self._kept(frame.time), self.text, self.pose)

    @property
    def _is_plainly_other(self) -> bool:
        """Whatever the strokes say, two sure readings with few letters in common are two lines."""
        texts = self.text, self.follower.track.text
        are_sure = all(t.legibility > SURE and len(t.characters) > 3 for t in texts)
        return are_sure and not self.follower.is_moving and self.difference.likeness < 0.5

    def _is_next_word(self, time: float) -> bool:
        track, was, now = self.follower.track, self.follower.seen.rect, self.seen.rect
        apart = now.centre - was.centre
        if track.is_scene_text or not take_turns(track.text, self.text, apart):
            return False
        came = median_high([c.start for edit in self.difference.edits for c in edit.new] or [time])
        has_stood = came - max(c.start for c in track.text.characters) > p.SHORTEST_CUE
        has_stood &= len(self.follower.seen.text.symbols) == len(track.text.symbols)  # No wipe.
        # Typing leaves the strokes alone, and one end where it was.
        both_ends_moved = abs(now.length - was.length) / 2 - abs(apart.real) > 0.15 * was.height
        return has_stood and (self.follower.changed or both_ends_moved)

    @property
    def _is_obscured(self) -> bool:
        """Whether a row that has stood is fading, dissolving or partly covered."""
        follower, track = self.follower, self.follower.track
        disturbed = follower.changed or follower.obscured_at is not None
        if not disturbed or follower.is_moving or track.duration < p.BRIEF:
            return False
        if any(self._is_covered(edit) for edit in self.difference.edits):
            return True
        inner = sum(len(edit.new) for edit in self.difference.edits if edit.is_inner)
        if (
            follower.changed
            and inner > 1
            and max(self.text.confidence, SURE) < track.text.confidence
        ):
            return True  # A sure row does not suddenly read less surely, with other letters.
        worse = self.text.confidence < p.MUCH_WORSE * track.text.confidence
        return worse and any(edit.old or edit.changes_a_word for edit in self.difference.edits)

    def _is_covered(self, edit: Edit) -> bool:
        """Whether a reading skips characters whose strokes are mostly there."""
        skips = len(edit.old) > len(edit.new) + 1
        return skips and bool(self.follower.losses(edit.old).mean() < 1 - p.PRESENT)

    def _is_replacement(self, edit: Edit, time: float) -> bool:
        follower, track = self.follower, self.follower.track
        if self._is_hidden(edit) or self._was_glimpsed(edit):
            return False
        if self._is_cut_down(edit, time):
            return True
        if not edit.changes_a_word or (edit.is_clipped and follower.is_moving):
            return False
        if not edit.old:
            newest = max(c.start for c in track.text.characters)
            paused = min(c.start for c in edit.new) - newest > p.KEYSTROKE_PAUSE
            return paused and edit.sureness > p.CONFLICT and not follower.is_moving
        if any(c.end is not None for c in edit.old):
            return bool(edit.new) and edit.sureness > p.CONFLICT
        if self._is_covered(edit):
            return False
        if follower.obscured_at is not None:
            return edit.sureness > p.CONFLICT and not self._is_obscured
        if not follower.changed or not edit.sureness:
            return False
        if edit.sureness < 0.8 and time - track.start < p.BRIEF:
            return False  # It is still fading or flying in.
        if (plainness := self._plainness(edit)) > SURE:
            return True  # The new character may have all the strokes of the old.
        unsure, sure = p.REPLACED_LOSS
        needed = unsure + (sure - unsure) * max(edit.sureness, plainness)
        return bool(follower.losses(edit.old).max() > needed + p.MOTION_SLACK * follower.is_noisy)

    def _sureness(self, edit: Edit) -> float:
        """On a quiet ground, doubt between look-alikes, or nearby, does not weaken an edit."""
        return max(edit.sureness, self._plainness(edit))

    def _plainness(self, edit: Edit) -> float:
        """On a page, ink on one small letter is far more often a pointer than a new line."""
        if not self.follower.was_exact:
            return 0.0
        is_prose = len(self.difference.kept) >= p.LONG_ROW and all(
            c.text.islower() for c in edit.old
        )
        is_page = is_prose and ground(self.grey, self.follower.rect)[1] < p.FLAT
        return 0.0 if is_page else edit.legibility

    def _is_hidden(self, edit: Edit) -> bool:
        """Whether something stands in front of the letters that have gone from a plain ground."""
        kept, pose = self.difference.kept, self.follower.pose
        if len(edit.new) >= min(len(edit.old), 2) or len(kept) < 2 or self.follower.is_moving:
            return False
        if edit.is_inner and len(edit.old) <= 2 and all(c.text.isalpha() for c in edit.old):
            return True  # As under a pointer. A letter that is deleted pulls the rest along.
        (own, spread), (there, _) = (
            ground(self.grey, pose.place(extent(x))) for x in (kept, edit.old)
        )
        return spread < p.PLAIN and abs(there - own) > p.PANEL_CONTRAST

    def _was_glimpsed(self, edit: Edit) -> bool:
        """Whether a mark or two have gone from a row's end, that only one doubtful reading had."""
        if edit.new or edit.is_inner or len(edit.old) > 2 or not self.difference.kept:
            return False
        weight = median_high(c.weight for c in self.difference.kept)
        return weight > 2 and all(c.weight < SURE for c in edit.old)

    def _is_cut_down(self, edit: Edit, time: float) -> bool:
        """Whether a row that has stood loses its last or first words at once, as a title may."""
        follower = self.follower
        if edit.new or edit.changes_a_word or edit.is_inner or follower.track.path[1:]:
            return False
        stood = time - max(c.start for c in follower.track.text.characters) > p.WORD_PAUSE
        is_word = sum(c.text.isalnum() and c.end is None for c in edit.old) > 2
        sudden = follower.was_whole and follower.losses(edit.old).mean() > _VANISHED
        return bool(stood and is_word and sudden and edit.sureness > SURE)

    def _is_left_over(self, edit: Edit, time: float) -> bool:
        """Whether what has gone was a part of the line before, which was still dissolving."""
        track = self.follower.track
        is_young = track.dissolved_in and time - track.start <= p.LONGEST_FADE
        if not is_young or self.text.confidence < SURE:
            return False
        gone = spelled(edit.old)
        return len(gone) == 1 if edit.is_inner else gone in track.replaced

    def _kept(self, time: float) -> Text:
        """Return the track's text, marked with what this reading shows to have gone."""
        follower, track = self.follower, self.follower.track
        marked: dict[float, Character | None] = {}  # By place.
        for edit in self.difference.edits:
            grows = len(edit.new) > len(edit.old) == 1 and not edit.is_inner
            if grows or (edit.new and all(c.text in STRAY_MARKS for c in edit.old)):
                # It was half a letter, or a cursor.
                marked |= {c.x: c._replace(clipped=True) for c in edit.old}
            elif follower.is_sliding:
                # What has not come along with the rest of a ticker was a label at its far end.
                leading = edit.before if follower.velocity.real < 0 else edit.after
                if leading and edit.old and np.mean(follower.losses(edit.old)) > _VANISHED:
                    marked |= dict.fromkeys(c.x for c in edit.old)
            elif edit.new:
                continue
            elif self._is_left_over(edit, time) or self._was_glimpsed(edit):
                marked |= dict.fromkeys(c.x for c in edit.old)
            elif np.mean(follower.losses(edit.old, if_none=len(edit.old) > 2)) > _VANISHED:
                stray = all(c.text in STRAY_MARKS or c.sureness < 0.5 for c in edit.old)
                marked |= {c.x: None if stray else c._replace(end=c.end or time) for c in edit.old}
        if not marked:
            return track.text
        changed = ((c, marked.get(c.x, c)) for c in track.text.candidates)
        return track.text.having(new._replace(space=old.space) for old, new in changed if new)
