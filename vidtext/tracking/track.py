"""One row of text, followed from frame to frame by its strokes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vidtext.geometry import Rect, hull
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading, legibility
from vidtext.selection.select import change
from vidtext.tracking import votes
from vidtext.tracking.margin import Margin
from vidtext.tracking.strokes import Match, Shift, Strokes
from vidtext.tracking.votes import Slot

PRESENT = 0.6  # The share of stroke pairs that must be kept for text to count as there.
_STILL_AFTER = 0.6  # Seconds without a step.
_REST = 0.15  # Seconds of standing still, after which a long step is a jump.
_LONGEST_PATH = 512


class Track:
    def __init__(self, frame: Frame, reading: Reading, score: float) -> None:
        self.size, self.angle, self.score = frame.size, reading.strip.angle, score
        self.start = self.seen = self.grew_at = frame.time
        self.end = frame.end
        self.offset: Shift = (0, 0)  # How far the row has moved since it was found.
        self.velocity = np.zeros(2)  # Pixels per second.
        self.jump = 0  # Pixels, if it has just leapt sideways from rest.
        self.path = [(frame.time, 0, 0)]
        self._steps: list[float] = []  # When it last moved.
        self.slots = self.slots_of(frame, reading)
        self.window = reading.rect  # All the screen that readings have covered.
        self._walls = 0, frame.width  # Where a sliding row passes behind a logo or panel.
        self.reads, self.frames = 1, 1
        self.false_alarms = 0.0  # Recent times that the pixels changed and the text did not.
        self.in_doubt = self.is_growing = self.is_disputed = self.muted = False
        self.popped_up = self.vanished_cleanly = False
        self.words_before: set[str] = set()  # Of the rows whose place it took.
        self.counts_to: str | None = None  # The latest value, if this is a clock or counter.
        self.earlier_values: list[
            Track
        ] = []  # What stood here just before, if it may be a counter.
        self.take_strokes(frame, reading)

    def take_strokes(self, frame: Frame, reading: Reading) -> None:
        self.strokes = Strokes(frame.grey, reading, self._walls)
        self.match = self._previous_match = self.strokes.match(frame.grey)
        self.read_at, self.read_offset, self.read_rect = frame.time, self.offset, reading.rect
        self.margin: Margin | None = None
        if self.strokes.usable and not self.angle and reading.legibility > 0.8:
            self.margin = Margin(frame, reading, self.strokes.ink, self.strokes.contrast)
        self.window = Rect.around([self.window, reading.rect], self.angle)
        self.in_doubt = False

    def slots_of(self, frame: Frame, reading: Reading) -> list[Slot]:
        slots = [
            Slot(
                replace(word, rect=word.rect.moved(-self.offset[0], -self.offset[1])),
                frame.time,
                word.rect.touches_edge(self.size),
            )
            for word in reading.words
        ]
        if slots and self.is_sliding:
            slots[0].clipped = slots[-1].clipped = True
        return slots

    def vote(self, frame: Frame, reading: Reading) -> None:
        looked_at = reading.strip.moved(-self.offset[0], -self.offset[1]).spans(self.angle)[0]
        self.is_disputed = reading.symbols != self.symbols and reading.confidence > SURE
        self.slots = votes.merge(self.slots, self.slots_of(frame, reading), self.angle, looked_at)
        if self.is_sliding:
            if not self.in_doubt and reading.rect.length < 0.25 * self.rect.length:
                return  # A scrap of the row is no stand-in for its strokes.
            self._note_wall(reading)
        # Letters that are still arriving are read badly: the row is owed its votes anew.
        self.is_growing = reading.rect.length > self.read_rect.length + 0.3 * reading.rect.height
        self.reads = 1 if self.is_growing else self.reads + 1
        if self.is_growing:
            self.grew_at = frame.time
        self.take_strokes(frame, reading)

    def _note_wall(self, reading: Reading) -> None:
        """Note where the row's leading end goes out of sight, if short of the frame's edge."""
        (left, right), (seen_from, seen_to) = self.rect.spans(0)[0], reading.rect.spans(0)[0]
        (first, last), margin = self._walls, 1.5 * reading.rect.height
        if (
            self.velocity[0] < 0
            and seen_from > max(left, first) + margin
            and self.match.share < 0.95
        ):
            self._walls = min(round(seen_from), last - 1), last
        elif (
            self.velocity[0] > 0 and seen_to < min(right, last) - margin and self.match.share < 0.95
        ):
            self._walls = first, max(round(seen_to), first + 1)

    def relocate(self, frame: Frame, reading: Reading) -> None:
        """Go on from a reading of the same text that has changed its size or place."""
        self._step_to(
            frame.time,
            (
                self.offset[0] + round(reading.rect.x - self.rect.x),
                self.offset[1] + round(reading.rect.y - self.rect.y),
            ),
        )
        slots = self.slots_of(frame, reading)
        fuller = len(reading.symbols) - len(self.symbols)
        if (
            reading.legibility + 0.02 * min(max(fuller, -5), 5) > self.legibility
            or reading.symbols == self.symbols
        ):
            revealing = reading.symbols.startswith(self.symbols)
            starts = [slot.start for slot in self.slots] if revealing else []
            starts += [frame.time if revealing else self.start] * len(slots)
            self.slots = [
                replace(slot, start=start) for slot, start in zip(slots, starts, strict=False)
            ]
            self.angle = reading.strip.angle
        self.reads += 1
        self.take_strokes(frame, reading)

    @property
    def shift(self) -> Shift:
        """How far the row has moved since its strokes were taken."""
        return self.offset[0] - self.read_offset[0], self.offset[1] - self.read_offset[1]

    @property
    def rect(self) -> Rect:
        return (
            self.read_rect if self.offset == self.read_offset else self.read_rect.moved(*self.shift)
        )

    @property
    def claim(self) -> Rect:
        """The screen that this track accounts for: a sliding row also owns what follows it in."""
        if not self.is_sliding:
            return self.rect
        along, _ = Rect.around(
            [self.rect, self.read_rect.grown(self.rect.height, 0)], self.angle
        ).spans(self.angle)
        return Rect.spanning(along, self.rect.spans(self.angle)[1], self.angle)

    @property
    def symbols(self) -> str:
        return votes.text_of(self.slots)

    @property
    def legibility(self) -> float:
        return legibility([slot.word for slot in self.slots])

    @property
    def confidence(self) -> float:
        return min((slot.word.confidence for slot in self.slots), default=0)

    @property
    def is_moving(self) -> bool:
        return len(self._steps) >= 2 and abs(self.seen - self._steps[-1]) < _STILL_AFTER

    @property
    def is_sliding(self) -> bool:
        """Whether it moves along its own length, as a ticker does."""
        if not self.is_moving or self.angle:
            return False
        across, down = abs(self.velocity)
        return bool(across > max(0.7 * self.read_rect.height, 4 * down))

    def follow(self, frame: Frame) -> None:
        """Find the strokes in the next frame, and set `in_doubt` if they have changed."""
        elapsed = frame.time - self.seen
        self._previous_match, self.frames = self.match, self.frames + 1
        self.false_alarms *= 0.5 ** (elapsed / 3)
        moving = self.is_moving
        shift, self.match = self._locate(
            frame, self.shift, self.velocity * elapsed if moving else None
        )
        stepped = shift != self.shift
        rested = self.seen - self.path[-1][0] >= _REST
        self.jump = abs(shift[0] - self.shift[0]) if stepped and rested else 0
        if stepped or moving:
            self._step_to(
                frame.time, (self.read_offset[0] + shift[0], self.read_offset[1] + shift[1])
            )
        if self.jump < 0.7 * self.read_rect.height:
            self.jump = 0
        else:
            self._steps = []  # It is not under way, but has made room for another word.
        self.seen = frame.time
        if self.counts_to is not None:
            # Its digits change all the time, but the words around them must not.
            words = [slot for slot in self.slots if not any(map(str.isdigit, slot.word.symbols))]
            lost = self.match.lost & ~self._previous_match.lost
            changed = any(
                self.strokes.worst_cell(lost & self.pairs_of([slot])) > 0.3 for slot in words
            )
            self.in_doubt = changed or self.match.share < 0.3
        elif self.is_sliding:
            self.in_doubt = self.match.share < PRESENT
        elif self.match.share < 1:
            tolerance = min(0.15 + 0.08 * self.false_alarms + 0.15 * stepped, 0.5) + 0.5 * moving
            sudden = (
                self.strokes.worst_cell(self.match.lost & ~self._previous_match.lost) > tolerance
            )
            faded = not moving and self.strokes.worst_cell(self.match.lost) > 0.4 + tolerance
            self.in_doubt = sudden or faded or self.match.share < PRESENT

    def _locate(
        self, frame: Frame, shift: Shift, expected_step: np.ndarray | None
    ) -> tuple[Shift, Match]:
        if expected_step is not None:
            dx, dy = np.rint(expected_step).astype(int).tolist()
            near = self.strokes.search(frame.grey, (shift[0] + dx, shift[1] + dy), 2)
            if (match := self.strokes.match(frame.grey, near)).share > 0.7:
                return near, match
        match = self.strokes.match(frame.grey, shift)
        if match.share < 0.85 and self.strokes.usable:
            far = self.strokes.search(
                frame.grey, shift, min(max(round(1.5 * self.read_rect.height), 16), 48)
            )
            if far != shift and (moved := self.strokes.match(frame.grey, far)).share > max(
                0.75, match.share + 0.1
            ):
                return far, moved
        return shift, match

    def _step_to(self, time: float, offset: Shift) -> None:
        if time > self.seen:
            step = np.subtract(offset, self.offset) / (time - self.seen)
            self.velocity = 0.7 * self.velocity + 0.3 * step if self.is_moving else step
        if offset == self.offset:
            return
        if self.path[-1][0] < self.seen and not self.is_moving:
            self.path.append((self.seen, *self.offset))
        if len(self.path) > 1 and self.path[-1][0] - self.path[-2][0] < 0.25:
            self.path.pop()
        self.path.append((time, *offset))
        if len(self.path) > _LONGEST_PATH:
            del self.path[1 : _LONGEST_PATH // 2 : 2]
        self._steps = [step for step in self._steps[-2:] if time - step < 2 * _STILL_AFTER] + [time]
        self.offset = offset

    def trace_back(self, later: Frame, history: Sequence[Frame], not_before: float) -> None:
        """Walk a new track back through earlier frames, to the first that shows it."""
        shift, step = (0, 0), None
        needed = (
            0.8 if len(self.symbols) < 3 else PRESENT
        )  # One digit has most of another's strokes.
        for frame in reversed(history):
            if frame.time < not_before:
                break
            found, match = self._locate(frame, shift, step)
            if match.share < needed:
                # Text that pops up in a scene which otherwise goes on was laid over it.
                cut = (change(frame.thumbnail, later.thumbnail) > 25).mean() > 0.3
                self.popped_up |= match.share < needed - 0.15 and not cut
                break
            later = frame
            if found != shift or step is not None:
                step = np.subtract(found, shift)
            if found != shift:
                self._steps.insert(0, frame.time)
                self.path.insert(0, (frame.time, *found))
                self.velocity = np.negative(found) / (self.seen - frame.time)
            shift, self.start, self.frames = found, frame.time, self.frames + 1
        if self.slots and self.is_sliding:
            self.slots[0].clipped = self.slots[-1].clipped = True
        self.date_words(self.slots, history)

    def date_words(self, slots: list[Slot], history: Sequence[Frame]) -> None:
        """Give newly read words the time of the first frame that shows each."""
        if self.is_moving:
            for slot in slots:
                slot.start = self.start
            return
        rising = [(slot, self.pairs_of([slot])) for slot in slots]
        for frame in reversed(history):
            if frame.time < self.start or not rising:
                break
            lost = self.strokes.match(frame.grey).lost
            rising = [
                (slot, pairs)
                for slot, pairs in rising
                if not pairs.any() or lost[pairs].mean() < 0.5
            ]
            for slot, _ in rising:
                slot.start = frame.time

    def pairs_of(self, slots: list[Slot]) -> np.ndarray:
        rects = (slot.word.rect.moved(*self.read_offset) for slot in slots)
        return self.strokes.within(hull(rect.spans(self.angle)[0] for rect in rects))

    def close(self, time: float) -> None:
        self.end = time
        self.vanished_cleanly = self._previous_match.share > 0.85 and self.match.share < 0.45

    @property
    def travel(self) -> float:
        _, xs, ys = zip(*self.path, strict=True)
        return math.hypot(max(xs) - min(xs), max(ys) - min(ys))
