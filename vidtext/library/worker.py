"""A worker: takes one job at a time, and acknowledges it once its result is stored."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Callable
from pathlib import Path

from celery import signals

import vidtext
from vidtext.errors import LibraryError, VidtextError
from vidtext.library.fleet import QUEUE, TASK, Fleet
from vidtext.library.jobs import Job
from vidtext.library.reader import read
from vidtext.library.store import Outcome, canonical, fingerprint
from vidtext.pipeline.workers import Workers

MOST_ATTEMPTS = 4
log = logging.getLogger("vidtext.worker")


class Worker:
    def __init__(self, fleet: Fleet, extractor: "vidtext.Extractor", roots: list[Path]) -> None:
        self._fleet, self._reader = fleet, Workers(extractor.extract, 1, extractor.load)
        self._roots, self._name = [canonical(root) for root in roots], secrets.token_hex(8)
        self._current: str | None = None

    def run(self, rate_limit: str | None = None) -> None:
        """Work until SIGTERM or Ctrl-C, which let the current job finish."""
        app, stopped = self._fleet.app, threading.Event()

        @app.task(name=TASK, rate_limit=rate_limit, shared=False, lazy=False)  # type: ignore[untyped-decorator]
        def take(job_id: str) -> None:
            self.handle(job_id)

        signals.setup_logging.connect(_keep_logging_as_it_is)
        self._reader.start()
        for chore in (self._renew_lease, self._fleet.requeue_lost):
            threading.Thread(target=self._repeat, args=(chore, stopped), daemon=True).start()
        log.info("ready; reading below %s", ", ".join(map(str, self._roots)))
        try:
            app.Worker(
                hostname=f"vidtext-{self._name}@{socket.gethostname()}",
                pool="solo",
                concurrency=1,
                queues=[QUEUE],
                quiet=True,
                redirect_stdouts=False,
                without_mingle=True,
                without_gossip=True,
                without_heartbeat=True,
            ).start()
        finally:
            stopped.set()
            self._reader.close()

    def handle(self, job_id: str) -> None:
        """A message is only a job's id. If this fails, the lease runs out and the job returns."""
        jobs = self._fleet.jobs
        try:
            if not (job := jobs.claim(job_id, self._name)):
                return
            self._current = job.id
            if not (result := job.result or jobs.store(job, self._read(job))):
                return
            if job.callback and job.callback_queue:
                self._fleet.send(job.callback, result, job.callback_queue)
            jobs.finish(job.id)
            log.info("%s", result["error"] or f"{job.path}: stored")
        except VidtextError as error:
            log.warning("job %s will be tried again: %s", job_id, error)
        finally:
            self._current = None

    def _read(self, job: Job) -> Outcome:
        real = canonical(job.path)
        if not any(real.is_relative_to(root) for root in self._roots):
            return Outcome(
                job.path, "", error=f"{job.path}: it is outside the worker's --root folders"
            )
        if not os.path.isfile(real):
            return Outcome(job.path, "", error=f"{job.path}: the worker sees no such file")
        if job.attempts > MOST_ATTEMPTS:
            return Outcome(
                job.path,
                fingerprint(real),
                error=f"{job.path}: {MOST_ATTEMPTS} workers died while reading it",
            )
        return read(self._reader, real)

    def _renew_lease(self) -> None:
        if job_id := self._current:
            self._fleet.jobs.renew(job_id, self._name)

    def _repeat(self, chore: Callable[[], None], stopped: threading.Event) -> None:
        while not stopped.wait(self._fleet.lease / 5):
            try:
                chore()
            except LibraryError as error:
                log.warning("%s", error)


def _keep_logging_as_it_is(**_: object) -> None:
    """With a receiver for this signal, Celery installs no handlers of its own."""
