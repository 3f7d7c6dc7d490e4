"""Notices a recorder that is still at work on a file."""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import IO

_LONGEST_SILENCE = 2.0  # Seconds. Into a pipe, FFmpeg writes Matroska once a second.


def await_writer(file: IO[bytes], size: int) -> None:
    """If the file is open for writing and has just changed, give it time to outgrow `size`.

    Between two writes, a stream that declares no end looks finished. Being open proves nothing by
    itself: programs often keep a temporary file open while they have it read.
    """
    with suppress(OSError, AttributeError):  # It is no file on a disk, or not ours to ask about.
        if file.writable() or not _is_open_for_writing(descriptor := file.fileno()):
            return
        due = min(os.fstat(descriptor).st_mtime, time.time()) + _LONGEST_SILENCE
        while time.time() < due and os.fstat(descriptor).st_size == size:
            time.sleep(0.05)


def _is_open_for_writing(descriptor: int) -> bool:
    """Linux grants a read lease only on a file that nobody can write to."""
    if sys.platform != "linux":
        return False
    import fcntl

    fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)  # A lease's own signal would be fatal.
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError, PermissionError:  # Another user's file may have a writer too.
        return True
    fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    return False
