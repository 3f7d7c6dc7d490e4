"""python -m benchmarks.fleet: two workers beside one, then 200 clips under kills and a restart."""

import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.servers import Postgres, Redis, wait_for
from benchmarks.workers import callbacks, workers
from models.synth.video import Caption, frames, write_video
from vidtext import Extractor, Fleet, Library

_CLIPS, _KILLS = 200, 5


def throughput(clips: list[Path], count: int, redis: Redis, db: str) -> float:
    folder = clips[0].parent
    with Library(db) as library, workers(redis.url, db, folder, folder / f"{count}.log") as crew:
        fleet = Fleet(redis.url, library)
        for _ in range(count):
            crew.start()
        time.sleep(2)
        began = time.monotonic()
        fleet.wait([fleet.submit(clip) for clip in clips])
        return len(clips) / (time.monotonic() - began)


def under_failures(clips: list[Path], redis: Redis, db: str) -> None:
    folder = clips[0].parent
    with Library(db) as library, workers(redis.url, db, folder, folder / "failures.log") as crew:
        fleet = Fleet(redis.url, library)
        job_ids = [fleet.submit(clip, callback="benchmark.done") for clip in clips]
        running = [crew.start(), crew.start()]
        for step in range(1, _KILLS + 2):
            wait_for(lambda: len(library.entries()) >= step * len(clips) // (_KILLS + 3), 300)  # noqa: B023
            if step == 3:
                redis.stop()
                redis.start()
            else:
                running.pop(0).kill()
                running.append(crew.start())
        fleet.wait(job_ids)
        called = Counter(result["path"] for _, result in callbacks(fleet))
        extractor = Extractor()
        equal = sum(library.transcript(clip) == extractor.extract(clip) for clip in clips)
        print(f"{len(library.entries())} results stored, {equal} equal to extract's")
        print(f"{len(called)} files called back, {called.total() - len(called)} of them twice")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Redis() as redis, Postgres() as postgres:
        clips = [
            write_video(
                Path(scratch).resolve() / f"{n}.mp4",
                frames([Caption(f"This is clip {n}", 0.2, 1.8)], 2),
            )
            for n in range(_CLIPS)
        ]
        one, two = (throughput(clips, count, redis, postgres.new_database()) for count in (1, 2))
        print(
            f"one worker: {one:.1f} clips a second; two: {two:.1f}, {two / one:.2f} times as many",
            flush=True,
        )
        under_failures(clips, redis, postgres.new_database())


if __name__ == "__main__":
    main()
