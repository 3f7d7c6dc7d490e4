"""The record of unfinished jobs. Celery delivers them; a lease here says who is on each.

Redis alone cannot tell a long job from a dead worker, since it only counts seconds since
delivery. A worker renews its lease for as long as it lives.
"""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from vidtext.formats.escaping import to_json
from vidtext.library.database import jobs
from vidtext.library.store import Outcome, Store, fingerprint

DEFAULT_LEASE = 20.0


@dataclass(frozen=True)
class Job:
    id: str
    path: Path
    owner: str
    attempts: int
    callback: str | None
    callback_queue: str | None
    result: dict[str, Any] | None  # Set if it is stored already, and only the callback is owed.


class Jobs:
    def __init__(self, store: Store, lease: float) -> None:
        self._store, self._database, self.lease = store, store.database, lease

    def add(self, path: Path, callback: str | None, callback_queue: str | None) -> str:
        """Record a job and return its id. The same request, while unfinished, is the same job."""
        request = os.fsencode(path), callback, callback_queue, fingerprint(path)
        job_id = hashlib.sha256(repr(request).encode()).hexdigest()[:32]
        with self._database.writing() as connection:
            self.insert(connection, job_id, path, callback=callback, callback_queue=callback_queue)
        return job_id

    def insert(self, connection: sql.Connection, job_id: str, path: Path, **more: object) -> None:
        insert = self._database.insert(jobs).on_conflict_do_nothing()
        connection.execute(
            insert.values(id=job_id, path=os.fsencode(path), due=self._deadline(), **more)
        )

    def is_free(self) -> sql.ColumnElement[bool]:
        return jobs.c.owner.is_(None) | (jobs.c.due < self._database.now())

    def claim(self, job_id: str, owner: str) -> Job | None:
        """Take the lease. None means that the job is finished, or that a live worker has it."""
        update = (
            jobs.update()
            .where(jobs.c.id == job_id, self.is_free())
            .values(owner=owner, due=self._deadline(), attempts=jobs.c.attempts + 1)
        )
        with self._database.writing() as connection:
            if not connection.execute(update).rowcount:
                return None
            row = connection.execute(jobs.select().where(jobs.c.id == job_id)).one()
        return Job(
            row.id,
            Path(os.fsdecode(row.path)),
            owner,
            row.attempts,
            row.callback,
            row.callback_queue,
            json.loads(row.outcome or "null"),
        )

    def renew(self, job: Job) -> bool:
        """Lengthen the lease, and return whether the job is still unfinished."""
        return self._update_own(job, due=self._deadline()) or bool(self.unfinished([job.id]))

    def hand_back(self, job: Job) -> None:
        """Give up the lease through no fault of the job's, so that the attempt does not count."""
        self._update_own(job, owner=None, attempts=job.attempts - 1)

    def _update_own(self, job: Job, **values: object) -> bool:
        update = jobs.update().where(jobs.c.id == job.id, jobs.c.owner == job.owner)
        with self._database.writing() as connection:
            return bool(connection.execute(update.values(**values)).rowcount)

    def store(self, job: Job, outcome: Outcome) -> dict[str, Any] | None:
        """Store the result and note that it is stored, as one. None if another worker was first."""
        transcript = outcome.transcript and outcome.transcript.to_dict()
        result = {
            "job": job.id,
            "path": str(job.path),
            "error": outcome.error,
            "transcript": transcript,
        }
        update = (
            jobs.update()
            .where(jobs.c.id == job.id, jobs.c.outcome.is_(None))
            .values(outcome=to_json(result))
        )
        with self._database.writing() as connection:
            if not connection.execute(update).rowcount:
                return None
            self._store.put(outcome, connection)
        return result

    def finish(self, job_id: str) -> None:
        with self._database.writing() as connection:
            self.remove(connection, job_id)

    def remove(self, connection: sql.Connection, job_id: str) -> bool:
        """Finish a job within the caller's transaction. False if it was finished already."""
        return bool(connection.execute(jobs.delete().where(jobs.c.id == job_id)).rowcount)

    def take_lost(self, queue_is_empty: bool) -> list[str]:
        """Return the jobs whose worker died, and those whose message is nowhere to be found."""
        lost = (jobs.c.due < self._database.now()) & (
            sql.true() if queue_is_empty else jobs.c.owner.is_not(None)
        )
        query = sql.select(jobs.c.id).where(lost).with_for_update(skip_locked=True)
        with self._database.writing() as connection:
            if job_ids := list(connection.scalars(query)):
                release = jobs.update().where(jobs.c.id == sql.bindparam("job"))
                connection.execute(
                    release.values(owner=None, due=self._deadline()),
                    [{"job": job_id} for job_id in job_ids],
                )
        return job_ids

    def unfinished(self, among: list[str] | None = None) -> set[str]:
        query = sql.select(jobs.c.id).where(sql.true() if among is None else jobs.c.id.in_(among))
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def _deadline(self) -> Any:
        return self._database.now() + self.lease
