"""Worker processes, which use several cores and keep a decoder's crash to one call.

    with Workers(extractor.extract, count=4) as workers:
        transcript = workers.run(path, options, name=path, stop=stop)

multiprocessing would run the caller's script again in each worker, and its pools give up
altogether when one process dies.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from vidtext.errors import CrashError, LimitError, VidtextError
from vidtext.pipeline import worker_main

_POLL = 0.1  # Seconds between looks at `stop` and the clock.
_AHEAD = 64  # Items for each worker that may finish while an earlier, slower one is awaited.


class Workers[Answer]:
    """Up to `count` processes that call `task`. Each starts when first needed, and is kept.

    `task` is pickled once for each process, so what it loads or caches lasts from call to call.
    `warm_up` is pickled with it, and called there before the first call's time starts to count.
    """

    def __init__(
        self,
        task: Callable[..., Answer],
        count: int = 1,
        warm_up: Callable[[], object] | None = None,
    ) -> None:
        self.count, self.deaths = count, 0
        setup = pickle.dumps((task, warm_up))
        self._all = [_Worker(setup) for _ in range(count)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Start the first process now, and raise what `warm_up` raises."""
        self._all[-1].start()  # The last one in is the first one taken.

    def close(self) -> None:
        """End the processes. Calls in progress raise."""
        for worker in self._all:
            worker.close()

    def run(
        self,
        *arguments: object,
        name: str,
        progress: Callable[..., None] | None = None,
        stop: threading.Event | None = None,
        timeout: float | None = None,
        grace: float | None = None,
    ) -> Answer:
        """Return `task(*arguments)` from the next free process. Any thread may call this.

        `progress` and `stop`, where given, reach the task as keywords. Its VidtextErrors are raised
        here; any other failure is a CrashError about `name`. The process is killed, with a
        LimitError, after `timeout` seconds, or `grace` seconds after `stop` is set.
        """
        call = _Call(name, progress, stop, timeout, grace)
        worker = self._idle.get()
        try:
            # A process may be killed through no fault of the input, so there is a second try.
            for _ in range(2):
                try:
                    return worker.call(call, arguments)
                except _Died as death:
                    self.deaths += 1
                    cause = str(death)
            raise CrashError(f"{name}: it crashed the decoder ({cause})")
        finally:
            self._idle.put(worker)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], ordered: bool = True
    ) -> Iterator[Result]:
        """Yield `function(item)`, working on `count` items at once.

        The function runs in this process, and calls `run` for the heavy part.
        """
        if self.count == 1:
            yield from map(function, items)
            return
        threads, waiting = ThreadPoolExecutor(self.count), iter(items)
        begun: list[Future[Result]] = []
        most = self.count * (_AHEAD if ordered else 2)
        try:
            while True:
                begun += (threads.submit(function, i) for i in islice(waiting, most - len(begun)))
                if not begun:
                    return
                begun.remove(done := begun[0] if ordered else next(as_completed(begun)))
                yield done.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class _Call:
    name: str
    progress: Callable[..., None] | None = None
    stop: threading.Event | None = None
    timeout: float | None = None
    grace: float | None = None


class _Died(Exception):
    pass


class _Worker:
    """One process, replaced when it dies. See worker_main for the messages."""

    def __init__(self, setup: bytes) -> None:
        self._setup, self._closed, self._lock = setup, False, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with suppress(_Died):
            return self._start()
        try:
            return self._start()
        except _Died as death:
            raise VidtextError(f"a worker process could not start ({death})") from None

    def _start(self) -> None:
        with self._lock:
            self._check_open()
            if self._process and self._process.poll() is None:
                return
            self._kill()
            self._process = _spawn()
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        listening = self._process.stdout, self._messages
        threading.Thread(target=_listen, args=listening, daemon=True).start()
        try:
            self._send("setup", self._setup)
            self._await_answer(_Call("the setup"))
        except BaseException:
            self._kill()
            raise

    def call(self, call: _Call, arguments: tuple[object, ...]) -> Any:
        self.start()
        hooks = call.progress is not None, call.stop is not None
        self._send("call", (call.name, pickle.dumps(arguments), *hooks))
        return self._await_answer(call)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._kill()

    def _await_answer(self, call: _Call) -> Any:
        began, stopped, kind = time.monotonic(), None, "progress"
        try:
            while kind == "progress":
                now = time.monotonic()
                if stopped is None and call.stop and call.stop.is_set():
                    self._send("stop", None)
                    stopped = now
                if call.timeout is not None and now - began > call.timeout:
                    raise LimitError(f"{call.name}: reading it took over {call.timeout:g} seconds")
                if stopped is not None and call.grace is not None and now - stopped > call.grace:
                    raise LimitError(f"{call.name}: reading it did not stop when asked")
                with suppress(queue.Empty):
                    kind, value = self._messages.get(timeout=_POLL)
                    if kind == "progress" and call.progress:
                        call.progress(*value)
        except BaseException:
            self._kill()  # Or its late answer would pass for that of the next call.
            raise
        if kind == "ended":
            status = self._kill()
            self._check_open()
            raise _Died(signal.strsignal(-status) if status < 0 else f"exit status {status}")
        if kind == "error":
            raise value
        return value

    def _send(self, kind: str, value: object) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError, ValueError):  # It is dead, as the listener is about to say.
            worker_main.send(self._process.stdin, kind, value)

    def _check_open(self) -> None:
        if self._closed:
            raise VidtextError("reading was stopped")

    def _kill(self) -> int:
        if not self._process:
            return 0
        self._process.kill()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        return self._process.wait()


def _spawn() -> subprocess.Popen[bytes]:
    # -P keeps the current folder, which may hold strangers' files, off the import path.
    folders = [os.environ.get("PYTHONPATH"), *sys.path, str(Path(__file__).parents[2])]
    settings = {"PYTHONPATH": os.pathsep.join(filter(None, folders)), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", worker_main.COMMAND],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | settings,
    )


def _listen(pipe: Any, messages: queue.SimpleQueue[tuple[str, Any]]) -> None:
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(pipe))
    finally:
        messages.put(("ended", None))
