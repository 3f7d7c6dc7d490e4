"""python -m benchmarks.cores CLIP...: each repeated into a long file, on one core and on more."""

import argparse
import math
import tempfile
from pathlib import Path

import av

from benchmarks.measure import VIDTEXT, measure
from vidtext import Transcript


def repeat(clip: Path, out: Path, seconds: float) -> None:
    """Copy the packets, so that the long file costs as much to decode as the clip."""
    with av.open(clip) as source, av.open(out, "w") as target:
        stream = source.streams.video[0]
        copy, length = target.add_stream_from_template(stream), stream.duration or 0
        packets = [
            (bytes(packet), packet.pts, packet.dts, packet.is_keyframe)
            for packet in source.demux(stream)
            if packet.pts is not None and packet.dts is not None
        ]
        for turn in range(math.ceil(seconds / (length * (stream.time_base or 1)))):
            for data, pts, dts, is_keyframe in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base = copy, stream.time_base
                packet.pts, packet.dts = pts + turn * length, dts + turn * length
                packet.is_keyframe = is_keyframe
                target.mux(packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+", help="MP4 files")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    for clip in options.clips:
        with tempfile.TemporaryDirectory() as scratch:
            video = Path(scratch, "long.mp4")
            repeat(clip, video, 60 * options.minutes)
            outs = {n: Path(scratch, f"{n}.json") for n in (1, options.threads)}
            one, more = (
                measure(*VIDTEXT, "extract", video, "--out", out, "--threads", n, "-q")
                for n, out in outs.items()
            )
            first, second = map(Transcript.load, outs.values())
        print(
            f"{clip.name}: {one.wall:.1f} s on one core and {more.wall:.1f} s on {options.threads},"
            f" {one.wall / more.wall:.2f} times as fast; CPU {one.cpu:.1f} and {more.cpu:.1f} s;"
            f" largest process {max(one.peak_megabytes, more.peak_megabytes):.0f} MB;"
            f" {len(first.lines)} lines, {'the same' if first == second else 'DIFFERENT'}",
            flush=True,
        )


if __name__ == "__main__":
    main()
