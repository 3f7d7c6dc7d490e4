"""A worker: takes one job at a time, and acknowledges it once its result is stored."""

import secrets
import socket
import threading
from functools import partial
from pathlib import Path

from celery import signals

import vidtext
from vidtext.background import Background
from vidtext.errors import LibraryError
from vidtext.library.fleet import QUEUE, TASK, Fleet
from vidtext.library.library import Library
from vidtext.library.reader import Reader
from vidtext.library.runner import Runner, log, repeat
from vidtext.library.uploads import Uploads, default_folder


class Worker:
    def __init__(
        self,
        fleet: Fleet,
        library: Library,
        extractor: vidtext.Extractor,
        policy: vidtext.Policy | None,
        roots: list[Path],
    ) -> None:
        self._fleet, self._reader = fleet, Reader(extractor, 1, policy)
        self._roots, self._name = roots, secrets.token_hex(8)
        uploads = Uploads(library.store, fleet.jobs)
        readable = [*roots, default_folder(library.store.database)]
        self._runner = Runner(fleet.jobs, uploads, self._reader, readable, fleet.send)

    def run(self, rate_limit: str | None = None) -> None:
        """Work until SIGTERM or Ctrl-C, which let the current job finish."""
        app, stopped = self._fleet.app, threading.Event()

        @app.task(name=TASK, rate_limit=rate_limit, shared=False, lazy=False)  # type: ignore[untyped-decorator]
        def take(job_id: str) -> None:
            self.handle(job_id)

        signals.setup_logging.connect(_keep_logging_as_it_is)
        self._reader.workers.start()
        chore = partial(repeat, self._fleet.requeue_lost, self._fleet.lease / 5, stopped)
        Background("requeue", chore, stopped.set).start()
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
            self._reader.workers.close()

    def handle(self, job_id: str) -> None:
        """A message is only a job's id. If this fails, the lease runs out and the job returns."""
        try:
            if job := self._fleet.jobs.claim(job_id, self._name):
                self._runner.run(job)
        except LibraryError as error:
            log.warning("job %s will be tried again: %s", job_id, error)


def _keep_logging_as_it_is(**_: object) -> None:
    """With a receiver for this signal, Celery installs no handlers of its own."""
