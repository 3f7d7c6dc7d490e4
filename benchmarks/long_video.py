"""python -m benchmarks.long_video: an hour of 720p beside its first six minutes, and 4K."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import VIDTEXT, measure
from models.synth.video import Caption, frames, write_video
from vidtext import Transcript

_LOOP_SECONDS = 12
_CAPTIONS = [
    Caption("HARBOUR TV", place=(0.9, 0.07), size=0.04),
    *(
        Caption(text, 3 * n + 0.2, 3 * n + 2.8, size=0.05)
        for n, text in enumerate(
            [
                "The tide turns at six.",
                "Bring the long rope.",
                "Nobody saw the boat leave.",
                "We can still make it.",
            ]
        )
    ),
]


def _draw(path: Path, seconds: int, size: tuple[int, int]) -> None:
    write_video(path, frames(_CAPTIONS, seconds, size, cuts=[5]))


def _drawn(path: Path, seconds: int, size: tuple[int, int]) -> Path:
    """Draw in another process: a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_draw, path, seconds, size).result()
    return path


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        video, result = Path(scratch, "video.ts"), Path(scratch, "result.json")

        def read(label: str, *options: str) -> float:
            cost = measure(*VIDTEXT, "extract", video, "--out", result, "-q", *options)
            print(
                f"{label}: {cost.cpu:.1f} s of CPU, {cost.peak_megabytes:.0f} MB, "
                f"{len(Transcript.load(result).lines)} lines",
                flush=True,
            )
            return cost.cpu

        _drawn(video, 3, (3840, 2160))
        read("4K, 3 s")
        loop = Path(scratch, "loop.h264")
        video = _drawn(loop, _LOOP_SECONDS, (1280, 720))
        part = video.read_bytes()
        with video.open("wb") as file:
            file.writelines([part] * (3600 // _LOOP_SECONDS))
        start = read("720p, 6 min", "--end", "6:00")
        print(f"the hour takes {read('720p, 60 min') / start:.1f} times as much")


if __name__ == "__main__":
    main()
