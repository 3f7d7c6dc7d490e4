"""python -m benchmarks.streaming CLIP: a clip over RTSP beside the file, or --soak with outages."""

import argparse
import json
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import vidtext
from benchmarks.measure import VIDTEXT
from benchmarks.servers import Camera, MediaMtx, wait_for

Events = list[dict[str, Any]]
_OUTAGES = ["kill", "kill", "stall", "kill", "kill", "stall", "kill"]


@contextmanager
def _watching(url: str) -> Iterator[tuple[psutil.Process, Events]]:
    events: Events = []
    with subprocess.Popen([*VIDTEXT, "stream", url], stdout=subprocess.PIPE, text=True) as process:

        def collect() -> None:
            for row in process.stdout or ():
                events.append(json.loads(row) | {"received": time.time()})

        thread = threading.Thread(target=collect)
        thread.start()
        try:
            wait_for(lambda: events)
            yield psutil.Process(process.pid), events
        finally:
            began = time.monotonic()
            process.send_signal(signal.SIGTERM)
            print(f"exit status {process.wait()}, {time.monotonic() - began:.2f} s after SIGTERM")
            thread.join()


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def compare(clip: Path) -> None:
    expected = vidtext.extract(clip)
    duration = expected.source.duration
    with (
        MediaMtx() as server,
        Camera(clip, server.url()) as camera,
        _watching(server.url()) as (process, events),
    ):
        cpu, began = sum(process.cpu_times()[:2]), time.monotonic()
        # The first showing was joined part of the way through; take the second.
        wait_for(lambda: time.time() > camera.loops[0] + 2 * duration + 3, 3 * duration + 10)
        share = (sum(process.cpu_times()[:2]) - cpu) / (time.monotonic() - began)
    origin = camera.loops[1]
    ended = {event["line"]["id"]: event["line"] for event in events if event["event"] == "ended"}
    appeared = [
        e
        for e in events
        if e["event"] == "appeared" and -0.4 < _seconds(e["time"]) - origin < duration - 0.4
    ]
    appeared.sort(key=lambda event: (event["line"]["start"], event["line"]["box"][1]))
    texts = [ended[event["line"]["id"]]["text"] for event in appeared]
    same = texts == [line.text for line in expected.lines]
    print(
        f"{len(texts)} lines, {'the same as' if same else 'NOT the same as'} the "
        f"file's {len(expected.lines)}"
    )
    # Counted from when the camera sent the frame, which is a little before it arrived.
    delays = [
        e["received"] - origin - line.start
        for e, line in zip(appeared, expected.lines, strict=False)
    ]
    print(
        f"appeared after {np.median(delays):.2f} s; 95% within "
        f"{np.quantile(delays, 0.95):.2f} s; {share:.2f} of a core"
    )


def soak(clip: Path, minutes: float) -> None:
    pause, reported = 60 * minutes / (len(_OUTAGES) + 1), 0
    with (
        MediaMtx() as server,
        Camera(clip, server.url()),
        _watching(server.url()) as (process, events),
    ):
        for outage in [*_OUTAGES, None]:
            time.sleep(pause)
            print(
                f"{process.memory_info().rss / 2**20:.0f} MB, {process.num_threads()} threads, "
                f"{process.num_fds()} descriptors",
                flush=True,
            )
            if outage:
                seen = len(events)
                server.stop() if outage == "kill" else server.freeze()
                time.sleep(8)
                server.start() if outage == "kill" else server.thaw()
                wait_for(lambda: any(e["event"] == "gap" and e["end"] for e in events[seen:]))  # noqa: B023
                reported += any(e["event"] == "gap" and not e["end"] for e in events[seen:])
    print(
        f"{reported} of {len(_OUTAGES)} outages reported; "
        f"{sum(e['event'] == 'ended' for e in events)} lines"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="H.264 in MP4")
    parser.add_argument("--soak", type=float, metavar="MINUTES")
    options = parser.parse_args()
    soak(options.clip, options.soak) if options.soak else compare(options.clip)
