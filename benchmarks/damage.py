"""python -m benchmarks.damage: damages generated files, and looks for unreported losses."""

import argparse
import faulthandler
import io
import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import pillow_heif
from PIL import Image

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
    ("b.avi", "libx264", {}),
    ("a.wmv", "wmv2", {}),
    # As recorders write them: no duration or index is declared.
    ("live.mkv", "libx264", {"live": "1"}),
    ("live.webm", "libvpx-vp9", {"live": "1"}),
    ("live.mp4", "libx264", {"movflags": "frag_keyframe+empty_moov"}),
    ("live.flv", "libx264", {"flvflags": "no_duration_filesize"}),
]
# Long enough to be read in chunks, each of which begins with a seek.
_LONG_KINDS, _LONG_RATE = [("long.mp4", {"movflags": "faststart"}), ("long.mkv", {})], 3
_STILLS = ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF"]
_ANIMATIONS = ["GIF", "PNG", "WEBP", "AVIF", "TIFF"]
_TEXT = "Damage test"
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


def _originals(folder: Path) -> dict[str, tuple[bytes, int]]:
    """Each file's bytes and its number of frames."""
    pairs = list(frames([Caption(_TEXT, 0.4, 2, size=0.1)], _FRAMES / 25, (320, 180)))
    originals = {
        name: (write_video(folder / name, pairs, codec=codec, **muxer).read_bytes(), _FRAMES)
        for name, codec, muxer in _KINDS
    }
    slow = list(frames([Caption(_TEXT, 0.4, 98, size=0.1)], 100, (320, 180), rate=_LONG_RATE))
    for name, muxer in _LONG_KINDS:
        data = write_video(folder / name, slow, _LONG_RATE, "libx264", 23, **muxer).read_bytes()
        originals[name] = data, len(slow)
    pillow_heif.register_heif_opener()
    first, *others = (Image.fromarray(pixels) for _, pixels in pairs[10:50:10])
    for kind, more in [*((k, []) for k in _STILLS), *((k, others) for k in _ANIMATIONS)]:
        file = io.BytesIO()
        first.save(file, kind, **({"save_all": True, "append_images": more} if more else {}))
        originals[f"{kind} of {1 + len(more)}"] = file.getvalue(), 1 + len(more)
    return originals


def check_damaged_copies(count: int, folder: Path, seed: int = 0) -> dict[str, Any]:
    originals = _originals(folder)
    extractor, outcomes, faults = vidtext.Extractor(threads=1), Counter[str](), []
    garbled = Counter[str]()
    for index in range(count):
        rng = random.Random(f"{seed} {index}")
        name = rng.choice(list(originals))
        whole, expected = originals[name]
        way, data = _damaged(whole, rng)
        try:
            result = extractor.extract(
                data, vidtext.Options(limits=vidtext.Limits(deadline=_HANG_SECONDS))
            )
        except vidtext.InputError:
            outcomes["refused"] += 1
            continue
        outcomes["complete" if result.complete else "incomplete"] += 1
        copy = f"copy {index}, {name} {way}"
        if result.complete and result.stats.frames < expected:
            faults.append(f"{copy}: complete with {result.stats.frames} of {expected} frames")
        elif result.complete and _TEXT not in result.text:
            # Without a checksum, changed bytes can make another valid picture. Missing ones cannot.
            if way == "truncated":
                faults.append(f"{copy}: complete without its text")
            garbled[name] += 1
        faults += [f"{copy}: {p.reason}" for p in result.problems if "deadline" in p.reason]
    return {**outcomes, "complete, but garbled": garbled, "faults": faults}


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
