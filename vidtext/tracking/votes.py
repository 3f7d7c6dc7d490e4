"""What a row says: its characters, each with a place and the votes of every reading so far.

A reading is a `Text` with one vote for each character, so `merged` serves both to add a reading to
a track and to join two tracks. Places are in the row's own coordinates: x along it, y across.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np

from vidtext.geometry import Pose, Rect, Span, hull
from vidtext.recognition.read import SURE
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking.parameters import LEGIBLE_WORD

_REACH, _REACH_IF_SAME = 0.5, 0.8  # In heights: how far apart two views of a character may lie.
_SHIFT_PER_CHARACTER = 0.1  # The same, in a whole row that reads the same.
_SPACE = 0.3  # In heights: a gap that counts as a space, where no reading says.
_MOST_OMISSION = 0.9  # A sure letter with more weight is never voted off the end of a word.
_LOOK_ALIKES = str.maketrans("I1|\u0627\u0661\u05d5\u0964\u0e400", "llllllllo")  # A stroke, a ring.


class Character(NamedTuple):
    text: str  # The symbol with most votes.
    x: float
    left: float
    right: float
    top: float
    bottom: float
    votes: Mapping[str, float]  # For each symbol: its probabilities times the readings' weights.
    weight: float  # Of the readings that had a character here.
    omitted: float  # The weight of those that had none.
    space: float  # The weight for a space before it, less that against.
    start: float
    end: float | None = None  # Set if it vanished before the rest of its row.
    clipped: bool = False  # Seen only at an edge, so any whole view replaces it.
    verbatim: bool = False

    @property
    def probability(self) -> float:
        return min(self.votes[self.text] / self.weight, 1.0)

    @property
    def legibility(self) -> float:
        """The probability of its shape: alone, "so" looks just like "SO". Unknown counts zero."""
        total = for_shape(self.text, self.votes.items())
        return min(total / self.weight, 1.0) * (self.text != UNKNOWN)

    @property
    def sureness(self) -> float:
        """Its probability, lowered if its neighbours were read badly."""
        return min(self.probability, self.weight**0.5)

    @property
    def height(self) -> float:
        return self.bottom - self.top


@cache
def shape(symbol: str) -> str:
    return symbol.translate(_LOOK_ALIKES).lower()


def for_shape(symbol: str, votes: Iterable[tuple[str, float]]) -> float:
    """Add up the votes for whatever looks like a symbol."""
    return sum(vote for other, vote in votes if shape(other) == shape(symbol))


Characters = Sequence[Character]
Pair = tuple[Character | None, Character | None]


@dataclass(frozen=True)
class Text:
    candidates: tuple[Character, ...]  # Left to right, with those that are voted down.
    seen: Span  # The stretch of the row that readings have covered.

    @cached_property
    def characters(self) -> tuple[Character, ...]:
        """The winners. Each one's `space` is above zero just if it begins a word."""
        winners: list[Character] = []
        spaced = False
        for c in self.candidates:
            wide = bool(winners) and c.left - winners[-1].right > _SPACE * c.height
            spaced |= c.space > 0 if c.space else wide
            if c.weight > c.omitted:
                winners.append(c._replace(space=float(spaced or not winners)))
                spaced = False
        return tuple(winners)

    @cached_property
    def symbols(self) -> str:
        return spelled(self.characters)

    @cached_property
    def legibility(self) -> float:
        return legibility(self.characters)

    @cached_property
    def confidence(self) -> float:
        """That of the weakest character."""
        return min((c.probability * (c.text != UNKNOWN) for c in self.characters), default=0)

    @cached_property
    def rect(self) -> Rect:
        return extent(self.characters or self.candidates)

    def mapped(self, pose: Pose) -> Text:
        """Move and scale into other coordinates, which lie the same way."""
        scale, dx, dy = pose.turn.real, pose.shift.real, pose.shift.imag
        if pose == Pose():
            return self
        moved = (
            c._replace(
                x=scale * c.x + dx,
                left=scale * c.left + dx,
                right=scale * c.right + dx,
                top=scale * c.top + dy,
                bottom=scale * c.bottom + dy,
            )
            for c in self.candidates
        )
        return Text(tuple(moved), (scale * self.seen[0] + dx, scale * self.seen[1] + dx))

    def weighted(self, factor: float) -> Text:
        return self.having(
            c._replace(
                votes={symbol: factor * vote for symbol, vote in c.votes.items()},
                weight=factor * c.weight,
                omitted=factor * c.omitted,
                space=factor * c.space,
            )
            for c in self.candidates
        )

    def having(self, candidates: Iterable[Character]) -> Text:
        return Text(tuple(candidates), self.seen)


def spelled(characters: Characters) -> str:
    return "".join(" " * (c.space > 0) + c.text for c in characters).strip()


def legibility(characters: Characters) -> float:
    return fmean([c.legibility for c in characters] or [0])


def extent(characters: Characters) -> Rect:
    if not characters:
        return Rect(0, 0, 0, 0)
    along, across = hull((c.left, c.right) for c in characters), hull(c[4:6] for c in characters)
    return Rect.spanning(along, across, 0.0)


def words(characters: Characters) -> list[list[Character]]:
    groups: list[list[Character]] = []
    for c in characters:
        if c.space > 0 or not groups:
            groups.append([])
        groups[-1].append(c)
    return groups


def is_unspaced(symbol: str) -> bool:
    """Whether it is of a script without spaces between words: Thai, Japanese or Chinese."""
    return "\u0e00" <= symbol <= "\u0eff" or "\u3000" <= symbol <= "\u9fff"


def readable_words(characters: Characters) -> list[list[Character]]:
    """Split at spaces. In a long run without any, what is unknown or cut off stands alone."""
    found: list[list[Character]] = []
    for word in words(characters):
        if 2 * sum(is_unspaced(c.text) for c in word) > len(word):
            runs = groupby(word, lambda c: c.text == UNKNOWN or (c.clipped and c.end is not None))
            found += [list(run) for _, run in runs]
        else:
            found.append(word)
    return found


def is_legible(word: Characters, least: float = LEGIBLE_WORD) -> bool:
    return all(c.text != UNKNOWN for c in word) and legibility(word) > least


def aligned(old: Characters, new: Characters) -> list[Pair]:
    """Pair the characters that lie on one another, in order; None stands for a missing one."""
    # A row's words may shift among themselves, as when the spoken one is drawn larger.
    reach = max(_REACH_IF_SAME, _SHIFT_PER_CHARACTER * len(old))
    if len(old) == len(new) and all(
        a.text == b.text and abs(a.x - b.x) < reach * a.height
        for a, b in zip(old, new, strict=True)
    ):
        return list(zip(old, new, strict=True))
    if not (old and new):
        return [*((c, None) for c in old), *((None, c) for c in new)]
    height = max(float(np.median([c.height for c in new])), 1e-3)
    apart = np.abs(np.subtract.outer([c.x for c in old], [c.x for c in new])) / height
    same = np.array([c.text for c in old])[:, None] == np.array([c.text for c in new])
    gains = np.where(apart < np.where(same, _REACH_IF_SAME, _REACH), 1 + same - apart, -1)
    # Needleman-Wunsch: best[i, j] is the most that the first i and the first j can gain.
    best = np.zeros((len(old) + 1, len(new) + 1))
    for i, row in enumerate(gains):
        best[i + 1, 1:] = np.maximum.accumulate(np.maximum(best[i, 1:], best[i, :-1] + row))
    pairs: list[Pair] = []
    i, j = len(old), len(new)
    while i or j:
        skip_old, skip_new = i and best[i - 1, j] == best[i, j], j and best[i, j - 1] == best[i, j]
        if skip_old and skip_new:
            skip_old, skip_new = old[i - 1].x > new[j - 1].x, old[i - 1].x <= new[j - 1].x
        pairs.append((None if skip_new else old[i - 1], None if skip_old else new[j - 1]))
        i, j = i - (not skip_new), j - (not skip_old)
    return pairs[::-1]


def merged(old: Text, new: Text) -> Text:
    """Add up the votes. A character that one side lacks is voted against by that side."""
    pairs = aligned(old.candidates, new.candidates)
    from_old = _neighbours([a for a, _ in pairs])
    from_new = _neighbours([b for _, b in pairs])
    result = []
    for (a, b), old_ones, new_ones in zip(pairs, from_old, from_new, strict=True):
        if a and b:
            result.append(_combined(a, b))
        elif (
            lone := _unmatched(a, new_ones, new.seen)
            if a
            else b and _unmatched(b, old_ones, old.seen)
        ):
            result.append(lone)
    return Text(tuple(result), hull([old.seen, new.seen]))


def _neighbours(side: list[Character | None]) -> list[list[Character]]:
    """For each place in one side of an alignment, its nearest character on the left and right."""
    found: list[list[Character]] = [[] for _ in side]
    for order in (range(len(side)), reversed(range(len(side)))):
        last = None
        for index in order:
            if last:
                found[index].append(last)
            last = side[index] or last
    return found


def _combined(old: Character, new: Character) -> Character:
    start = min(old.start, new.start)
    if old.clipped != new.clipped:
        whole = new if old.clipped else old
        return whole._replace(start=start, end=new.end, space=whole.space or old.space + new.space)
    votes = dict(old.votes)
    for symbol, vote in new.votes.items():
        votes[symbol] = votes.get(symbol, 0) + vote
    text = max((symbol for symbol in votes if symbol), key=votes.__getitem__)
    placed = max(new, old, key=lambda c: (c.text == text, round(c.probability, 1)))
    return placed._replace(
        text=text,
        votes=votes,
        weight=old.weight + new.weight,
        omitted=old.omitted + new.omitted,
        space=old.space + new.space,
        start=start,
        end=new.end,
    )


def _unmatched(lone: Character, others: list[Character], seen: Span) -> Character | None:
    """Weigh against a character the other side's nearest ones. None if it is to be forgotten."""
    if lone.end is not None or not others or not seen[0] < lone.x < seen[1]:
        return lone
    nearest = min(others, key=lambda c: abs(c.x - lone.x))
    if nearest.clipped:
        return lone
    if lone.clipped and (len(others) == 2 or nearest.weight > 2 * lone.weight):
        return None
    if len(others) == 2 and others[1].left - others[0].right < _SPACE * lone.height:
        omitted = lone.omitted + min(c.weight for c in others)
    else:
        # A reading may stop short, or miss a word, however well it reads the rest.
        omitted = lone.omitted + min(nearest.weight, 1) / 2
        omitted = (
            min(omitted, _MOST_OMISSION)
            if lone.text.isalnum() and lone.probability > SURE
            else omitted
        )
    return lone._replace(omitted=omitted) if omitted < 4 * lone.weight + 1 else None
