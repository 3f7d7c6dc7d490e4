"""python -m benchmarks.damage: damages generated clips, and looks for losses that go unreported."""

import argparse
import faulthandler
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import vidtext
from models.synth.video import Caption, frames, write_video

_KINDS: list[tuple[str, str, dict[str, Any]]] = [
    ("a.mp4", "libx264", {"movflags": "faststart"}),
    ("b.mp4", "libx264", {}),
    ("a.mkv", "libx264", {}),
    ("a.webm", "libvpx-vp9", {}),
    ("a.ts", "libx264", {}),
    ("a.flv", "libx264", {}),
    ("a.avi", "mpeg4", {}),
]
_FRAMES, _HANG_SECONDS = 60, 60


def _damaged(data: bytes, rng: random.Random) -> tuple[str, bytes]:
    at, length = rng.randrange(len(data)), rng.choice([8, 200, 3000])
    flipped = bytearray(data)
    for _ in range(rng.choice([1, 5, 40])):
        flipped[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    ways = {
        "truncated": data[:at],
        "zeroed": data[:at] + bytes(length) + data[at + length :],
        "overwritten": data[:at] + rng.randbytes(length) + data[at + length :],
        "shortened": data[:at] + data[at + length :],
        "flipped": bytes(flipped),
    }
    return rng.choice(list(ways.items()))


def check_damaged_copies(count: int, folder: Path, seed: int = 0) -> dict[str, Any]:
    pictures = list(frames([Caption("Damage test", 0.4, 2, size=0.1)], _FRAMES / 25, (320, 180)))
    originals = {
        name: write_video(folder / name, pictures, codec=codec, **muxer).read_bytes()
        for name, codec, muxer in _KINDS
    }
    extractor, outcomes, faults = vidtext.Extractor(threads=1), Counter[str](), []
    for index in range(count):
        rng = random.Random(f"{seed} {index}")
        name = rng.choice(list(originals))
        way, data = _damaged(originals[name], rng)
        try:
            result = extractor.extract(
                data, vidtext.Options(limits=vidtext.Limits(deadline=_HANG_SECONDS))
            )
        except vidtext.InputError:
            outcomes["refused"] += 1
            continue
        outcomes["complete" if result.complete else "incomplete"] += 1
        if result.complete and result.stats.frames < _FRAMES:
            faults.append(
                f"copy {index}, {name} {way}: complete with {result.stats.frames} "
                f"of {_FRAMES} frames"
            )
        faults += [f"copy {index}: {p.reason}" for p in result.problems if "deadline" in p.reason]
    return {**outcomes, "faults": faults}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    faulthandler.dump_traceback_later(_HANG_SECONDS + 2 * options.copies, exit=True)
    with tempfile.TemporaryDirectory() as folder:
        print(
            json.dumps(check_damaged_copies(options.copies, Path(folder), options.seed), indent=1)
        )


if __name__ == "__main__":
    main()
