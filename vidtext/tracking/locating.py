"""Finds a row's strokes in the next frame, or the one before, trying the cheapest guess first."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from vidtext.geometry import Pose, Rect
from vidtext.inference.pixels import Pixels
from vidtext.tracking.motion import Motion
from vidtext.tracking.parameters import FOUND_AFTER_JUMP, FOUND_ELSEWHERE, PRESENT
from vidtext.tracking.strokes import Match, Strokes

_CLEAN = 0.93  # A share of pairs that no other guess will beat.
_IN_PLACE = 0.8
_BETTER = 0.05  # The gain in strength that a row at rest needs, to have moved.
_NEARBY, _OWN_WAY, _FARTHEST = 2, 8, 48  # Pixels.

Effort = Literal["least", "shared", "all"]
"""Try only the steps that other rows took; also the picture's motion; also a search of its own."""


class Place(NamedTuple):
    drift: Pose  # Since the strokes were taken.
    match: Match
    step: Pose | None = None  # What brought it here, while it is on the move.
    carried: float = 0.0  # Pixels: how far the camera has taken it, and how far it went itself.
    travelled: float = 0.0

    @property
    def is_independent(self) -> bool:
        return self.travelled > 2 * self.carried + _OWN_WAY


def locate(
    strokes: Strokes,
    rect: Rect,
    last: Place,
    grey: Pixels,
    motion: Motion,
    effort: Effort,
    backwards: bool = False,
) -> Place:
    """`rect` is where the strokes were taken. If not found, they stay, with a poor match."""
    here = last.drift(rect.centre)
    still = strokes.match(grey, last.drift)
    best, drift = still, last.drift
    # The rows of a log or table differ in a few characters, so only an exact match settles it.
    exact = effort != "least" and motion.is_page and strokes.is_exact(last.match)
    if exact and strokes.is_exact(still) and still.strength > last.match.strength - 0.01:
        return last._replace(match=still)
    if last.step is None and still.share > _IN_PLACE and not exact:
        # Unless a nudge helps, a part of it has changed. That spares a look at the whole picture.
        effort = effort if strokes.search(grey, drift, _NEARBY) != drift else "least"
    needed = still.strength + (_BETTER if last.step is None else -0.01)
    for step, reach in _guesses(last, rect, motion, effort, backwards):
        guess = step @ last.drift
        match = strokes.match(grey, guess)
        worse = match.strength < 0.9 * last.match.strength or match.share < _CLEAN
        if reach and worse and (better := strokes.search(grey, guess, reach)) != guess:
            guess, match = better, strokes.match(grey, better)
        jumps = abs(guess(rect.centre) - here) > rect.height and last.step is None
        found = match.share > (FOUND_AFTER_JUMP if jumps else FOUND_ELSEWHERE)
        if jumps and still.share > PRESENT and not motion.is_page:
            found = strokes.is_exact(match)  # Or a digit has changed, and this is a row like it.
        if (found and match.strength > needed) or (
            exact and strokes.is_exact(match) and not strokes.is_exact(best)
        ):
            best, drift, needed = match, guess, match.strength
        if strokes.is_exact(best) if exact else best.share > min(_CLEAN, last.match.share - 0.08):
            break
    if drift == last.drift:
        return Place(drift, best, last.step, last.carried, last.travelled)
    step, moved = drift @ last.drift.inverse(), drift(rect.centre) - here
    camera = None if last.is_independent or effort == "least" else motion.camera
    swept = (camera.inverse() if backwards else camera)(here) - here if camera else 0j
    if abs(moved - swept) >= abs(moved):
        swept = 0j
    forwards = step.inverse() if backwards else step
    sure = strokes.is_exact(best) if exact else best.share > _CLEAN
    if sure and step.turn == 1 and abs(moved) > _NEARBY and forwards not in motion.taken:
        motion.taken.append(forwards)
    return Place(drift, best, step, last.carried + abs(swept), last.travelled + abs(moved - swept))


def _guesses(
    last: Place, rect: Rect, motion: Motion, effort: Effort, backwards: bool
) -> Iterator[tuple[Pose, int]]:
    """Yield steps, each with the pixels to search around it."""

    def turned(step: Pose) -> Pose:
        return step.inverse() if backwards else step

    for step in motion.taken[:3]:
        yield turned(step), 0
    if effort == "least":
        return
    # A ticker may run the way the camera pans, and must not take on its roll.
    if last.step and last.travelled > last.carried + _OWN_WAY:
        yield Pose(1, last.step(rect.centre) - rect.centre), _NEARBY
    elif motion.camera and _is_noticeable(motion.camera, rect):
        yield turned(motion.camera), _NEARBY
    yield Pose(), _NEARBY
    for step in motion.shifts:
        # A word that moves sideways alone may be a part of the next cue: "the", then "then".
        if (
            effort == "all"
            or abs(step.shift.imag) > abs(step.shift.real)
            or abs(step.shift) > 4 * rect.height
        ):
            yield turned(step), motion.precision
    if effort == "all":
        yield Pose(), min(max(round(1.5 * rect.height), 16), _FARTHEST)


def _is_noticeable(camera: Pose, rect: Rect) -> bool:
    return abs(camera(rect.centre) - rect.centre) + abs(camera.turn - 1) * rect.length > 0.1
