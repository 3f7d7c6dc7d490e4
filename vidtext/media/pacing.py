"""When a source's frames are decoded, relative to their reading."""

import queue
import threading
from collections.abc import Callable
from contextlib import closing

from vidtext.background import Background
from vidtext.errors import VidtextError
from vidtext.media.frame import Frame
from vidtext.media.source import Items
from vidtext.results import Problem

Pacing = Callable[[Items], Items]

_BURST_BYTES, _BURST_FRAMES = 20_000_000, 16
_BYTES_AHEAD, _LEAST_CHARGE = 90_000_000, 200_000


def on_demand(items: Items) -> Items:
    return items


def in_bursts(items: Items) -> Items:
    """Decode a few frames, then read them: frame by frame, each evicts the other's caches."""
    burst: list[Frame | Problem] = []
    size = 0
    with closing(items):
        for item in items:
            burst.append(item)
            if isinstance(item, Frame):
                item.thumbnail  # noqa: B018 - made while the pixels are in the cache, and kept.
                size += item.bytes
            if len(burst) >= _BURST_FRAMES or size >= _BURST_BYTES:
                yield from burst
                burst, size = [], 0
    yield from burst


def in_a_thread(items: Items) -> Items:
    """Decode in a thread of its own, a bounded way ahead of the reader."""
    ready: queue.SimpleQueue[tuple[Frame | Problem | BaseException | None, int]]
    ready, room, abandoned = queue.SimpleQueue(), threading.Condition(), threading.Event()
    held = 0

    def decode() -> None:
        nonlocal held
        try:
            with closing(items):
                for item in items:
                    charge = _LEAST_CHARGE
                    if isinstance(item, Frame):
                        charge += item.bytes
                        if ready.qsize() > 1:  # A reader that is waiting has time for this.
                            item.thumbnail  # noqa: B018 - computed here, and kept.
                    with room:
                        held += charge
                        ready.put((item, charge))
                        while held >= _BYTES_AHEAD and not abandoned.is_set():
                            room.wait()
                    if abandoned.is_set():
                        raise VidtextError("reading was stopped")  # Not the end of the file.
            ready.put((None, 0))
        except BaseException as error:
            ready.put((error, 0))

    def abandon() -> None:
        with room:
            abandoned.set()
            room.notify()

    thread = Background("decode", decode, abandon)
    thread.start()
    try:
        while True:
            item, charge = ready.get()
            if item is None:
                return
            if isinstance(item, BaseException):
                raise item
            with room:
                held -= charge
                room.notify()
            yield item
    finally:
        abandon()
        thread.join()
