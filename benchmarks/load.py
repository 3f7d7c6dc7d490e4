"""python -m benchmarks.load [--rounds N] [--clips N]: the service under 16 clients, on loopback.

Each round sends every good clip once, by turns to /v1/extract, /v1/scan and /v1/jobs, mixed with a
quarter as many damaged and a quarter as many oversized files. In the first round, the workers are
killed once. `vidtext extract` on the same clips, before and after, is the yardstick.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks.measure import VIDTEXT, measure
from benchmarks.service import Served
from models.synth.video import Caption, frames, write_video
from vidtext import Transcript

_CLIENTS, _SIZE_LIMIT, _DIFFERENT_CLIPS = 16, 5, 4
_ROUTES = ("extract", "scan", "jobs", "extract")
Upload = tuple[str, Path]


def make_uploads(folder: Path, clips: int) -> list[Upload]:
    contents = []
    for n in range(_DIFFERENT_CLIPS):
        captions = [Caption(f"This is line {k} of clip {n}", 2 * k, 2 * k + 1.6) for k in range(4)]
        contents.append(write_video(folder / "clip.mp4", frames(captions, 8)).read_bytes())
    kinds = {
        "good": (clips, contents),
        "damaged": (clips // 4, [contents[0][: len(contents[0]) // 2], b"not a video", b""]),
        "oversized": (clips // 4, [bytes((_SIZE_LIMIT + 1) * 10**6)]),
    }
    uploads = []
    for kind, (count, choices) in kinds.items():
        (folder / kind).mkdir()
        for n in range(count):
            (path := folder / kind / f"{n}.mp4").write_bytes(choices[n % len(choices)])
            uploads.append((_ROUTES[n % len(_ROUTES)], path))
    random.Random(0).shuffle(uploads)
    return uploads


def send(served: Served, expected: Path, upload: Upload) -> str:
    """Return what became of an upload. A good one is right if it has the command's lines."""
    route, path = upload
    kind = path.parent.name
    response = served.post(route, path, **({"terms": "casino"} if route == "scan" else {}))
    if response.status_code == 202:
        served.ended(job := response.headers["location"])
        response = served.client.get(f"{job}/result")
    if kind != "good" or response.status_code != 200:
        return f"{kind} {response.status_code}"
    answer = Transcript.from_dict(response.json().get("transcript") or response.json())
    is_right = answer.text == Transcript.load(expected / f"{path.name}.json").text
    return f"good 200{'' if is_right else ', with other lines'}"


def usage(served: Served) -> tuple[float, float, float]:
    """CPU seconds so far, and the megabytes of the server and of its workers."""
    server, workers = psutil.Process(served.process.pid), served.workers()
    cpu = sum(sum(process.cpu_times()[:4]) for process in [server, *workers])
    return cpu, server.memory_info().rss / 1e6, sum(w.memory_info().rss for w in workers) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6, choices=range(2, 51), metavar="2-50")
    parser.add_argument("--clips", type=int, default=96, choices=range(16, 401), metavar="16-400")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, outcomes, costs = Path(scratch), Counter[str](), []
        uploads = make_uploads(folder, given.clips)
        batch = [*VIDTEXT, "extract", folder / "good", "--out-dir", folder / "out", "--quiet"]
        before = measure(*batch)
        limits = "--max-request-size", _SIZE_LIMIT, "--max-job-size", _SIZE_LIMIT
        with Served(folder, *limits) as served, ThreadPoolExecutor(_CLIENTS) as clients:
            for number in range(1, given.rounds + 1):
                began, cpu_before = time.monotonic(), usage(served)[0]
                answers = clients.map(partial(send, served, folder / "out"), uploads)
                for count, outcome in enumerate(answers):
                    outcomes[outcome] += 1
                    if number == 1 and count == 2:
                        for worker in served.workers():
                            worker.kill()
                wall, (cpu, server, workers) = time.monotonic() - began, usage(served)
                costs.append((wall, cpu - cpu_before))
                print(
                    f"round {number}: {given.clips / wall:.2f} good clips a second, at "
                    f"{costs[-1][1] / given.clips:.3f} CPU s each; server {server:.0f} MB, "
                    f"workers {workers:.0f} MB",
                    flush=True,
                )
            metrics = served.client.get("/metrics").text.splitlines()
            print(*(row for row in metrics if row.startswith(("vidtext_jobs", "vidtext_wo"))))
            print(f"{dict(sorted(outcomes.items()))}; {len(os.listdir(served.uploads))} files left")
        after = measure(*batch)
    wall, cpu = (sum(column) / given.rounds for column in zip(*costs, strict=True))
    batch_wall, batch_cpu = (before.wall + after.wall) / 2, (before.cpu + after.cpu) / 2
    print(
        f"the command: {given.clips / batch_wall:.2f} clips a second, at "
        f"{batch_cpu / given.clips:.3f} CPU s each. The service has "
        f"{batch_wall / wall:.0%} of that by the clock, and {batch_cpu / cpu:.0%} by CPU time"
    )


if __name__ == "__main__":
    main()
