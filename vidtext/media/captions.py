"""The closed captions (CEA-608) that television carries inside the video stream itself."""

import re
from collections.abc import Iterator
from typing import Any

import av
from av.subtitles.subtitle import SubtitleSet

CARRIERS = ("h264", "hevc", "mpeg2video")
# ATSC A/53 user data: a mark, flags with a count, a spare byte, and that many triples.
_CAPTION_DATA = re.compile(rb"GA94\x03(.).(.{0,140})", re.S)
_PRESENT, _COUNT = 0x40, 0x1F
_HEADER_BYTES = 4096  # It comes before the picture's own data.


def caption_data(packet: av.Packet[Any]) -> bytes:
    found = _CAPTION_DATA.search(memoryview(packet)[:_HEADER_BYTES])
    if not found or not found[1][0] & _PRESENT:
        return b""
    # H.264 and HEVC escape runs of zeros with a 3.
    return found[2].replace(b"\0\0\3", b"\0\0")[: 3 * (found[1][0] & _COUNT)]


def screens(data: list[tuple[float, bytes]]) -> Iterator[SubtitleSet]:
    """Decode each picture's (seconds, caption data). The second field holds a second language."""
    for field in ("first", "second"):
        decoder = av.CodecContext.create("cc_dec", "r")
        decoder.options = {"pkt_timebase": "1/1000", "data_field": field}
        for seconds, triples in [*sorted(data, key=lambda pair: pair[0]), (0, b"")]:
            packet = av.Packet(triples) if triples else av.Packet()  # An empty one ends it.
            packet.pts = round(1000 * seconds)
            if screen := decoder.decode2(packet):
                yield screen
