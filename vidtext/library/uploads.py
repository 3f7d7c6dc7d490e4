"""The service's jobs: what each upload asks, how far it has come, and its result.

An unfinished one is also an ordinary job with the same id, so the same lease and the same workers
serve it. Its transcript goes into the library, and stays for as long as the job does.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import platformdirs
import sqlalchemy as sql

from vidtext.errors import InputError
from vidtext.library.database import Database, files, jobs
from vidtext.library.jobs import Job, Jobs
from vidtext.library.reader import Answer
from vidtext.library.request import Kind, Request
from vidtext.library.store import UPLOADED, Outcome, Store, canonical
from vidtext.transcript import Transcript

_uploads = sql.Table(
    "vidtext_uploads",
    sql.MetaData(),
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("kind", sql.Text, nullable=False),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("created", sql.Float, nullable=False, index=True),
    sql.Column("ended", sql.Float, index=True),
    sql.Column("ending", sql.Text),  # done, failed or cancelled.
    sql.Column("seconds_read", sql.Float, nullable=False, default=0.0),
    sql.Column("duration", sql.Float),
    sql.Column("summary", sql.Text, nullable=False, default="{}"),  # JSON.
    sql.Column(
        "file_id", files.c.id.type, sql.ForeignKey(files.c.id, ondelete="CASCADE"), index=True
    ),
    sql.Column("request", sql.Text),  # JSON, until the job ends.
    sql.Column("rendered", sql.Text),
)
_STATUS = sql.func.coalesce(
    _uploads.c.ending, sql.case((jobs.c.owner.is_(None), "queued"), else_="running")
).label("status")
_WITH_LEASES = _uploads.outerjoin(jobs, jobs.c.id == _uploads.c.id)


@dataclass(frozen=True)
class JobState:
    id: str
    kind: Kind
    name: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    created: datetime
    progress: float | None  # From 0 to 1; None while the video's length is unknown.
    seconds_read: float
    error: str | None = None
    complete: bool | None = None
    lines: int | None = None
    unread: int | None = None  # Places with text that could not be read.
    verdict: str | None = None


def default_folder(database: Database) -> Path:
    """Where uploads wait: a folder of the library's own, which its workers can name too."""
    if database.file:
        return Path(f"{canonical(database.file)}-uploads")
    mark = hashlib.sha256(os.fsencode(database.name)).hexdigest()[:12]
    return canonical(platformdirs.user_data_path("vidtext") / "uploads" / mark)


class Uploads:
    def __init__(self, store: Store, queue: Jobs) -> None:
        self._store, self._database, self._queue = store, store.database, queue
        self._database.add_table(_uploads)

    def add(self, path: Path, request: Request) -> str:
        """Record a job for an uploaded file, whose name is the job's id."""
        values = {"kind": request.kind, "name": request.name, "request": request.to_json()}
        with self._database.writing() as connection:
            self._queue.insert(connection, path.name, path)
            connection.execute(
                _uploads.insert().values(id=path.name, created=self._database.now(), **values)
            )
        return path.name

    def oldest_free(self) -> str | None:
        query = sql.select(jobs.c.id).join(_uploads, jobs.c.id == _uploads.c.id)
        query = query.where(self._queue.is_free()).order_by(_uploads.c.created).limit(1)
        return self._value(query)

    def request(self, job_id: str) -> Request | None:
        text = self._value(sql.select(_uploads.c.request).where(_uploads.c.id == job_id))
        return Request.from_json(text) if text else None

    def note_progress(self, job_id: str, seconds: float, duration: float | None) -> None:
        update = _uploads.update().where(_uploads.c.id == job_id, _uploads.c.ending.is_(None))
        with self._database.writing() as connection:
            connection.execute(update.values(seconds_read=seconds, duration=duration))

    def succeed(self, job: Job, name: str, answer: Answer) -> None:
        values: dict[str, Any] = {"rendered": answer.rendered}
        with self._database.writing() as connection:
            if not self._queue.remove(connection, job.id):
                return  # It was cancelled, or another worker was first.
            if answer.transcript:
                entry = job.path / name
                self._store.put(Outcome(entry, UPLOADED, answer.transcript), connection)
                found = sql.select(files.c.id).where(files.c.path == os.fsencode(entry))
                values["file_id"] = connection.scalar(found)
                values["seconds_read"] = answer.transcript.source.duration
            self._end(connection, job.id, "done", answer.summary, **values)
        _discard(job.path)

    def abandon(self, job_id: str, error: str | None = None) -> None:
        """End an unfinished job as failed or, with no error, as cancelled."""
        with self._database.writing() as connection:
            path = connection.scalar(sql.select(jobs.c.path).where(jobs.c.id == job_id))
            if not path or not self._queue.remove(connection, job_id):
                return
            self._end(connection, job_id, "failed" if error else "cancelled", {"error": error})
        _discard(Path(os.fsdecode(path)))

    def delete(self, job_id: str) -> int:
        self.abandon(job_id)
        return self._delete(_uploads.c.id == job_id)

    def expire(self, age: float) -> int:
        return self._delete(_uploads.c.ended < self._database.now() - age)

    def states(self, job_id: str | None = None, limit: int = 1) -> list[JobState]:
        """Return one job, or the newest."""
        columns = [c for c in _uploads.c if c.name not in ("request", "rendered")]
        query = sql.select(*columns, _STATUS).select_from(_WITH_LEASES)
        query = query.where(sql.true() if job_id is None else _uploads.c.id == job_id)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(_uploads.c.created.desc()).limit(limit))
            return list(map(_state, rows))

    def counts(self) -> dict[str, int]:
        statuses = sql.select(_STATUS).select_from(_WITH_LEASES).subquery()
        query = sql.select(statuses.c.status, sql.func.count()).group_by(statuses.c.status)
        with self._database.reading() as connection:
            return {status: count for status, count in connection.execute(query)}  # noqa: C416

    def unfinished(self) -> int:
        return self._value(sql.select(sql.func.count()).where(_uploads.c.ended.is_(None)))

    def rendered(self, job_id: str) -> str | None:
        return self._value(sql.select(_uploads.c.rendered).where(_uploads.c.id == job_id))

    def transcript(self, job_id: str) -> Transcript:
        query = sql.select(files.c.path).join_from(_uploads, files).where(_uploads.c.id == job_id)
        if not (path := self._value(query)):
            raise InputError("the job's result has been deleted")
        return self._store.transcript(Path(os.fsdecode(path)))

    def _end(
        self, connection: sql.Connection, job_id: str, ending: str, summary: object, **more: Any
    ) -> None:
        connection.execute(
            _uploads.update()
            .where(_uploads.c.id == job_id)
            .values(ending=ending, ended=self._database.now(), summary=json.dumps(summary))
            .values(request=None, **more)
        )

    def _delete(self, which: sql.ColumnElement[bool]) -> int:
        entries = files.delete().where(files.c.id.in_(sql.select(_uploads.c.file_id).where(which)))
        with self._database.writing() as connection:
            # An entry takes its job with it.
            count = connection.execute(entries).rowcount
            return count + connection.execute(_uploads.delete().where(which)).rowcount

    def _value(self, query: sql.Select[Any]) -> Any:
        with self._database.reading() as connection:
            return connection.scalar(query)


def _discard(path: Path) -> None:
    with suppress(OSError):  # A worker may see the folder read-only. The service sweeps it too.
        path.unlink()


def _state(row: Any) -> JobState:
    share = round(min(row.seconds_read / row.duration, 0.99), 3) if row.duration else None
    progress = {"done": 1.0, "queued": 0.0}.get(row.status, share)
    created = datetime.fromtimestamp(row.created, UTC)
    return JobState(
        row.id, row.kind, row.name, row.status, created, progress, round(row.seconds_read, 3),
        **json.loads(row.summary),
    )  # fmt: skip
