"""Hands files to workers, through Celery and Redis."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

from vidtext.errors import LibraryError, OptionError
from vidtext.library.jobs import DEFAULT_LEASE, Jobs
from vidtext.library.library import Library, PathName
from vidtext.library.store import canonical
from vidtext.media.logins import escaped_login, redacted, scrubbed

try:
    from celery import Celery
    from kombu.exceptions import KombuError
    from redis.exceptions import RedisError
except ImportError:
    raise LibraryError("a broker needs the fleet extra: pip install '.[fleet]'") from None

QUEUE, TASK = "vidtext", "vidtext.read"
_POLLED_AT_ONCE = 500
_ANSWER_TIME = 10.0  # Seconds that Redis may take over one command.
_LONGEST_OUTAGE = 60.0  # Seconds for which `wait` puts up with a broker that does not answer.


class Fleet:
    """broker: a redis:// URL. lease: the seconds of silence after which a worker counts as dead."""

    def __init__(self, broker: str, library: Library, lease: float = DEFAULT_LEASE) -> None:
        if not broker.startswith(("redis://", "rediss://")):
            raise OptionError(
                f"{redacted(broker)}: a broker's address must begin with redis:// or rediss://"
            )
        self._broker, self.lease, self.jobs = broker, lease, Jobs(library.store, lease)
        url = _verified(escaped_login(broker))
        self.app = Celery("vidtext", broker=url, set_as_current=False)
        self.app.conf.update(
            # Named twice over, or the CELERY_BROKER_URL of the caller's own app would win.
            broker_read_url=url,
            broker_write_url=url,
            accept_content=["json"],
            task_serializer="json",
            task_default_queue=QUEUE,
            task_ignore_result=True,
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={
                "socket_connect_timeout": _ANSWER_TIME,
                "socket_timeout": _ANSWER_TIME,
                "socket_keepalive": True,
            },
        )
        with self._clear_errors(), self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=1, interval_start=0.5)

    def submit(
        self, path: PathName, callback: str | None = None, callback_queue: str = "celery"
    ) -> str:
        """Queue a file and return the job's id. `callback` is a Celery task to get the result."""
        job_id = self.jobs.add(canonical(path), callback, callback_queue if callback else None)
        self.announce(job_id)
        return job_id

    def announce(self, job_id: str) -> None:
        """Tell the workers of a job that is on record."""
        self.send(TASK, job_id, QUEUE)

    def wait(self, job_ids: Iterable[str], progress: Callable[[int], None] | None = None) -> None:
        """Return once these jobs are finished. `progress` gets the number left."""
        left, answered = list(dict.fromkeys(job_ids)), time.monotonic()
        # Jobs end roughly in order, so asking after the oldest is enough, however long the queue.
        while oldest := left[:_POLLED_AT_ONCE]:
            unfinished = self.jobs.unfinished(oldest)
            left[:_POLLED_AT_ONCE] = [job_id for job_id in oldest if job_id in unfinished]
            if unfinished:
                if progress:
                    progress(len(left))
                time.sleep(0.25)
                answered = self._check_broker(answered)

    def send(self, task: str, argument: object, queue: str) -> None:
        with (
            self._clear_errors(),
            self.app.connection_for_write(transport_options={"max_retries": 2}) as connection,
        ):
            self.app.send_task(task, [argument], queue=queue, connection=connection, retry=False)

    def queue_length(self) -> int:
        with self._clear_errors(), self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            return int(connection.default_channel.client.llen(QUEUE))

    def requeue_lost(self) -> None:
        for job_id in self.jobs.take_lost(queue_is_empty=not self.queue_length()):
            self.announce(job_id)

    def _check_broker(self, answered: float) -> float:
        """Return when the broker last answered. A restart is sat out; a long silence raises."""
        if time.monotonic() - answered < _ANSWER_TIME / 2:
            return answered
        try:
            self.queue_length()
        except LibraryError as error:
            if time.monotonic() - answered > _LONGEST_OUTAGE:
                raise LibraryError(f"{error}; the jobs stay queued") from None
            return answered
        return time.monotonic()

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (KombuError, RedisError, OSError, ValueError) as error:
            raise LibraryError(
                f"{redacted(self._broker)}: {scrubbed(str(error), self._broker)}"
            ) from None


def _verified(url: str) -> str:
    """Have a rediss:// server's certificate and name checked, which Celery would not do."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    settings = {"ssl_cert_reqs": "required"} | dict(parse_qsl(query))
    level = settings["ssl_cert_reqs"].lower().removeprefix("cert_")
    if level not in ("required", "optional", "none"):
        raise OptionError(f"{redacted(url)}: ssl_cert_reqs must be required or none")
    if level != "none":
        settings.setdefault("ssl_check_hostname", "true")
    return f"{address}?{urlencode(settings | {'ssl_cert_reqs': level})}"
