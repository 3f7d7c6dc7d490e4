"""Finds terms in a passage. Each row is part of many passages, so its walks are remembered."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from vidtext.moderation.letters import Letter, Reading, letters_of
from vidtext.moderation.terms import TermIndex
from vidtext.moderation.walk import Hit, State, Walker, is_lone

_REMEMBERED_ROWS = 512


class _Row(NamedTuple):
    letters: list[Letter]
    hits: list[Hit]
    unfinished: dict[int, list[State]]  # By their start: walks that may go on in the next row.


class TermMatcher:
    def __init__(self, index: TermIndex, fuzzy: bool = False) -> None:
        self._index, self._fuzzy, self._walker = index, fuzzy, Walker(index, fuzzy)
        self._row = lru_cache(_REMEMBERED_ROWS)(self._walk_row)

    def __reduce__(self) -> tuple[Any, ...]:
        return TermMatcher, (self._index, self._fuzzy)

    def find(self, text: str, readings: Iterable[Reading] = ()) -> list[Hit]:
        """Return the terms in a text, by character. `readings` must be in order."""
        if not self._index.terms:
            return []
        letters: list[Letter] = []
        rows, firsts, origins = [], [], []  # Each row, its first letter and its first character.
        waiting, origin = list(readings)[::-1], 0
        for shown in text.split("\n"):
            own = []
            while waiting and waiting[-1].start < origin + len(shown):
                start, stop, *rest = waiting.pop()
                own.append((start - origin, stop - origin, *rest))
            rows.append(self._row(shown, tuple(own)))
            firsts.append(len(letters))
            origins.append(origin)
            letters += rows[-1].letters
            origin += len(shown) + 1

        hits = set()
        for row, first in zip(rows, firsts, strict=True):
            hits |= {
                hit._replace(start=hit.start + first, stop=hit.stop + first) for hit in row.hits
            }
            for start, states in row.unfinished.items():
                moved = (
                    State(
                        position + first,
                        key,
                        cost,
                        slipped,
                        masked,
                        tuple(s + first for s in splits),
                    )
                    for position, key, cost, slipped, masked, splits in states
                )
                hits.update(self._walker.walk(letters, start + first, moved)[0])

        def character(at: int) -> int:
            return origins[bisect_right(firsts, at) - 1] + letters[at].index

        return _best_of_overlaps(
            hit._replace(start=character(hit.start), stop=character(hit.stop - 1) + 1)
            for hit in hits
        )

    def _walk_row(self, text: str, readings: tuple[tuple[Any, ...], ...]) -> _Row:
        letters = letters_of(text, map(Reading._make, readings))
        row = _Row(letters, [], {})
        tail = len(letters)  # Where the signs and spaces at its end begin.
        while tail and letters[tail - 1].separates:
            tail -= 1

        def may_go_on(state: State) -> bool:
            may_break = not state.cost or state.key.endswith(" ") or is_lone(letters, tail - 1)
            return may_break and bool(state.key and self._index.following(state.key))

        for start, letter in enumerate(letters):
            if letter.shortest_term < math.inf and not letter.char.isspace():
                hits, seen = self._walker.walk(letters, start, [State(start, "")])
                row.hits.extend(hits)
                if states := [s for s in seen if s.position >= tail and may_go_on(s)]:
                    row.unfinished[start] = states
        return row


def _best_of_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """A term may match "b a d!" with and without its last sign: keep the likeliest and shortest."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.term, hit.stop, -hit.start, -hit.odds)):
        if not kept or kept[-1].term != hit.term or hit.start >= kept[-1].stop:
            kept.append(hit)
        elif hit.odds > kept[-1].odds:
            kept[-1] = hit
    return sorted(kept, key=lambda hit: (hit.start, hit.stop, hit.term))
