"""Tells legible text from text that cannot be read, and both from texture.

Whether a track is text at all is one probability: a logistic regression on `features`, which
`python -m models.export` fits for each set of weights and stores in their manifest.
"""

import math
from collections.abc import Mapping
from enum import Enum, auto
from statistics import fmean

from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking import parameters as p
from vidtext.tracking import votes
from vidtext.tracking.track import Track

_SPEAKING_MARKS = frozenset("?!♪♫{};")  # A cue, or a row of code, may be nothing else.
# Where the fit starts from, and what holds without one.
PRIOR = {
    "bias": -3.7,
    "detector": 1.1,
    "doubt": -0.55,
    "length": 0.5,
    "sure length": 2.2,
    "sure unknown": 2.8,
    "tiny": -0.55,
    "overlaid": 3.5,
}


class Verdict(Enum):
    TEXT = auto()
    UNREAD = auto()
    NOTHING = auto()


def features(track: Track) -> dict[str, float]:
    characters, legibility = track.text.characters, track.text.legibility
    letters = sum(c.text.isalnum() * (2 if votes.is_unspaced(c.text) else 1) for c in characters)
    unknown = sum(c.text == UNKNOWN for c in characters)
    score = min(max(track.score, 0.2), 0.99)
    length = math.log(1 + min(letters + unknown, 12))
    sureness = fmean(c.probability for c in characters)
    return {
        "bias": 1.0,
        "detector": math.log(score / (1 - score)),
        "doubt": math.log(1.02 - legibility),
        "length": length,
        "sure length": length * legibility**3,
        "sure unknown": unknown / len(characters) * sureness**2,
        "tiny": max(1 - track.height / 12, 0),
        "overlaid": _is_overlaid(track) * max(sureness, legibility),
    }


def _is_overlaid(track: Track) -> bool:
    return track.popped_up and len(track.path) == 1 and track.duration > 0.2


class Judge:
    def __init__(self, coefficients: Mapping[str, float] | None = None) -> None:
        self._coefficients = coefficients or PRIOR

    def probability(self, track: Track) -> float:
        """The chance that a track is text, legible or not."""
        if track.is_echo or not track.text.characters:
            return 0.0
        logit = sum(self._coefficients.get(k, 0) * value for k, value in features(track).items())
        return 1 / (1 + math.exp(-logit))

    def __call__(self, track: Track) -> Verdict:
        return self._judged(track)[0]

    def is_plausible(self, track: Track) -> bool:
        """Whether it is worth following and reading again, as a better view may show it is text."""
        return self._judged(track)[1]

    def _judged(self, track: Track) -> tuple[Verdict, bool]:
        basis = track.score, track.is_echo, _is_overlaid(track)
        if track.judged is None or track.judged[0] is not track.text or track.judged[1] != basis:
            chance = self.probability(track)
            legible = chance > 0 and track.text.legibility > p.LEGIBLE_WORD
            track.judged = (
                track.text,
                basis,
                (_verdict(track, chance), legible or chance > p.IS_TEXT),
            )
        return track.judged[2]


def _verdict(track: Track, chance: float) -> Verdict:
    if chance <= p.IS_TEXT or _is_pointer(track):
        return Verdict.NOTHING
    characters = track.text.characters
    if _is_legible(characters):
        says_something = any(c.text.isalnum() or c.text in _SPEAKING_MARKS for c in characters)
        return Verdict.TEXT if says_something else Verdict.NOTHING
    return Verdict.UNREAD if track.height >= p.SMALLEST_LEGIBLE else Verdict.NOTHING


def _is_pointer(track: Track) -> bool:
    """A caret or mouse pointer reads as I. A cue of that letter is centred, or follows another."""
    if track.text.symbols not in ("I", "l") or track.replaced:
        return False
    width, height = track.size
    is_centred = abs(track.rect_at(track.start).x / width - 0.5) < 0.02
    came_alone = track.popped_up or len(track.path) > 1
    return came_alone and not is_centred and track.height < p.POINTER * height


def _is_legible(characters: votes.Characters) -> bool:
    unknown = sum(c.text == UNKNOWN for c in characters)
    if not unknown:
        return votes.legibility(characters) > p.LEGIBLE_ROW
    # Beside an unknown script, only a plainly legible word is more than a misread glyph.
    words = [word for word in votes.readable_words(characters) if len(word) > 2]
    known = [c for word in words if votes.is_legible(word) for c in word]
    mostly_unknown = unknown > 0.3 * len(characters)
    return votes.legibility(known) > (p.LEGIBLE_AMONG_UNKNOWN if mostly_unknown else p.LEGIBLE_ROW)
