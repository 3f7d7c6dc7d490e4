"""Lays one text on another, and lists how they differ."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from statistics import median

from rapidfuzz.distance import Levenshtein

from vidtext.geometry import Pose
from vidtext.text.alphabet import UNKNOWN
from vidtext.text.direction import is_rtl
from vidtext.tracking.parameters import LEGIBLE_WORD, LONG_ROW
from vidtext.tracking.votes import Character, Characters, Text, aligned, extent, is_unspaced, shape

STRAY_MARKS = " *<>|\\/~^_=+'`•-"  # What a cursor, or something behind the row, may be read as.
_MOST_ZOOM = 1.5
_SHORT_WORD = 4  # Characters.
GARBLED_AT_ONCE = 3  # Characters, by a pointer or a wipe's edge.


@dataclass(frozen=True)
class Edit:
    """A run of characters that were swapped, added or removed."""

    old: list[Character]
    new: list[Character]
    before: Character | None  # The kept character on its left, as the new text has it.
    after: Character | None

    @property
    def is_inner(self) -> bool:
        """Whether characters are kept on both sides of it."""
        return bool(self.before and self.after)

    @property
    def sureness(self) -> float:
        """How sure both readings are of their sides of it."""
        sides = [side for side in (self.old, self.new) if side]
        if self.before and self.after and not self.new:  # The new reading vouches for the gap.
            sides += [[self.before], [self.after]]
        return min(max(c.sureness * (c.text not in STRAY_MARKS) for c in side) for side in sides)

    @property
    def legibility(self) -> float:
        """How plainly it swaps one shape for another, though a 0 be taken for an O."""
        old, new = ([shape(c.text) for c in side] for side in (self.old, self.new))
        if not (old and new) or old == new:
            return 0.0
        sides = self.old, self.new
        return min(max(c.legibility * (c.text not in STRAY_MARKS) for c in side) for side in sides)

    @property
    def is_clipped(self) -> bool:
        return any(side and all(c.clipped for c in side) for side in (self.old, self.new))

    @property
    def changes_a_word(self) -> bool:
        """False if it only adds or removes whole words."""
        if self.old and self.new:
            return True
        first, *_, last = (self.old or self.new) * 2
        if is_unspaced(first.text):
            return self.is_inner
        touches_left = self.before is not None and first.space <= 0
        touches_right = self.after is not None and self.after.left - last.right < 0.2 * last.height
        return touches_left or touches_right


@dataclass(frozen=True)
class Difference:
    kept: list[Character]  # As the old text has them.
    edits: list[Edit]

    @classmethod
    def between(cls, old: Characters, new: Characters) -> Difference:
        runs = [
            (same, list(pairs))
            for same, pairs in groupby(aligned(old, new), lambda pair: agree(*pair))
        ]
        edits = [
            Edit(
                [a for a, _ in pairs if a],
                [b for _, b in pairs if b],
                runs[index - 1][1][-1][1] if index else None,
                runs[index + 1][1][0][1] if index + 1 < len(runs) else None,
            )
            for index, (same, pairs) in enumerate(runs)
            if not same
        ]
        return cls([a for same, pairs in runs if same for a, _ in pairs if a], edits)

    @property
    def likeness(self) -> float:
        """The share of the shorter text that the other has too."""
        shorter = min(sum(len(e.old) for e in self.edits), sum(len(e.new) for e in self.edits))
        return len(self.kept) / max(len(self.kept) + shorter, 1)


def agree(a: Character | None, b: Character | None) -> bool:
    return bool(a and b and a.text == b.text)


def is_marred(text: str, other: str) -> bool:
    """Whether two long rows differ only as if a pointer had hidden a letter or two of one."""
    numbers = ["".join(filter(str.isdigit, row)) for row in (text, other)]
    counts_on = numbers[0] != numbers[1] and len(numbers[0]) == len(numbers[1])
    is_long = min(len(text), len(other)) >= LONG_ROW
    return is_long and not counts_on and Levenshtein.distance(text, other) <= GARBLED_AT_ONCE


def take_turns(first: Text, second: Text, apart: complex) -> bool:
    """Whether two texts, whose middles lie so far `apart`, are cues of word-by-word captions.

    A short word is often a part of its neighbour, and lies on the very same strokes: "a", "bad".
    """
    if not first.symbols or _goes_on(first.symbols, second.symbols):
        return False
    fewer, more = sorted(sum(c.text.isalnum() for c in t.characters) for t in (first, second))
    height = max(first.rect.height, second.rect.height)
    is_centred = abs(apart.real) < 0.3 * height and abs(apart.imag) < 0.5 * height
    # A misreading swaps one letter far more often than it adds one, or swaps two.
    differ = fewer < more or Levenshtein.distance(first.symbols.lower(), second.symbols.lower()) > 1
    are_legible = min(first.legibility, second.legibility) > LEGIBLE_WORD
    return 0 < fewer <= _SHORT_WORD and is_centred and are_legible and differ


def _goes_on(before: str, after: str) -> bool:
    """Whether a text has been typed further, or has gained a word. A cursor may read as an I."""
    if is_rtl(after):
        before, after = before[::-1], after[::-1]
    if len(before) == 1 and len(after) > 2 and not is_unspaced(before):
        return after[1] == " " and after[0] == before
    return after.startswith(before[0] + before[1:].removesuffix("I").rstrip("l|_"))


def registered(old: Characters, new: Characters) -> Pose | None:
    """Return the zoom and shift that lay `new` on `old`, judging by the characters they share."""
    if not (old and new):
        return None
    first, second = [c.text for c in old], [c.text for c in new]
    if first == second:
        there, here = extent(old), extent(new)
        scale = max(there.length, there.height) / max(here.length, here.height, 1e-3)
        return Pose(scale, there.centre - scale * here.centre)
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    longest = max(
        blocks, key=lambda block: block.size - first[block.a : block.a + block.size].count(UNKNOWN)
    )
    if longest.size < min(2, len(old), len(new)):
        return None
    seed, seen = old[longest.a + longest.size // 2], new[longest.b + longest.size // 2]
    # A letter may also match by chance, far from where the longest run puts it.
    pairs = [
        (a, b)
        for block in blocks
        for a, b in zip(old[block.a :][: block.size], new[block.b :], strict=False)
        if abs(a.x - seed.x - b.x + seen.x) < 0.2 * abs(a.x - seed.x) + 0.4 * a.height
    ]
    scale = 1.0
    if (reach := pairs[-1][1].x - pairs[0][1].x) > 3 * seen.height:
        scale = min(max((pairs[-1][0].x - pairs[0][0].x) / reach, 1 / _MOST_ZOOM), _MOST_ZOOM)
        # A character's place is known only to within a part of its width.
        scale = 1.0 if abs(scale - 1) * reach < 0.4 * seen.height else scale
    along = median(a.x - scale * b.x for a, b in pairs)
    across = median(a.top + a.bottom - scale * (b.top + b.bottom) for a, b in pairs) / 2
    return Pose(scale, complex(along, across))
