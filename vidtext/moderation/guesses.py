"""Checks the readings that no transcript holds: doubtful ones, and those of a closer look.

Such a guess counts only if it spells a long term, and no line accounts for its place.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from vidtext.geometry import shared
from vidtext.media.frame import Frame
from vidtext.moderation.findings import Placed, line_of, matches_in
from vidtext.moderation.letters import length_of
from vidtext.moderation.policy import Policy
from vidtext.pipeline.shown import Searched
from vidtext.recognition import closer_look
from vidtext.recognition.ctc import in_logical_order, words_of
from vidtext.recognition.curves import CurveReading
from vidtext.recognition.read import SURE
from vidtext.results import Box, Event, Finding, Line, Word
from vidtext.text.folding import fold

# Looks are rationed, as foliage or a blackboard would ask for them in every frame.
_MOST_LOOKS, _LOOKS_PER_SECOND = 12.0, 0.5
# Gibberish often spells a short term, and is near a longer one.
_LEAST_LEGIBILITY, _SHORTEST, _SHORTEST_INEXACT = 0.5, 5, 6
_WAIT = 1.5  # Seconds for a line to turn up in a guess's place.
_INK_SAMPLES, _CHANGED = 200, 40  # Points, and grey levels.


@dataclass(eq=False)
class _Sighting:
    match: Placed
    end: float
    ink: tuple[np.ndarray, np.ndarray]  # Rows and columns.
    greys: np.ndarray | None  # Those pixels' values, until they change.
    told: bool = False


class GuessWatcher:
    def __init__(self, policy: Policy, at_once: bool) -> None:
        """`at_once` raises a finding while it is shown, rather than when the input ends."""
        self._policy, self._at_once = policy, at_once
        self._looks, self._looked_at = _MOST_LOOKS, 0.0
        self._aspect = 1.0
        self._sightings: list[_Sighting] = []
        self._lines: dict[int, Line] = {}  # Those that are up, or were lately.

    def see_search(self, search: Searched) -> None:
        if not (self._policy.terms or self._policy.contacts):
            return
        frame = search.frame
        self._aspect = frame.width / frame.height
        earned = _LOOKS_PER_SECOND * (frame.time - self._looked_at)
        self._looks, self._looked_at = min(self._looks + earned, _MOST_LOOKS), frame.time
        guesses = list(closer_look.doubtful(search.readings))
        for look in islice(closer_look.looks(search.words, search.readings), int(self._looks)):
            self._looks -= 1
            guesses += look(search.recognizer, frame.colour)
        for guess in closer_look.without_fragments(guesses):
            for match in self._matches(guess, frame):
                self._note(match, guess, frame)

    def see_line(self, line: Line, ended: bool) -> None:
        self._lines[line.id] = line = line if ended else replace(line, end=math.inf)
        self._sightings = [s for s in self._sightings if not self._accounts_for(line, s.match)]

    def see_finding(self, finding: Finding) -> None:
        """A finding from lines, which may be one for each letter, needs no guess beside it."""
        self._sightings = [
            seen
            for seen in self._sightings
            if (own := seen.match.finding).rule != finding.rule
            or not (_meet(own.box, finding.box) and finding.start <= own.start <= finding.end)
        ]

    def see_frame(self, frame: Frame) -> Iterator[Event]:
        self._lines = {id: x for id, x in self._lines.items() if x.end > frame.time - _WAIT}
        for seen in self._sightings:
            if seen.greys is not None:
                now = frame.grey[seen.ink] if _fits(seen.ink, frame) else -math.inf
                if np.quantile(abs(seen.greys - now), 0.7, method="lower") < _CHANGED:
                    seen.end = frame.end
                else:
                    seen.greys = None
        if self._at_once:
            yield from self.due(frame.time)

    def due(self, now: float = math.inf) -> Iterator[Event]:
        for seen in self._sightings:
            if not seen.told and now - seen.match.finding.start > _WAIT:
                seen.told, found = True, replace(seen.match.finding, end=round(seen.end, 3))
                if seen.match.sure:
                    yield Event("finding", finding=found)
                else:
                    yield Event("unread", unread=replace(seen.match, finding=found).doubt())
        self._sightings = [s for s in self._sightings if now - s.end <= _WAIT]

    def _matches(self, guess: CurveReading, frame: Frame) -> Iterator[Placed]:
        if guess.legibility < _LEAST_LEGIBILITY or not (words := _words(guess, frame)):
            return
        for match in matches_in(self._policy, [line_of(words, 0)], 0):
            found = match.finding
            is_long = length_of(fold(found.text)) >= (
                _SHORTEST if match.odds == 1 else _SHORTEST_INEXACT
            )
            if is_long and (found.kind == "term" or (match.sure and guess.legibility > SURE)):
                yield match

    def _note(self, match: Placed, guess: CurveReading, frame: Frame) -> None:
        if any(self._accounts_for(line, match) for line in self._lines.values()):
            return
        points = guess.ink()
        points = points[:: len(points) // _INK_SAMPLES + 1] if points.size else np.zeros(1, complex)
        ink = (
            points.imag.clip(0, frame.size[1] - 1).astype(int),
            points.real.clip(0, frame.size[0] - 1).astype(int),
        )
        new = _Sighting(match, frame.end, ink, frame.grey[ink].astype(float))
        for seen in self._sightings:
            earlier = seen.match.finding
            is_near = frame.time - seen.end <= _WAIT and _meet(earlier.box, match.finding.box)
            if is_near and earlier.rule == match.finding.rule:
                if match.sure and not seen.match.sure:
                    seen.match, seen.told = match, False
                seen.end, seen.ink, seen.greys = new.end, new.ink, new.greys
                return
        self._sightings.append(new)

    def _accounts_for(self, line: Line, match: Placed) -> bool:
        """Whether a line is the same text read better, or one that the policy has judged."""
        found = match.finding
        if not (line.words and line.start - _WAIT < found.start < line.end + _WAIT):
            return False
        box = line.box_at(found.start)
        if not _meet(box, found.box):
            return False
        shown, guessed = (fold(text).replace(" ", "") for text in (line.text, found.text))
        is_alike = abs(line.angle) < 30 and box[3] - box[1] < 1.8 * (found.box[3] - found.box[1])
        # Among letters that stand far apart, a line's spaces say nothing of its words.
        pitch = self._aspect * (found.box[2] - found.box[0]) / len(guessed)
        is_spaced = " " in line.text and pitch > closer_look.SPACED * (box[3] - box[1])
        is_better = is_alike and line.confidence > SURE and len(shown) >= len(guessed)
        return (not is_spaced and (guessed in shown or is_better)) or any(
            own.finding.rule == found.rule and own.sure >= match.sure
            for own in matches_in(self._policy, [line], line.id)
        )


def _words(guess: CurveReading, frame: Frame) -> list[Word]:
    groups = words_of(guess.result.symbols)
    times, box = (
        (round(frame.time, 3), round(frame.end, 3)),
        guess.curve.bounds().fractions(frame.size),
    )
    return [
        Word(text, *times, round(min(s.probability for i in own for s in groups[i]), 3), box)
        for text, own in in_logical_order(groups)
    ]


def _fits(ink: tuple[np.ndarray, np.ndarray], frame: Frame) -> bool:
    return ink[0].max() < frame.size[1] and ink[1].max() < frame.size[0]


def _meet(first: Box, second: Box) -> bool:
    return shared(first[::2], second[::2]) > 0 and shared(first[1::2], second[1::2]) > 0
