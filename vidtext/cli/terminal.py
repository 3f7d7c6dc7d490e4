"""Messages, progress bars, signals and exit statuses."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import Any

from vidtext.formats.escaping import printable, to_json
from vidtext.formats.notices import counted


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    INCOMPLETE = 3
    FLAGGED = 4


def worst(statuses: Iterable[Status]) -> Status:
    order = [Status.DONE, Status.INCOMPLETE, Status.FAILED, Status.FLAGGED]
    return max(statuses, key=order.index, default=Status.DONE)


def say(message: str) -> None:
    sys.stderr.write(printable(message) + "\n")


def print_json(value: Any) -> None:
    print(to_json(value), flush=True)


def say_skipped(paths: Sequence[Path], judged_by: str) -> None:
    if paths:
        say(
            f"{counted(len(paths), 'file')} skipped, being no video or image by {judged_by}; "
            f"the first is {paths[0]}"
        )


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event, so that work ends tidily; a second aborts."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class Bars:
    """Progress bars on stderr, where that is a terminal."""

    def __init__(self, quiet: bool) -> None:
        self._display: Any = None
        if sys.stderr.isatty() and not quiet:
            from rich import console, progress

            self._display = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(
                    stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True
                ),
                transient=True,
                refresh_per_second=4,
                redirect_stdout=sys.stdout.isatty(),
            )

    def __enter__(self) -> Bars:
        if self._display:
            self._display.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._display:
            self._display.stop()

    @contextmanager
    def bar(self, name: str) -> Iterator[Callable[[float, float | None], None] | None]:
        if not self._display:
            yield None
            return
        task = self._display.add_task(printable(name)[-40:], total=None)
        try:
            yield partial(self._advance, task)
        finally:
            self._display.remove_task(task)

    def _advance(self, task: int, done: float, total: float | None) -> None:
        self._display.update(task, completed=done, total=total)
