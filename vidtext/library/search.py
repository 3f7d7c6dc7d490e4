"""The engine finds the passages that may match. What matches, and how well, is decided here."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import sqlalchemy as sql

from vidtext.assembly.passages import joined
from vidtext.library import passages, terms
from vidtext.library.database import Database, files
from vidtext.library.database import passages as table
from vidtext.library.passages import Row
from vidtext.library.query import EXACT, Clause, parse
from vidtext.library.store import Staleness, staleness
from vidtext.results import Box, enclosing

_BATCH = 100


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


_BEST = False, EXACT, 0


def search(database: Database, query: str, limit: int | None) -> list[Hit]:
    """Return the best hits first, and equal ones by path and time."""
    if not (clauses := parse(query)):
        return []
    wanted = [group for clause in clauses for group in clause.wanted_terms]
    with database.reading() as connection:

        def find(groups: list[list[str]]) -> list[tuple[bytes, str, _Match]]:
            found, best = [], 0
            for path, mark, stored in _candidates(database, connection, groups):
                for match in sorted(_matches(clauses, passages.loaded(stored)), key=_start):
                    found.append((path, mark, match))
                    best += match.rank == _BEST
                if limit and best >= limit:
                    break
            return sorted(found, key=lambda each: each[2].rank)

        found = []
        if limit and len(clauses) > 1 and not any(clause.is_prefix for clause in clauses):
            # Where the words in order fill the limit, no others need be looked at.
            found = find(Clause(tuple(chain(*(c.words for c in clauses)))).wanted_terms)
        if not (limit and len(found) >= limit and found[limit - 1][2].rank == _BEST):
            found = find(wanted)

    hits, stale, reported = [], cache(staleness), set[tuple[bytes, int]]()
    for path, mark, match in found:
        rows = {(path, row.number) for row in match.rows}
        if match.rank == _BEST or reported.isdisjoint(rows):
            hits.append(_hit(os.fsdecode(path), match, stale(path, mark)))
            reported |= rows
            if len(hits) == limit:
                break
    return hits


def _candidates(
    database: Database, connection: sql.Connection, groups: list[list[str]]
) -> Iterator[tuple[bytes, str, str]]:
    """Yield the path, fingerprint and rows of each passage that has the terms, by path and time."""
    # The rows are fetched apart, since sorting them all would cost more than reading the first few.
    order = (
        sql.select(table.c.id, files.c.path, files.c.fingerprint)
        .join_from(table, files)
        .where(database.has_terms(groups))
        .order_by(files.c.path, table.c.id)
    )
    found = connection.execute(order)
    while batch := found.fetchmany(_BATCH):
        ids = [row.id for row in batch]
        select = sql.select(table.c.id, table.c.rows).where(table.c.id.in_(ids))
        rows = {row.id: row.rows for row in connection.execute(select)}
        yield from ((path, mark, rows[id]) for id, path, mark in batch if id in rows)


def _matches(clauses: list[Clause], rows: list[Row]) -> Iterator[_Match]:
    words: list[str] = []
    owners: list[Row] = []
    for run in passages.runs(rows):
        for row in run:
            own = terms.words_of(row.text)
            words += own
            owners += [row] * len(own)
        words.append("")  # No phrase runs past this.
        owners.append(run[-1])
    keys = list(map(terms.key, words))

    def places(clause: Clause) -> list[_Place]:
        size = len(clause.words)
        return [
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
