"""Stores transcripts."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sql

from vidtext.errors import InputError
from vidtext.formats.escaping import printable, to_json
from vidtext.library.database import Database, add_passages, files, passages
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
class Outcome:
    """What came of reading a file: a transcript, or the cause of failure."""

    path: Path
    fingerprint: str  # Empty if the file itself may not be at fault; it is then tried again.
    transcript: Transcript | None = None
    error: str | None = None


def fingerprint(path: Path) -> str:
    try:
        facts = path.stat()
    except OSError, ValueError:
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
        connection.execute(passages.delete().where(passages.c.file_id == file_id))
        if transcript:
            add_passages(connection, file_id, transcript)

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

    def missing(self, below: str) -> list[Path]:
        """List the files that no longer exist. An upload's file is never meant to."""
        query = sql.select(files.c.path).where(
            _at_or_below(canonical(below)), files.c.fingerprint != UPLOADED
        )
        with self.database.reading() as connection:
            paths = connection.scalars(query).all()
        return [Path(os.fsdecode(path)) for path in paths if not os.path.exists(path)]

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


def _entry(row: Any) -> Entry:
    return Entry(os.fsdecode(row.path), row.status, row.lines, row.unread, row.error)


def _at_or_below(path: Path | None) -> sql.ColumnElement[bool]:
    if path is None:
        return sql.true()
    name = os.fsencode(path)
    inside = os.fsencode(os.path.join(path, ""))
    beyond = inside[:-1] + bytes([inside[-1] + 1])
    return (files.c.path == name) | ((files.c.path >= inside) & (files.c.path < beyond))
