"""Hands files to workers, through Celery and Redis."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from vidtext.errors import LibraryError, OptionError
from vidtext.library.jobs import Jobs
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
DEFAULT_LEASE = 20.0
_POLLED_AT_ONCE = 500


class Fleet:
    """broker: a redis:// URL. lease: the seconds of silence after which a worker counts as dead."""

    def __init__(self, broker: str, library: Library, lease: float = DEFAULT_LEASE) -> None:
        if not broker.startswith(("redis://", "rediss://")):
            raise OptionError(
                f"{redacted(broker)}: a broker's address must begin with redis:// or rediss://"
            )
        self._broker, self.lease, self.jobs = broker, lease, Jobs(library.store, lease)
        self.app = Celery("vidtext", broker=escaped_login(broker), set_as_current=False)
        self.app.conf.update(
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
            broker_transport_options={"socket_connect_timeout": 10, "socket_keepalive": True},
        )
        with self._clear_errors(), self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=1, interval_start=0.5)

    def submit(
        self, path: PathName, callback: str | None = None, callback_queue: str = "celery"
    ) -> str:
        """Queue a file and return the job's id. `callback` is a Celery task to get the result."""
        job_id = self.jobs.add(canonical(path), callback, callback_queue if callback else None)
        self.send(TASK, job_id, QUEUE)
        return job_id

    def wait(self, job_ids: Iterable[str], progress: Callable[[int], None] | None = None) -> None:
        """Return once these jobs are finished. `progress` gets the number left."""
        left = list(dict.fromkeys(job_ids))
        # Jobs end roughly in order, so asking after the oldest is enough, however long the queue.
        while oldest := left[:_POLLED_AT_ONCE]:
            unfinished = self.jobs.unfinished(oldest)
            left[:_POLLED_AT_ONCE] = [job_id for job_id in oldest if job_id in unfinished]
            if unfinished:
                if progress:
                    progress(len(left))
                time.sleep(0.25)

    def send(self, task: str, argument: object, queue: str) -> None:
        with (
            self._clear_errors(),
            self.app.connection_for_write(transport_options={"max_retries": 2}) as connection,
        ):
            self.app.send_task(task, [argument], queue=queue, connection=connection, retry=False)

    def requeue_lost(self) -> None:
        with self._clear_errors(), self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            waiting = connection.default_channel.client.llen(QUEUE)
        for job_id in self.jobs.take_lost(queue_is_empty=not waiting):
            self.send(TASK, job_id, QUEUE)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (KombuError, RedisError, OSError, ValueError) as error:
            raise LibraryError(
                f"{redacted(self._broker)}: {scrubbed(str(error), self._broker)}"
            ) from None
