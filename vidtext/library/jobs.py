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


@dataclass(frozen=True)
class Job:
    id: str
    path: Path
    attempts: int
    callback: str | None
    callback_queue: str | None
    result: dict[str, Any] | None  # Set if it is stored already, and only the callback is owed.


class Jobs:
    def __init__(self, store: Store, lease: float) -> None:
        self._store, self._database, self._lease = store, store.database, lease

    def add(self, path: Path, callback: str | None, callback_queue: str | None) -> str:
        """Record a job and return its id. The same request, while unfinished, is the same job."""
        request = os.fsencode(path), callback, callback_queue, fingerprint(path)
        job_id = hashlib.sha256(repr(request).encode()).hexdigest()[:32]
        values = {
            "id": job_id,
            "path": request[0],
            "callback": callback,
            "callback_queue": callback_queue,
        }
        with self._database.writing() as connection:
            connection.execute(
                self._database.insert(jobs)
                .values(**values, due=self._deadline())
                .on_conflict_do_nothing()
            )
        return job_id

    def claim(self, job_id: str, owner: str) -> Job | None:
        """Take the lease. None means that the job is finished, or that a live worker has it."""
        free = jobs.c.owner.is_(None) | (jobs.c.due < self._database.now())
        update = (
            jobs.update()
            .where(jobs.c.id == job_id, free)
            .values(owner=owner, due=self._deadline(), attempts=jobs.c.attempts + 1)
        )
        with self._database.writing() as connection:
            if not connection.execute(update).rowcount:
                return None
            row = connection.execute(jobs.select().where(jobs.c.id == job_id)).one()
        return Job(
            row.id,
            Path(os.fsdecode(row.path)),
            row.attempts,
            row.callback,
            row.callback_queue,
            json.loads(row.outcome or "null"),
        )

    def renew(self, job_id: str, owner: str) -> None:
        with self._database.writing() as connection:
            connection.execute(
                jobs.update()
                .where(jobs.c.id == job_id, jobs.c.owner == owner)
                .values(due=self._deadline())
            )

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
            connection.execute(jobs.delete().where(jobs.c.id == job_id))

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
        return self._database.now() + self._lease
