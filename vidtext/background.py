"""Threads that end before the interpreter does.

Python waits for an ordinary thread without telling it to stop, and leaves a daemon thread running
while it and the C libraries are torn down. One that is inside FFmpeg, libsrt or a database driver
at that moment crashes the process.
"""

import atexit
import threading
import time
from collections.abc import Callable

_LONGEST_WAIT = 30.0  # Seconds. A stream's timeout, which frees its thread, may be far longer.


class Background(threading.Thread):
    """Runs `work`. At exit, `stop` is called to make that return."""

    def __init__(self, name: str, work: Callable[[], object], stop: Callable[[], object]) -> None:
        super().__init__(target=work, name=f"vidtext-{name}", daemon=True)
        self.stop = stop


@atexit.register
def end_threads(wait: float = _LONGEST_WAIT) -> bool:
    """Stop them all, and return whether they ended within `wait` seconds."""
    threads = [t for t in threading.enumerate() if isinstance(t, Background) and t.is_alive()]
    for thread in threads:
        thread.stop()
    due = time.monotonic() + wait
    for thread in threads:
        thread.join(due - time.monotonic())
    return not any(thread.is_alive() for thread in threads)
