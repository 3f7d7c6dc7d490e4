"""Decides what in a passage matches a query, and how well, so that both engines agree."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

from vidtext.assembly.passages import joined
from vidtext.library import passages, terms
from vidtext.library.candidates import candidates
from vidtext.library.database import Database
from vidtext.library.passages import Row
from vidtext.library.query import EXACT, OTHER_FORM, Clause, joint_terms, parse
from vidtext.library.store import Staleness, staleness
from vidtext.results import Box, enclosing

_MOST_KEPT = 10_000  # Passages whose matches are kept from the first round for the second.


@dataclass(frozen=True)
class Hit:
    path: str
    start: float
    end: float
    text: str  # The rows that matched, with " … " between those that do not read on.
    box: Box
    stale: Staleness = None  # Set if the file is no longer the one that was read.


class _Place(NamedTuple):
    """Where a clause stands among a passage's words."""

    cost: int
    at: int
    size: int
    rows: tuple[Row, ...]


class _Match(NamedTuple):
    rank: tuple[bool, int, int]  # Whether the words are apart, their cost, and their rows if so.
    rows: tuple[Row, ...]


class _Found(NamedTuple):
    path: bytes
    fingerprint: str
    match: _Match

    @property
    def rows(self) -> set[tuple[bytes, int]]:
        return {(self.path, row.number) for row in self.match.rows}


_BEST, _BEST_APART = (False, EXACT, 0), (True, EXACT, 1)


class _RunnersUp:
    """Counts exact matches in two rows. After enough, only those in one row can still be hits."""

    def __init__(self, wanted: float) -> None:
        self._wanted = wanted
        self._rows: set[tuple[bytes, int]] = set()

    def note(self, found: _Found) -> None:
        if found.match.rank == (True, EXACT, 2) and self._rows.isdisjoint(found.rows):
            self._rows |= found.rows

    @property
    def suffice(self) -> bool:
        # A hit that shares its rows may displace two of them.
        return len(self._rows) // 2 >= 2 * self._wanted


def search(database: Database, query: str, limit: int | None) -> list[Hit]:
    """Return the best hits first, and equal ones by path and time."""
    if not (clauses := parse(query)):
        return []
    may_match, may_hold = _row_filter(clauses), [_row_filter([clause]) for clause in clauses]
    matches_in = lru_cache(_MOST_KEPT)(
        lambda stored: sorted(_matches(clauses, passages.loaded(stored), may_match), key=_start)
    )
    found: list[_Found] = []
    reported: set[tuple[bytes, int]] = set()
    anywhere = [group for clause in clauses for group in clause.wanted_terms]
    # Words in the query's order beat all others, and the index knows them by their pairs.
    rounds = [(_BEST, anywhere + joint_terms(clauses)), (_BEST_APART, anywhere)]
    with database.reading() as connection:
        for best, groups in rounds[: len(clauses)]:
            missing = limit - len(found) if limit else math.inf
            if missing <= 0:
                break
            fresh, runners_up = [], _RunnersUp(missing)
            for path, mark, stored in candidates(database, connection, groups, bool(limit)):
                if runners_up.suffice and not _may_share_a_row(may_hold, stored):
                    continue
                for each in (_Found(path, mark, match) for match in matches_in(stored)):
                    if each.match.rank[0] == best[0] and reported.isdisjoint(each.rows):
                        fresh.append(each)
                        runners_up.note(each)
                        missing -= each.match.rank == best
                if missing <= 0:
                    break
            for each in sorted(fresh, key=lambda each: each.match.rank):
                if each.match.rank == _BEST or reported.isdisjoint(each.rows):
                    found.append(each)
                    reported |= each.rows
    stale = cache(staleness)
    return [
        _hit(os.fsdecode(path), match, stale(path, mark)) for path, mark, match in found[:limit]
    ]


def _row_filter(clauses: list[Clause]) -> Callable[[str], bool]:
    spelled = [*clauses, *(clause.variant for clause in clauses if clause.variant)]
    return terms.row_filter(key for clause in spelled for key in (*clause.keys, *clause.forms))


def _may_share_a_row(filters: list[Callable[[str], bool]], stored: str) -> bool:
    texts: Iterable[str] = passages.texts(stored)
    for may_hold in filters:
        texts = filter(may_hold, texts)
    return any(texts)


def _matches(
    clauses: list[Clause], rows: list[Row], may_match: Callable[[str], bool]
) -> Iterator[_Match]:
    words: list[str] = []
    owners: list[Row] = []
    for run in passages.runs(rows):
        for row in run:
            # Most rows have none of the words, and only keep those of other rows apart.
            own = terms.words_of(row.text) if may_match(row.text) else [""]
            words += own
            owners += [row] * len(own)
        words.append("")  # No phrase runs past this.
        owners.append(run[-1])
    keys = list(map(terms.key, words))

    def places(clause: Clause) -> list[_Place]:
        size, variants = len(clause.words), places(clause.variant) if clause.variant else []
        return [place._replace(cost=OTHER_FORM) for place in variants] + [
            _Place(
                cost, at, size, tuple({row.number: row for row in owners[at : at + size]}.values())
            )
            for at in clause.starts(keys)
            if (cost := clause.cost(words[at : at + size])) is not None
        ]

    by_clause = {clause: places(clause) for clause in clauses}
    best: dict[tuple[int, ...], _Match] = {}
    for is_apart, chosen in chain(
        ((False, chosen) for chosen in _in_order([by_clause[clause] for clause in clauses])),
        ((True, chosen) for chosen in _near_one_another(list(by_clause.values()))),
    ):
        touched = {row.number: row for place in chosen for row in place.rows}
        numbers = tuple(sorted(touched))
        rank = is_apart, sum(place.cost for place in chosen), is_apart * len(numbers)
        if any(row.is_own for row in touched.values()) and (
            numbers not in best or rank < best[numbers].rank
        ):
            best[numbers] = _Match(rank, tuple(touched[number] for number in numbers))
    return iter(best.values())


def _in_order(by_clause: list[list[_Place]]) -> Iterator[list[_Place]]:
    by_start = [{place.at: place for place in places} for places in by_clause[1:]]
    for first in by_clause[0]:
        chosen = [first]
        for places in by_start:
            if not (following := places.get(chosen[-1].at + chosen[-1].size)):
                break
            chosen.append(following)
        else:
            yield chosen


def _near_one_another(by_clause: list[list[_Place]]) -> Iterator[list[_Place]]:
    """To each place of the rarest clause, add the best place of every other that is near."""
    rarest, *others = sorted(by_clause, key=len)
    for anchor in rarest:
        chosen = [anchor]
        for places in others:
            near = [
                (place.cost, abs(place.at - anchor.at), place)
                for place in places
                if all(passages.are_near(place.rows[0], other.rows[0]) for other in chosen)
            ]
            if not near:
                break
            chosen.append(min(near)[2])
        else:
            yield chosen


def _start(match: _Match) -> float:
    """Return when the first caption comes, or when a slide shows all the rows."""
    starts = [row.start for row in match.rows]
    is_shown_at_once = max(starts) < min(row.end for row in match.rows)
    return max(starts) if is_shown_at_once and match.rank[0] else min(starts)


def _hit(path: str, match: _Match, stale: Staleness) -> Hit:
    rows = list(match.rows)
    text = " … ".join(joined(row.text for row in run) for run in passages.runs(rows))
    box = enclosing(row.box for row in rows)
    return Hit(path, _start(match), max(row.end for row in rows), text, box, stale)
