"""Stores transcripts, and searches them."""

import json
import os
import sys
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from vidtext.assembly import passages
from vidtext.errors import InputError
from vidtext.formats.escaping import printable, to_json
from vidtext.library import terms
from vidtext.library.database import Database, captions, files
from vidtext.results import Box, Line, enclosing
from vidtext.transcript import Transcript

Staleness = Literal["changed", "missing"] | None
UPLOADED = "uploaded"  # The fingerprint of an upload, whose file is deleted once it is read.


@dataclass(frozen=True)
class Entry:
    path: str
    status: Literal["complete", "incomplete", "failed"]
    lines: int
    unread: int
    error: str | None


@dataclass(frozen=True)
class Hit:
    path: str
    start: float
    end: float
    text: str  # The row that matched, or the rows of one caption, joined by spaces.
    box: Box
    stale: Staleness = None  # Set if the file is no longer the one that was read.


@dataclass(frozen=True)
class Outcome:
    """What came of reading a file: a transcript, or the cause of failure."""

    path: Path
    fingerprint: str  # Empty if the file itself may not be at fault; it is then tried again.
    transcript: Transcript | None = None
    error: str | None = None


def fingerprint(path: Path) -> str:
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{facts.st_size}:{facts.st_mtime_ns}"


def staleness(path: bytes, stored_fingerprint: str) -> Staleness:
    now = fingerprint(Path(os.fsdecode(path)))
    return None if stored_fingerprint in (now, UPLOADED) else "changed" if now else "missing"


def canonical(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(path))


_ENTRY_COLUMNS = files.c.path, files.c.status, files.c.lines, files.c.unread, files.c.error


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database

    def put(self, outcome: Outcome, connection: sql.Connection) -> None:
        """Replace a file's entry, within the caller's transaction."""
        transcript = outcome.transcript
        values = {
            "fingerprint": outcome.fingerprint,
            "status": "failed"
            if not transcript
            else "complete"
            if transcript.complete
            else "incomplete",
            "lines": len(transcript.lines) if transcript else 0,
            "unread": len(transcript.unread) if transcript else 0,
            "error": outcome.error and printable(outcome.error),
            "transcript": transcript and to_json(transcript.to_dict()),
        }
        # A file that is only out of reach, as on an unplugged disk, keeps its transcript.
        out_of_reach = not transcript and not outcome.fingerprint
        replaceable = files.c.transcript.is_(None) if out_of_reach else sql.true()
        path = os.fsencode(outcome.path)
        insert = self.database.insert(files).values(path=path, **values)
        connection.execute(
            insert.on_conflict_do_update(index_elements=["path"], set_=values, where=replaceable)
        )
        if out_of_reach:
            return
        file_id = connection.execute(
            sql.select(files.c.id).where(files.c.path == path)
        ).scalar_one()
        connection.execute(captions.delete().where(captions.c.file_id == file_id))
        if transcript and transcript.lines:
            connection.execute(
                captions.insert(),
                [_caption(rows, file_id) for rows in passages.captions(transcript.lines)],
            )

    def current(self, path: Path) -> Entry | None:
        """Return a file's entry, if the file has not changed since."""
        mark = fingerprint(path)
        query = sql.select(*_ENTRY_COLUMNS).where(
            files.c.path == os.fsencode(path), files.c.fingerprint == mark
        )
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return _entry(row) if row and mark else None

    def entries(self, below: Path | None = None) -> list[Entry]:
        with self.database.reading() as connection:
            return [
                _entry(row)
                for row in connection.execute(
                    sql.select(*_ENTRY_COLUMNS).where(_at_or_below(below)).order_by(files.c.path)
                )
            ]

    def transcript(self, path: Path) -> Transcript:
        with self.database.reading() as connection:
            row = connection.execute(
                sql.select(files.c.transcript, files.c.error).where(
                    files.c.path == os.fsencode(path)
                )
            ).first()
        if row is None or row.transcript is None:
            raise InputError(row.error if row else f"{path}: it is not in the library")
        return Transcript.from_dict(json.loads(row.transcript), str(path))

    def remove(self, paths: list[Path]) -> int:
        with self.database.writing() as connection:
            removed = sum(
                connection.execute(files.delete().where(_at_or_below(path))).rowcount
                for path in paths
            )
        if removed:
            self.database.erase_deleted()
        return removed

    def gaps(self) -> int:
        """Count the files in which a search may miss something."""
        query = sql.select(sql.func.count()).where(
            (files.c.status != "complete") | (files.c.unread > 0)
        )
        with self.database.reading() as connection:
            return connection.execute(query).scalar_one()

    def search(self, query: str, limit: int | None) -> list[Hit]:
        if not (words := terms.words_of(query)):
            return []
        phrase = _spaced(words)
        select = (
            sql.select(files.c.path, files.c.fingerprint, captions.c.rows)
            .join_from(captions, files)
            .where(
                self.database.has_terms(terms.query_terms(words)), captions.c.words.contains(phrase)
            )
        )
        # The limit is applied here: in the query, it would tempt the planner to skip the index.
        with self.database.reading() as connection:
            rows = connection.execute(
                select.order_by(files.c.path, captions.c.start, captions.c.id)
            )
            found = list(islice(rows, limit and min(limit, sys.maxsize)))
        stale = cache(staleness)
        return [
            hit
            for path, mark, stored in found
            for hit in _hits(os.fsdecode(path), json.loads(stored), phrase, stale(path, mark))
        ][:limit]


def _entry(row: Any) -> Entry:
    return Entry(os.fsdecode(row.path), row.status, row.lines, row.unread, row.error)


def _at_or_below(path: Path | None) -> sql.ColumnElement[bool]:
    if path is None:
        return sql.true()
    name = os.fsencode(path)
    inside = os.fsencode(os.path.join(path, ""))
    beyond = inside[:-1] + bytes([inside[-1] + 1])
    return (files.c.path == name) | ((files.c.path >= inside) & (files.c.path < beyond))


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _caption(rows: list[Line], file_id: int) -> dict[str, Any]:
    texts = [f"{line.text} … {line.last_text}" if line.last_text else line.text for line in rows]
    words = [word for text in texts for word in terms.words_of(text)]
    return {
        "file_id": file_id,
        "start": rows[0].start,
        "rows": to_json(
            [(text, line.start, line.end, line.box) for text, line in zip(texts, rows, strict=True)]
        ),
        "words": _spaced(words),
        "terms": " ".join(terms.index_terms(words)),
    }


def _hits(path: str, rows: list[Any], phrase: str, stale: Staleness) -> list[Hit]:
    """Narrow a caption to the rows that each occurrence of the phrase touches."""
    by_row = [terms.words_of(row[0]) for row in rows]
    words, wanted = [word for row in by_row for word in row], phrase.split()
    ends = list(accumulate(map(len, by_row)))
    spans = {
        (bisect_right(ends, at), bisect_right(ends, at + len(wanted) - 1))
        for at in range(len(words))
        if words[at] == wanted[0] and words[at : at + len(wanted)] == wanted
    }
    hits = []
    for first, last in sorted(spans):
        texts, starts, stops, boxes = zip(*rows[first : last + 1], strict=True)
        hits.append(Hit(path, min(starts), max(stops), " ".join(texts), enclosing(boxes), stale))
    return hits
