"""Starts `vidtext worker` processes and collects callbacks, for the tests and benchmarks."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.servers import wait_for
from vidtext import Fleet


class Workers:
    def __init__(self, broker: str, db: str, root: Path, log: Path) -> None:
        self._command = [
            sys.executable,
            "-m",
            "vidtext",
            "worker",
            "--broker",
            broker,
            "--db",
            db,
            "--root",
            str(root),
            "--threads",
            "1",
        ]
        self.log, self.processes = log, list[subprocess.Popen[bytes]]()

    def start(self, *options: str) -> subprocess.Popen[bytes]:
        with self.log.open("a") as log:
            self.processes.append(
                subprocess.Popen([*self._command, *options], stdout=log, stderr=log)
            )
        process = self.processes[-1]
        wait_for(
            lambda: process.poll() or self.log.read_text().count("ready;") == len(self.processes)
        )
        assert process.poll() is None, self.log.read_text()
        return process


@contextmanager
def workers(broker: str, db: str, root: Path, log: Path) -> Iterator[Workers]:
    started = Workers(broker, db, root, log)
    try:
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


def callbacks(fleet: Fleet, queue: str = "celery") -> list[tuple[str, dict[str, Any]]]:
    """Drain a Celery queue, and return each task's name and argument."""
    with (
        fleet.app.connection_for_read() as connection,
        connection.SimpleQueue(queue, no_ack=True) as waiting,
    ):
        messages = [waiting.get_nowait() for _ in range(waiting.qsize())]
    return [(message.headers["task"], message.payload[0][0]) for message in messages]
