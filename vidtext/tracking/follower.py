"""Follows one track from frame to frame by its strokes, and says when it needs reading."""

import numpy as np

from vidtext.geometry import Pose, Rect, hull
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE
from vidtext.tracking import parameters as p
from vidtext.tracking import votes
from vidtext.tracking.counters import may_count
from vidtext.tracking.layers import Cutout
from vidtext.tracking.locating import Effort, Place, locate
from vidtext.tracking.margin import Edges, Interior, Margin
from vidtext.tracking.motion import Motion
from vidtext.tracking.observation import Observation
from vidtext.tracking.strokes import Strokes
from vidtext.tracking.track import Track
from vidtext.tracking.votes import Characters, Text


class Follower:
    def __init__(self, frame: Frame, seen: Observation) -> None:
        window = seen.rect.bounds()[::2]
        self.track = Track(
            frame.size,
            frame.time,
            frame.end,
            seen.text,
            [(frame.time, seen.pose)],
            window,
            frame.time,
        )
        self.changed = False  # The pixels differ, and no reading has yet said that it is the same.
        self.lost_at: float | None = None  # Set while it is coasting.
        self.jump = 0  # Pixels down, if it has just moved by more than its height.
        self._has_spot = False  # Ink has come or gone between its strokes.
        self.reads = 1
        self.disputed = False  # The last reading was sure, and differed from the votes.
        self.obscured_at: float | None = None  # Since then, its strokes may be those of a blend.
        self._time = self.moved_at = frame.time
        self._false_alarms = 0.0
        self._is_recentred = False  # It has just made a small step sideways, from rest.
        self.velocity = 0j  # Pixels a second, smoothed.
        self._searches, self._searched = 0, frame.time
        self.place = Place(Pose(), Strokes.NOTHING)
        self.cutout: Cutout | None = None
        self.take_strokes(frame, seen)
        self._edges = Edges(frame, self.rect, self.strokes)

    def take_strokes(self, frame: Frame, seen: Observation) -> None:
        # After a false alarm, something may lie on the row. Then the older pixels are cleaner.
        if not (self.cutout and self.changed and seen.text.symbols == self.cutout.symbols):
            is_clean = seen.text.legibility > SURE and not seen.rect.angle
            self.cutout = Cutout(frame, seen, self.pose) if is_clean else None
        self.seen, self.read_at, self.read_rect = seen, frame.time, seen.rect
        showing = [c for c in self.track.text.characters if c.end is None and c.sureness > 0.8]
        if showing and self.track.text.symbols != seen.text.symbols and not self.is_sliding:
            # The reading has missed some of the row.
            whole, angle = self.pose.place(votes.extent(showing)), seen.rect.angle
            along, across = Rect.around([whole, seen.rect], angle).spans(angle)
            # A letter or two do not show how high the row is.
            is_most = seen.rect.length > whole.length / 2
            across = seen.rect.spans(angle)[1] if is_most else across
            self.read_rect = Rect.spanning(along, across, angle)
        self.rect, self.searched_at = self.read_rect, self.read_rect.centre
        self.strokes = strokes = Strokes(frame.grey, seen)
        self.place = self.place._replace(drift=Pose(), match=strokes.match(frame.grey))
        self._previous = self.place.match
        self._false_alarms += self.changed and not self._has_spot
        self.changed, self.lost_at = False, None
        self.is_fading, self._faded = False, 0.0
        legibility = seen.text.legibility * (strokes.usable and not seen.rect.angle)
        self.margin = Margin(frame, seen, strokes) if legibility > 0.8 else None
        self._interior = Interior(frame, seen.rect, strokes) if legibility > 0.5 else None
        self._has_spot = False
        track = self.track
        self.is_clearer = strokes.contrast > p.CLEARER * track.contrast
        if seen.score:  # An average, since the best of many looks would flatter texture.
            track.score += (seen.score - track.score) * (p.SCORE_STEP if track.score else 1)
        track.contrast = max(track.contrast, strokes.contrast)
        track.read_at = frame.time
        track.window = hull([track.window, seen.rect.bounds()[::2]])

    @property
    def pose(self) -> Pose:
        return self.track.path[-1][1]

    @property
    def is_moving(self) -> bool:
        return self.place.step is not None

    @property
    def is_under_way(self) -> bool:
        """Whether it moves more than a word does that pops in, or that the next word has nudged."""
        track = self.track
        return self._is_travelling and (
            track.time_moving > p.BRIEF or abs(track.displacement) > p.NUDGE
        )

    @property
    def is_sliding(self) -> bool:
        """Whether it moves along its own length, by itself: more text may be following it in."""
        if not self.is_under_way or self.rect.angle or self.place.carried > self.place.travelled:
            return False
        return abs(self.velocity.real) > max(4 * abs(self.velocity.imag), 0.7 * self.rect.height)

    @property
    def claim(self) -> Rect:
        """The screen that it accounts for."""
        if not self.is_sliding:
            return self.rect
        along, _ = Rect.around([self.rect, self.seen.rect.grown(self.rect.height, 0)], 0).spans(0)
        return Rect.spanning(along, self.rect.spans(0)[1], 0)

    @property
    def occupied(self) -> Rect:
        """The claim, less what the last reading did not show: other text may come there."""
        if self.read_rect is self.seen.rect or self.is_sliding:
            return self.claim
        return self.place.drift.place(self.seen.rect)

    def hold(self, frame: Frame) -> None:
        """Stay put through a frame, so that a later jump is not drawn out over it."""
        self._time = frame.time
        if self.lost_at is None:
            self.track.end = frame.end

    def follow(self, frame: Frame, motion: Motion, is_text: bool) -> None:
        """Find the strokes in the next frame, and set `changed` if they differ."""
        was_fading, before = self.is_fading, self.place.match
        here = self.rect
        self._locate(frame, motion, is_text)
        self.jump = round(self.rect.y - here.y) if abs(self.rect.y - here.y) > here.height else 0
        is_in_place = abs(self.rect.centre - self.read_rect.centre) < p.NUDGE
        is_watched = is_text and is_in_place and not self.strokes.are_hidden
        if self._interior and is_watched and not self.track.last_text:
            self._has_spot = self._interior.has_spot(frame)
            self.changed |= self._has_spot
        # In a dissolve, readings mix two lines. So a fading row waits until it is gone or settles.
        match, self.is_fading = self.place.match, False
        weaker = match.strength < min(before.strength, 1 - p.FADED) and match.share >= p.PRESENT
        is_cut = not was_fading and before.share - match.share > p.CUT_LOSS
        if weaker and not is_cut and is_text and not self.is_moving and not self.track.last_text:
            faded, self._faded = self._faded, self.strokes.fading(frame.grey, self.place.drift)
            self.is_fading = self._faded > max(faded + p.FADING_STEP, p.FADED)
        if self.is_fading:
            self.changed = False
        elif was_fading:
            self.changed |= self.strokes.worst_cell(match.lost) > p.ALARM_LOSS

    def cover(self, frame: Frame, close: list[Rect], wide: list[Rect]) -> bool:
        """Go on without the strokes that other text hides, whose outline or box lies in `wide`.

        Returns False if too few are left beyond its letters, `close`, or if others are lost too.
        """
        strokes, drift = self.strokes, self.place.drift
        # Any stroke that shows may tell of an edit. Those of a moving row will not show for long.
        moves = self.track.moves_at(frame.time)
        hidden = strokes.within(wide, drift) & (moves | strokes.altered(frame.grey, drift))
        for left_out in (hidden | strokes.within(close, drift), hidden):
            strokes.hide(left_out)
            if (match := strokes.match(frame.grey, drift)).share < 1 - p.ALARM_LOSS:
                strokes.hide(None)
                return False
        self.place, self._previous = self.place._replace(match=match), match
        self.changed, self._has_spot, self.lost_at = False, False, None
        return True

    def uncover(self, frame: Frame) -> None:
        self.strokes.hide(None)
        self.place = self.place._replace(match=self.strokes.match(frame.grey, self.place.drift))
        self.changed = self._has_changed(self._is_travelling)

    def take_jump(self, frame: Frame, down: int) -> bool:
        """Go along with the other rows, if the strokes are there too. Here was a twin."""
        last, step = self.place, Pose(1, 1j * (down - self.jump))
        match = self.strokes.match(frame.grey, step @ last.drift)
        if is_there := self.strokes.is_exact(match):
            self.jump = down
            travelled = last.travelled + abs(down)
            self.place = Place(
                step @ last.drift, match, Pose(1, 1j * down), last.carried, travelled
            )
            self._note_step(self._time - 1e-3, last)
            self.changed, self.velocity = False, 0j
        return is_there

    def _locate(self, frame: Frame, motion: Motion, is_text: bool) -> None:
        since, self._time = self._time, frame.time
        self._false_alarms *= 0.5 ** ((frame.time - since) / p.ALARM_HALF_LIFE)
        last, self._is_recentred = self.place, False
        if self.lost_at is None:
            self._previous = last.match
        if not self.is_moving:
            match = self.strokes.match(frame.grey, last.drift)
            if match is last.match and self.strokes.usable:
                return
            self.place = Place(last.drift, match, None, last.carried, last.travelled)
            if not self._has_changed(moving=False):
                return
        at_rest = not self.is_moving and since - self.moved_at >= p.AT_REST
        effort = self.effort(is_text, at_rest)
        last, still = last._replace(match=self._previous), self.place
        self.place = locate(self.strokes, self.seen.rect, last, frame.grey, motion, effort)
        nudged = abs(self.place.drift(self.read_rect.centre) - self.rect.centre) < p.NUDGE
        if last.step is None and nudged and self._has_changed(moving=False):
            self.place = still  # A 6 fits a 5 a little better one pixel away, and is no 5.
        if self.place.match.share >= p.PRESENT:
            self.lost_at = None
        elif is_text and self.is_moving and self.track.is_scene_text and motion.camera:
            self.lost_at = frame.time if self.lost_at is None else self.lost_at
            drift = motion.camera @ last.drift
            self.place = self.place._replace(
                drift=drift, match=self.strokes.match(frame.grey, drift)
            )
        if self.place.drift != last.drift:
            self._note_step(since, last)
        elif frame.time - self.moved_at > (
            p.STOPPED if self.track.time_moving > p.AT_REST else 0.1
        ):
            self.place, self.velocity = self.place._replace(step=None), 0j
        step = self.place.step
        if at_rest and step:
            shift = self.rect.centre - step.inverse()(self.rect.centre)
            self._is_recentred = abs(shift.imag) < 1 and abs(shift.real) < self.rect.height / 2
        self.changed = self._has_changed(self._is_travelling)

    def effort(self, is_text: bool, at_rest: bool) -> Effort:
        # A letter or two can be found almost anywhere.
        telling = len(self.seen.text.candidates) > 2
        return "least" if not is_text else "all" if telling and not at_rest else "shared"

    def _note_step(self, since: float, last: Place) -> None:
        track, place = self.track, self.place
        track.move(since, self._time, place.drift @ last.drift.inverse() @ self.pose)
        track.carried += place.carried - last.carried
        track.travelled += place.travelled - last.travelled
        track.time_moving += self._time - (self.moved_at if last.step else since)
        rect = place.drift.place(self.read_rect)
        speed = (rect.centre - self.rect.centre) / (
            self._time - (self.moved_at if last.step else since) or 1
        )
        self.velocity = 0.6 * self.velocity + 0.4 * speed if last.step else speed
        self.moved_at, self.rect = self._time, rect

    def _has_changed(self, moving: bool) -> bool:
        match, strokes = self.place.match, self.strokes
        if match.share == 1:
            return False
        sudden = match.lost & ~self._previous.lost
        if self.track.last_text is not None:
            # A counter's digits change all the time, but the words around them must not.
            words = votes.words(self.seen.text.characters)
            fixed = [c for word in words if not may_count(votes.spelled(word)) for c in word]
            losses = strokes.losses(sudden, [(c.left, c.right) for c in fixed])
            return match.share < p.PRESENT / 2 or bool((losses > 2 * p.ALARM_LOSS).any())
        if match.share < p.PRESENT or self.is_sliding:
            return match.share < p.PRESENT
        tolerance = min(p.ALARM_LOSS + p.ALARM_STEP * self._false_alarms, 0.5)
        if moving:
            return strokes.worst_cell(sudden) > tolerance + p.MOTION_SLACK
        return (
            strokes.worst_cell(sudden) > tolerance
            or strokes.worst_cell(match.lost) > tolerance + 0.4
        )

    def losses(self, characters: Characters, if_none: float = 0.0) -> np.ndarray:
        """Return the share of its strokes that each of the track's characters has lost."""
        back = (self.place.drift @ self.seen.pose).inverse() @ self.pose
        spans = [
            (back(complex(min(c.left, c.x - c.height / 5), c.top)).real,
             back(complex(max(c.right, c.x + c.height / 5), c.top)).real)
            for c in characters
        ]  # fmt: skip
        return np.nan_to_num(self.strokes.losses(self.place.match.lost, spans), nan=if_none)

    @property
    def is_noisy(self) -> bool:
        """Whether its strokes are lost often, without any change of text."""
        return self._is_travelling or self._false_alarms > p.MOST_ALARMS

    @property
    def _is_travelling(self) -> bool:
        """A centred cue shifts when one letter changes, and stays sharp."""
        return self.is_moving and not self._is_recentred

    @property
    def was_whole(self) -> bool:
        """Whether all was well until this frame."""
        return self._previous.share > 0.85 and not self.is_noisy

    @property
    def was_exact(self) -> bool:
        """Whether it stood on a quiet ground, with hardly any loss, until this frame."""
        is_quiet = self._previous.share > 0.97 and self._false_alarms < 1 and not self.is_noisy
        return is_quiet and self.track.duration >= p.BRIEF

    @property
    def has_faded(self) -> bool:
        """Whether it has lost contrast, if only a little."""
        best = max(self._previous.strength, 1)  # It may have been read while it faded in.
        return self.place.match.strength < best - 2 * p.FADING_STEP

    @property
    def vanished(self) -> bool:
        return self.was_whole and self.place.match.share < 0.45

    def check_edges(self, frame: Frame) -> bool:
        """If it has come out from behind a panel, mark what was read as cut off, and say so."""
        track, risen = self.track, self.searched_at.imag - self.rect.y
        if self._time - self.read_at <= p.AT_REST or track.is_scene_text:
            return False
        if was_hidden := self._edges.hid_ink(frame, self.rect, risen):
            track.text = track.text.having(c._replace(clipped=True) for c in track.text.candidates)
        return was_hidden

    @property
    def has_more_to_show(self) -> bool:
        """Whether moving may have brought new words in, or a better view."""
        moved, height = abs(self.rect.centre - self.searched_at), self.rect.height
        waited = self._time - self.read_at > p.AT_REST
        # A centred line makes room for each new letter, which no stroke of the old ones shows.
        stepped = abs(self.rect.x - self.searched_at.real) > 0.15 * height
        pause = p.BRIEF if self.track.is_ticker else p.SHORTEST_CUE
        if stepped and self._time - self.moved_at > pause and not self.track.is_scene_text:
            return True
        if self.is_sliding:
            return moved > max(0.3 * self.rect.length, 2.5 * height) or self._is_going_behind
        # All of a scene's rows fall due in the same frame, and share one search.
        next_second = (
            self._time // 1 > self._searched // 1 and self._time - self._searched > p.BRIEF
        )
        if next_second and self.track.is_scene_text and self._searches < p.SCENE_SEARCHES:
            return True
        return (
            waited and moved > 0.7 * height and any(c.clipped for c in self.track.text.characters)
        )

    @property
    def _is_going_behind(self) -> bool:
        """Whether a label hides a ticker's front. Without new strokes, it would soon be lost."""
        (left, right), front = self.seen.rect.spans(0)[0], 0.2 * self.seen.rect.length
        span = (left, left + front) if self.velocity.real < 0 else (right - front, right)
        return bool(self.strokes.losses(self.place.match.lost, [span])[0] > p.PRESENT)

    def note_search(self) -> None:
        self.searched_at, self._searched = self.rect.centre, self._time
        self._searches += 1

    def wants_vote(self) -> bool:
        text, strength = self.track.text, self.place.match.strength
        waited = self._time - self.read_at
        if waited < p.VOTE_DELAYS[0] or self.track.is_echo or self.is_sliding:
            return False
        if strength > (p.SHARPER if self.track.replaced else p.FADED_IN):
            return True
        if not self.disputed and (text.confidence >= SURE or text.legibility < 0.5):
            return False
        if strength * self.strokes.contrast > p.SHARPER * self.track.contrast:
            return True
        most = p.SCENE_VOTES if self.track.is_scene_text else len(p.VOTE_DELAYS)
        if self.reads > most or waited < p.VOTE_DELAYS[min(self.reads, len(p.VOTE_DELAYS)) - 1]:
            return False
        return strength > 0.9 or not self.track.is_scene_text

    def vote(self, frame: Frame, seen: Observation, kept: Text, text: Text, pose: Pose) -> None:
        """Add a reading, `text`, to what is `kept` of the track's. The row is now at `pose`."""
        if pose != self.pose:
            jump = pose(text.rect.centre) - self.pose(text.rect.centre)
            self.track.move(self._time if self.is_moving else self._time - 1e-3, frame.time, pose)
            if not self.is_moving and abs(jump) > 1:
                self.place, self.moved_at = self.place._replace(step=Pose(1, jump)), frame.time
        grew = seen.rect.length > self.rect.length + 0.3 * seen.rect.height and not self.is_moving
        if self._was_blended(text):
            kept = kept.weighted(p.BLENDED_VOTE)
        before = self.track.text.symbols
        self.track.text, self.obscured_at = votes.merged(kept, text), None
        # Letters that are still arriving are read badly, so a row that grows is read anew.
        self.disputed = grew or (text.symbols not in before and text.confidence > SURE)
        self.reads = 1 if grew or (self.changed and not self.is_moving) else self.reads + 1
        self.take_strokes(frame, seen)

    def _was_blended(self, text: Text) -> bool:
        """Whether a better reading shows that the earlier ones saw a fade, or the line before."""
        track = self.track
        if self.is_moving or self.read_at - track.start > p.LONGEST_FADE or text.legibility < SURE:
            return False
        surer = bool(track.replaced) and text.confidence > track.text.confidence
        return surer or self.place.match.strength > p.SHARPER

    def pass_over(self, frame: Frame, seen: Observation) -> None:
        """Take a reading's strokes but not its votes, and look again soon."""
        if self.obscured_at is None:
            self.obscured_at = frame.time
        self.disputed, self.reads = True, 1 if self.changed else self.reads + 1
        self.take_strokes(frame, seen)
