"""One reading of one row in one frame, as the tracker takes it."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from vidtext.geometry import Pose, Rect, Size
from vidtext.media.frame import Frame
from vidtext.recognition.read import Reading, ReadWord
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking.votes import Character, Characters, Text, for_shape

_CONTEXT = 2  # A character's weight also depends on this many neighbours on each side.
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True)
class Request:
    """A row that the tracker wants read."""

    rect: Rect
    score: float = 0.0  # The detector's, if it found the row in this frame.
    attempt: int = 0  # How often it was read before. The reader varies its view, for a new opinion.
    thorough: bool = False  # Whether a doubtful reading is worth more tries.
    frame: Frame | None = None  # An earlier one to read it in.


@dataclass(frozen=True)
class Observation:
    reading: Reading
    text: Text  # In the frame's coordinates, turned so that the row is level.
    score: float

    @classmethod
    def of(cls, frame: Frame, reading: Reading, score: float) -> Observation:
        angle = reading.strip.angle
        characters = [c for word in reading.words for c in _characters(word, angle, frame.time)]
        if characters:
            characters[0] = characters[0]._replace(space=0.0)
        turn = cmath.rect(1, angle)
        marked = (
            c._replace(clipped=True) if _at_edge(c, turn, frame.size) else c for c in characters
        )
        return cls(reading, Text(tuple(marked), reading.strip.spans(angle)[0]), score)

    @property
    def pose(self) -> Pose:
        """From `text`'s coordinates to the frame's."""
        return Pose(cmath.rect(1, self.reading.strip.angle))

    @cached_property
    def rect(self) -> Rect:
        return self.pose.place(self.text.rect) if self.text.candidates else self.reading.asked

    def within(self, rect: Rect) -> Observation:
        """Without this, a row that is read again and again would creep into its surroundings."""
        left, right = rect.grown(0.3 * rect.height, 0).spans(rect.angle)[0]
        return self.part([c for c in self.text.candidates if left < c.x < right])

    def part(self, characters: Characters) -> Observation:
        """Keep only these characters. It says nothing of the places of the others."""
        if len(characters) == len(self.text.candidates):
            return self
        seen = (characters[0].left, characters[-1].right) if characters else (0.0, 0.0)
        return replace(self, text=Text(tuple(characters), seen))


def _characters(word: ReadWord, angle: float, time: float) -> list[Character]:
    """Share a word's box out among its symbols."""
    (left, right), (top, bottom) = word.rect.spans(angle)
    xs = [left + min(max(s.position, 0), 1) * (right - left) for s in word.characters]
    edges = [left, *((a + b) / 2 for a, b in pairwise(xs)), right]
    # To be torn between I and l is no stumble.
    chances = [s.probability + for_shape(s.text, s.alternatives) for s in word.characters]
    characters = []
    for index, symbol in enumerate(word.characters):
        # A reading that stumbles nearby is likely to be wrong here too.
        weight = math.prod(chances[max(index - _CONTEXT, 0) : index + _CONTEXT + 1]) ** 2
        weight = max(weight * (0.5 if symbol.text == UNKNOWN else 1), _LEAST_WEIGHT)
        # What the language has ruled out may look likelier, but must not win the vote after all.
        votes = {text: weight * min(p, 0.9 * symbol.probability) for text, p in symbol.alternatives}
        votes = {symbol.text: weight * symbol.probability} | votes
        place = xs[index], edges[index], edges[index + 1], top, bottom
        space = -weight if index else weight
        character = Character(symbol.text, *place, votes, weight, 0.0, space, time)
        characters.append(character._replace(verbatim=True) if symbol.verbatim else character)
    return characters


def _at_edge(c: Character, turn: complex, size: Size) -> bool:
    """Whether the frame may have cut a part off."""
    margin = 0.3 * c.height
    corners = (
        turn * complex(c.left - margin, c.top - 1),
        turn * complex(c.right + margin, c.bottom + 1),
    )
    return not all(0 < point.real < size[0] and 0 < point.imag < size[1] for point in corners)
