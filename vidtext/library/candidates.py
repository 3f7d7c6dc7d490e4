"""Asks the database for the passages that hold a query's terms, by path and time."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import sqlalchemy as sql

from vidtext.library.database import Database, files, passages
from vidtext.library.terms import common_stem

_BATCH = 100
_FIRST_WINDOW = 200  # Passages.
_COMMON = 0.015  # Of the passages. For rarer terms, the index is quicker.
_MOST_TERMS = 100  # Each is looked for in turn, where no index is used.


def candidates(
    database: Database, connection: sql.Connection, groups: list[list[str]], few_wanted: bool
) -> Iterator[tuple[bytes, str, str]]:
    """Yield the path, fingerprint and rows of each passage with a term of each group."""
    # The rows are fetched apart, since sorting them all would cost more than reading the first few.
    in_order = (
        sql.select(passages.c.id, files.c.path, files.c.fingerprint)
        .join_from(files, passages)
        .order_by(files.c.path, passages.c.id)
    )
    with_terms = in_order.add_columns((" " + passages.c.terms + " ").label("terms"))
    seen: set[int] = set()

    def batches() -> Iterator[Sequence[Any]]:
        # The index would list and sort all the places of a common word, though the first passages
        # hold enough of them. So those are read through, for as long as that finds many.
        for doubling in count() if few_wanted and sum(map(len, groups)) <= _MOST_TERMS else ():
            size = _FIRST_WINDOW * 2**doubling
            window = with_terms.offset(size - _FIRST_WINDOW).limit(size)
            before = len(seen)
            yield from connection.execute(_holding(groups, window.subquery())).partitions(_BATCH)
            if len(seen) - before < _COMMON * size:
                break
        yield from connection.execute(in_order.where(database.has_terms(groups))).partitions(_BATCH)

    for batch in batches():
        ids = {row.id for row in batch} - seen
        seen |= ids
        select = sql.select(passages.c.id, passages.c.rows).where(passages.c.id.in_(ids))
        rows = {row.id: row.rows for row in connection.execute(select).all()}
        yield from ((path, mark, rows[id]) for id, path, mark in batch if id in rows)


def _holding(groups: list[list[str]], window: sql.Subquery) -> sql.Select[Any]:
    def holds(term: str) -> sql.ColumnElement[bool]:
        return window.c.terms.like(f"% {term} %".replace("* ", ""))

    return (
        sql.select(window.c.id, window.c.path, window.c.fingerprint)
        .where(*(holds(f"{common_stem(group)}*") for group in groups))  # Rules most out at once.
        .where(*(sql.or_(*map(holds, group)) for group in groups))
        .order_by(window.c.path, window.c.id)
    )
