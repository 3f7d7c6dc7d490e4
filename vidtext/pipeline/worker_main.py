"""What runs inside a worker process.

Messages are pickled (kind, value) pairs. It gets "setup" once, then "call" and perhaps "stop". It
answers the setup and each call with "result" or "error", after any number of "progress".
"""

import os
import pickle
import queue
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any

from vidtext.errors import CrashError, VidtextError

# Ctrl-C and SIGTERM often reach every process of a command. The parent decides what they mean.
COMMAND = (
    "from signal import *; signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN); "
    f"from {__name__} import main; main()"
)
_PROGRESS_INTERVAL = 0.1


def send(pipe: IO[bytes], kind: str, value: object) -> None:
    pipe.write(pickle.dumps((kind, value)))
    pipe.flush()


def main() -> None:
    # The pipes move off the standard streams: a library's stray print would corrupt one, and on
    # Windows loading numpy hangs while another thread waits on standard input.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # About damage, which results name anyway.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    stop, sending = threading.Event(), threading.Lock()
    threading.Thread(target=_listen, args=(inbox, requests, stop), daemon=True).start()
    task: Any = None
    reported = 0.0

    def reply(kind: str, value: object) -> None:
        with sending, suppress(BrokenPipeError):
            send(outbox, kind, value)

    def progress(*values: object) -> None:
        nonlocal reported
        if time.monotonic() - reported > _PROGRESS_INTERVAL:
            reported = time.monotonic()
            reply("progress", values)

    def set_up(pickled: bytes) -> None:
        nonlocal task
        task, warm_up = pickle.loads(pickled)
        if warm_up:
            warm_up()

    def call(arguments: bytes, wants_progress: bool, stoppable: bool) -> object:
        hooks: dict[str, object] = {"progress": progress} if wants_progress else {}
        return task(*pickle.loads(arguments), **hooks, **({"stop": stop} if stoppable else {}))

    reply(*_outcome(partial(set_up, requests.get()), VidtextError, "a worker could not start"))
    while True:
        name, *request = requests.get()
        reply(*_outcome(partial(call, *request), CrashError, f"{name}: it could not be read"))


def _outcome(
    work: Callable[[], object], failure: type[VidtextError], message: str
) -> tuple[str, object]:
    try:
        return "result", work()
    except VidtextError as error:
        return "error", error
    except Exception as error:
        unexpected = failure(f"{message}: {error!r}")
        unexpected.add_note(traceback.format_exc())
        return "error", unexpected


def _listen(inbox: IO[bytes], requests: queue.SimpleQueue[Any], stop: threading.Event) -> None:
    try:
        while True:
            kind, value = pickle.load(inbox)
            if kind == "stop":
                stop.set()
            else:
                stop.clear()
                requests.put(value)
    finally:
        os._exit(0)  # The parent is gone: do not finish a long file for nobody.
