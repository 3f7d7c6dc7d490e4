"""python -m benchmarks.protocols CLIP: does each live protocol give the file's lines?"""

import argparse
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import vidtext
from benchmarks.servers import Camera, MediaMtx, find_program

_SCHEMES = {"RTSP": "rtsp", "RTMP": "rtmp", "HLS": "http", "SRT": "srt", "UDP": "udp"}
_JOINING = 12.0  # Seconds allowed for the first segments and key frame.


@contextmanager
def _looping(clip: Path, scheme: str) -> Iterator[str]:
    if scheme != "udp":
        with MediaMtx() as server, Camera(clip, server.url()):
            yield server.url() if scheme == "rtsp" else server.url_for(scheme)
        return
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"udp://127.0.0.1:{probe.getsockname()[1]}"
    source = [*"-nostdin -v error -re -stream_loop -1 -i".split(), str(clip)]
    target = [*"-an -c copy -f mpegts".split(), f"{url}?pkt_size=1316&localaddr=127.0.0.1"]
    with subprocess.Popen([find_program("ffmpeg"), *source, *target]) as sender:
        try:
            yield url
        finally:
            sender.kill()


def _compare(expected: vidtext.Transcript, url: str) -> str:
    """The clip is joined anywhere, so try each line that was seen as the start of a showing."""
    stop, wanted = threading.Event(), expected.lines
    threading.Timer(2 * expected.source.duration + _JOINING, stop.set).start()
    with closing(vidtext.Extractor().watch(url, stop=stop)) as watching:
        events = list(watching)
    seen = [event.line for event in events if event.kind == "ended" and event.line]

    def errors(shift: float) -> list[float]:
        """For each of the file's lines that came: by how much its times are out."""
        nearest = (
            min(
                (
                    max(abs(live.start - shift - line.start), abs(live.end - shift - line.end))
                    for live in seen
                    if live.text == line.text
                ),
                default=1.0,
            )
            for line in wanted
        )
        return [error for error in nearest if error < 0.5]

    best = max((errors(line.start - wanted[0].start) for line in seen), key=len, default=[])
    others = {line.text for line in seen} - {line.text for line in wanted} - {""}
    return (
        f"{len(best)} of {len(wanted)} lines, times within {max(best, default=0):.3f} s; "
        f"{len(others)} other texts; gaps: {[event.gap.reason for event in events if event.gap]}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="H.264 in MP4")
    parser.add_argument("--only", choices=_SCHEMES)
    options = parser.parse_args()
    transcript = vidtext.extract(options.clip)
    for protocol in [options.only] if options.only else _SCHEMES:
        with _looping(options.clip, _SCHEMES[protocol]) as address:
            print(f"{protocol}: {_compare(transcript, address)}", flush=True)
