"""Carries out one job under its lease. Fleet workers and the service's own both use this."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vidtext.background import Background
from vidtext.errors import InputError, LibraryError, OptionError, VidtextError
from vidtext.library.jobs import Job, Jobs
from vidtext.library.reader import Reader
from vidtext.library.request import Request
from vidtext.library.store import Outcome, canonical, fingerprint
from vidtext.library.uploads import Uploads

MOST_ATTEMPTS = 4
_PROGRESS_INTERVAL = 0.5
log = logging.getLogger("vidtext.worker")


class Runner:
    """roots: the folders below which it may read. send: delivers a callback to a queue."""

    def __init__(
        self,
        jobs: Jobs,
        uploads: Uploads,
        reader: Reader,
        roots: list[Path],
        send: Callable[[str, object, str], None] | None = None,
    ) -> None:
        self._jobs, self._uploads, self._reader, self._send = jobs, uploads, reader, send
        self._roots = [canonical(root) for root in roots]

    def run(self, job: Job, threads: int | None = None) -> None:
        """If this fails, the lease runs out and the job returns to the queue."""
        try:
            if request := self._uploads.request(job.id):
                self._run_upload(job, request, threads)
            else:
                self._run_for_library(job)
        except VidtextError as error:
            log.warning("job %s will be tried again: %s", job.id, error)

    def _run_for_library(self, job: Job) -> None:
        with self._leased(job, self._jobs.lease / 5):
            if not (result := job.result or self._jobs.store(job, self._outcome(job))):
                return
            if self._send and job.callback and job.callback_queue:
                self._send(job.callback, result, job.callback_queue)
            self._jobs.finish(job.id)
        log.info("%s", result["error"] or f"{job.path}: stored")

    def _outcome(self, job: Job) -> Outcome:
        real = canonical(job.path)
        if cause := self._why_out_of_reach(real):
            return Outcome(job.path, "", error=f"{job.path}: {cause}")
        if cause := _why_given_up(job):
            return Outcome(job.path, fingerprint(real), error=f"{job.path}: {cause}")
        return self._reader.outcome(real)

    def _run_upload(self, job: Job, request: Request, threads: int | None) -> None:
        latest: tuple[float, float | None] = 0.0, None

        def progress(seconds: float, duration: float | None) -> None:
            nonlocal latest
            latest = seconds, duration

        real, interval = canonical(job.path), min(_PROGRESS_INTERVAL, self._jobs.lease / 5)
        with self._leased(
            job, interval, lambda: self._uploads.note_progress(job.id, *latest)
        ) as gone:
            try:
                if cause := self._why_out_of_reach(real):
                    raise InputError(f"{request.name}: {cause}; see the service's --uploads")
                if cause := _why_given_up(job):
                    raise InputError(f"{request.name}: {cause}")
                answer = self._reader.answer(real, request, threads, progress, stop=gone)
            except (InputError, OptionError) as error:
                self._uploads.abandon(job.id, str(error))
                log.info("job %s: %s", job.id, error)
            else:
                self._uploads.succeed(job, request.name, answer)
                log.info("job %s: ended", job.id)

    def _why_out_of_reach(self, real: Path) -> str | None:
        if not any(real.is_relative_to(root) for root in self._roots):
            return "it is outside the worker's --root folders"
        return None if os.path.isfile(real) else "the worker sees no such file"

    @contextmanager
    def _leased(
        self, job: Job, interval: float, also: Callable[[], None] = lambda: None
    ) -> Iterator[threading.Event]:
        """Keep renewing the lease. The event is set if the job goes, as when it is cancelled."""
        gone, ended = threading.Event(), threading.Event()

        def renew() -> None:
            if self._jobs.renew(job):
                also()
            else:
                gone.set()

        Background("lease", lambda: repeat(renew, interval, ended), ended.set).start()
        try:
            yield gone
        finally:
            ended.set()


def _why_given_up(job: Job) -> str | None:
    too_many = job.attempts > MOST_ATTEMPTS
    return f"{MOST_ATTEMPTS} workers died while reading it" if too_many else None


def repeat(chore: Callable[[], object], interval: float, until: threading.Event) -> None:
    """Do a chore again and again, through outages of the database or the broker."""
    while not until.wait(interval):
        try:
            chore()
        except LibraryError as error:
            log.warning("%s", error)
