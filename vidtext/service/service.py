"""What stands behind the routes: worker processes, the job queue and the folder of uploads."""

import logging
import re
import secrets
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from vidtext.errors import LibraryError, OptionError
from vidtext.library.jobs import DEFAULT_LEASE, Job, Jobs
from vidtext.library.library import Library
from vidtext.library.reader import Answer, Reader
from vidtext.library.request import Request
from vidtext.library.runner import Runner, repeat
from vidtext.library.store import canonical
from vidtext.library.uploads import Uploads, default_folder
from vidtext.machine import cores
from vidtext.service.limits import ServiceLimits

if TYPE_CHECKING:
    from vidtext.extractor import Extractor
    from vidtext.library.fleet import Fleet
    from vidtext.moderation.policy import Policy

JOB_ID = "[0-9a-f]{32}"
_TIDYING_INTERVAL = 30.0
_ABANDONED_AFTER = 600.0  # Seconds since an upload without a job was last written to.
log = logging.getLogger("vidtext.service")


class Service:
    """Requests and jobs have separate processes, so that a long job delays no request."""

    def __init__(
        self,
        library: Library,
        extractor: Extractor,
        policy: Policy | None,
        limits: ServiceLimits,
        folder: Path | None = None,
        fleet: Fleet | None = None,
        lease: float = DEFAULT_LEASE,
    ) -> None:
        self.library, self.limits, self.has_policy = library, limits, policy is not None
        self.folder = canonical(folder) if folder else default_folder(library.store.database)
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._jobs, self._fleet = Jobs(library.store, lease), fleet
        self.uploads = Uploads(library.store, self._jobs)
        self._cores, extractor = extractor.threads or cores(), replace(extractor, threads=1)
        self._for_requests, self._for_jobs = (
            Reader(extractor, self._cores, policy) for _ in range(2)
        )
        self._waiting, self._sender = ThreadPoolExecutor(self._cores), ThreadPoolExecutor(1)
        self._runner = Runner(self._jobs, self.uploads, self._for_jobs, [self.folder])
        self._closing, self._job_added, self._owes_erasing = (threading.Event() for _ in range(3))
        self._in_use: set[Path] = set()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(self._close)
            self._threads = [
                threading.Thread(target=repeat, args=(self.tidy, _TIDYING_INTERVAL, self._closing))
            ]
            if not self._fleet:
                self._threads.append(threading.Thread(target=self._run_jobs))
            for thread in self._threads:
                thread.start()
            self._for_requests.workers.start()
            self.tidy()
            stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    @property
    def worker_deaths(self) -> int:
        return self._for_requests.workers.deaths + self._for_jobs.workers.deaths

    def new_upload(self) -> Path:
        """Name a file to receive into. Pass it to `release` afterwards."""
        self._in_use.add(path := self.folder / secrets.token_hex(16))
        return path

    def release(self, upload: Path, keep: bool) -> None:
        self._in_use.discard(upload)
        if not keep:
            with suppress(OSError):  # Else `tidy` gets it.
                upload.unlink()

    def answer(self, upload: Path, request: Request, stop: threading.Event) -> Future[Answer]:
        self._check_policy(request)
        return self._waiting.submit(self._for_requests.answer, upload, request, stop=stop)

    def add_job(self, upload: Path, request: Request) -> str:
        self._check_policy(request)
        if request.rules:
            request.rules.policy()  # A bad term file is refused now, not when its turn comes.
        job_id = self.uploads.add(upload, request)
        if self._fleet:
            # The job is safe in the database. If this message is lost, a worker sends it again.
            self._sender.submit(self._fleet.announce, job_id)
        self._job_added.set()
        return job_id

    def delete_job(self, job_id: str) -> None:
        self.uploads.delete(job_id)
        self._owes_erasing.set()

    def failing_parts(self) -> list[str]:
        checks = {"database": self.uploads.unfinished}
        if self._fleet:
            checks["broker"] = self._fleet.queue_length
        failing = []
        for part, check in checks.items():
            try:
                check()
            except LibraryError as error:
                log.warning("%s", error)
                failing.append(part)
        return failing

    def tidy(self) -> None:
        """Delete old results, and the uploads that a crash or a read-only worker left behind."""
        if self.uploads.expire(self.limits.job_age):
            self._owes_erasing.set()
        self._erase()
        with suppress(OSError):
            paths = {path for path in self.folder.iterdir() if re.fullmatch(JOB_ID, path.name)}
            for path in paths - self._in_use:
                with suppress(OSError):
                    if self._is_abandoned(path):
                        path.unlink()

    def _is_abandoned(self, upload: Path) -> bool:
        if states := self.uploads.states(upload.name):
            return states[0].status not in ("queued", "running")
        return time.time() - upload.stat().st_mtime > _ABANDONED_AFTER  # Or another server's.

    def _erase(self) -> None:
        if self._owes_erasing.is_set():
            self._owes_erasing.clear()
            self.library.store.database.erase_deleted()

    def _check_policy(self, request: Request) -> None:
        if request.kind == "scan" and not request.rules and not self.has_policy:
            raise OptionError("give terms, contacts=true or both")
        if request.rules and self.has_policy:
            raise OptionError("this service has a policy of its own, which a request cannot change")

    def _run_jobs(self) -> None:
        free = threading.Semaphore(self._cores)

        def run(job: Job) -> None:
            try:
                # A job with no others about may spread over all the cores.
                self._runner.run(job, self._cores if self.uploads.unfinished() == 1 else 1)
                if self._closing.is_set():
                    self._jobs.hand_back(job)
            except Exception:
                log.exception("job %s will be tried again", job.id)
            finally:
                free.release()

        with ThreadPoolExecutor(self._cores) as threads:
            while free.acquire() and (job := self._next_job()):
                threads.submit(run, job)

    def _next_job(self) -> Job | None:
        while not self._closing.is_set():
            self._job_added.clear()
            try:
                job_id = self.uploads.oldest_free()
                if job_id and (job := self._jobs.claim(job_id, secrets.token_hex(8))):
                    return job
            except LibraryError as error:
                log.warning("%s", error)
            self._job_added.wait(1.0)
        return None

    def _close(self) -> None:
        self._closing.set()
        self._job_added.set()
        for reader in (self._for_requests, self._for_jobs):
            reader.workers.close()
        for thread in self._threads:
            thread.join()
        for pool in (self._waiting, self._sender):
            pool.shutdown(cancel_futures=True)
        self._erase()
