"""When a source's frames are decoded, relative to their reading."""

import queue
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from vidtext.results import Problem
from vidtext.sources.frame import Frame
from vidtext.sources.source import Items

Pacing = Callable[[Items], Items]

_BURST_BYTES, _BURST_FRAMES = 20_000_000, 16
_DECODED_AHEAD_BYTES, _DECODED_AHEAD_FRAMES = 100_000_000, 48


def on_demand(items: Items) -> Items:
    return items


def _prepared(items: Items) -> Items:
    """Work out what every frame is asked for, while its pixels are still in the cache."""
    previous = None
    with closing(items):
        for item in items:
            if isinstance(item, Frame):
                if not (previous and item.repeats(previous)):
                    item.thumbnail  # noqa: B018 - computed here, and cached.
                previous = item
            yield item


def in_bursts(items: Items) -> Items:
    """Decode a few frames, then read them: frame by frame, each evicts the other's caches."""
    burst: list[Frame | Problem] = []
    with closing(_prepared(items)) as prepared:
        for item in prepared:
            burst.append(item)
            size = item.bytes if isinstance(item, Frame) else 0
            if len(burst) >= _BURST_FRAMES or len(burst) * size >= _BURST_BYTES:
                yield from burst
                burst = []
    yield from burst


def in_a_thread(items: Items) -> Items:
    """Decode and scale in a thread of their own, a bounded way ahead of the reader."""
    ready: queue.Queue[Frame | Problem | BaseException | None] = queue.Queue(2)
    abandoned = threading.Event()

    def decode() -> None:
        try:
            with closing(_prepared(items)) as prepared:
                for item in prepared:
                    if isinstance(item, Frame):
                        ready.maxsize = min(
                            max(_DECODED_AHEAD_BYTES // item.bytes, 2), _DECODED_AHEAD_FRAMES
                        )
                    ready.put(item)
                    if abandoned.is_set():
                        break
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=decode, name="vidtext-decode", daemon=True)
    thread.start()
    try:
        while (item := ready.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        abandoned.set()
        while thread.is_alive():
            with suppress(queue.Empty):
                ready.get_nowait()
            thread.join(0.001)
