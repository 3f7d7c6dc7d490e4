"""Tells from a container's own framing whether it was written to the end.

Demuxers stop without a word where a file does, and a recording declares no duration until it is
finished.
"""

import os
import re
import struct
from dataclasses import dataclass
from typing import IO

import numpy as np

from vidtext.media.boxes import top_level_boxes

_SEGMENT, _CLUSTER, _VOID = 0x18538067, 0x1F43B675, 0xEC
_BLOCKS = (0xA0, 0xA3)
_TRANSPORT_LAYOUTS = ((188, 0), (192, 4), (204, 0))  # Packet size, and where its sync byte is.
_TAIL_BYTES = 2**16 + 2**10  # Holds the largest Ogg page or program stream packet.


@dataclass(frozen=True)
class Ending:
    cut: bool  # The file stops inside a unit, or its writer has not closed it.
    media_end: int | None = None  # The offset at which the last packet should end.


def matroska_ending(file: IO[bytes]) -> Ending:
    size, at = file.seek(0, os.SEEK_END), 0
    segment_start = segment_end = media_end = 0
    while at < min(segment_end or size, size):
        file.seek(at)
        head = file.read(12).ljust(12, b"\x80")
        id_bytes = 9 - head[0].bit_length()
        length_bytes = 9 - head[id_bytes].bit_length()
        if id_bytes > 4 or length_bytes > 8:
            return Ending(segment_end > size, segment_end or size)  # Damage: the rest is unknown.
        element, unknown = int.from_bytes(head[:id_bytes]), 2 ** (7 * length_bytes) - 1
        length = int.from_bytes(head[id_bytes : id_bytes + length_bytes]) & unknown
        if element == _VOID and at == segment_start and not segment_end:
            return Ending(True)  # Room is kept for an index that closing would have written.
        at += id_bytes + length_bytes
        if element == _SEGMENT:
            segment_start, segment_end = at, 0 if length == unknown else at + length
        elif length != unknown:
            at += length
            media_end = at if element == _CLUSTER or element in _BLOCKS else media_end
    return Ending(max(at, segment_end) > size, media_end)


def mp4_ending(file: IO[bytes], by_ffmpeg: bool) -> Ending:
    size, boxes = file.seek(0, os.SEEK_END), list(top_level_boxes(file))
    kinds = {kind for kind, _ in boxes}
    if b"moof" not in kinds:
        return Ending(any(kind == b"mdat" and end > size for kind, end in boxes))
    last, end = boxes[-1]
    # FFmpeg closes a fragmented recording with an index, unless it was written as segments.
    unclosed = by_ffmpeg and not kinds & {b"mfra", b"styp", b"sidx"}
    return Ending(unclosed or end > size or 0 < size - end < 8 or last in (b"moof", b"styp"))


def flv_ending(file: IO[bytes], last_tag: int, h264_by_ffmpeg: bool) -> Ending:
    size, at, closed = file.seek(0, os.SEEK_END), last_tag, False
    while at < size:
        file.seek(at)
        head = file.read(13)
        if head[0] not in (8, 9, 18):  # Sound, picture, metadata.
            break
        closed |= head[11:] == b"\x17\x02"  # The "end of sequence" that FFmpeg closes with.
        at += 15 + int.from_bytes(head[1:4])
    return Ending(at > size or (h264_by_ffmpeg and not closed))


def streamed_avi_ending(file: IO[bytes]) -> Ending:
    size, at = file.seek(0, os.SEEK_END), 0
    while at < size:
        file.seek(at)
        kind, length = struct.unpack("<4sI", file.read(8).ljust(8, b"\0"))
        at += 12 if kind in (b"RIFF", b"LIST") else 8 + length + length % 2
    return Ending(at > size)


def motion_jpeg_ending(file: IO[bytes]) -> Ending:
    return Ending(not _tail(file).rstrip(b"\0").endswith(b"\xff\xd9"))


def ogg_ending(file: IO[bytes]) -> Ending:
    page = b"OggS" + _tail(file).rpartition(b"OggS")[2]
    if len(page) < 27:
        return Ending(True)
    closes_its_stream, parts = page[5] & 4, page[26]
    return Ending(not closes_its_stream or len(page) < 27 + parts + sum(page[27 : 27 + parts]))


def program_stream_ending(file: IO[bytes]) -> Ending:
    tail = _tail(file)
    packets = list(re.finditer(rb"\0\0\x01[\xbd-\xef](..)", tail, re.S))
    return Ending(any(last.end() + int.from_bytes(last[1]) > len(tail) for last in packets[-1:]))


def _transport_layout(file: IO[bytes]) -> tuple[int, int]:
    file.seek(0)
    head = file.read(4096)
    return max(_TRANSPORT_LAYOUTS, key=lambda layout: head[layout[1] :: layout[0]].count(0x47))


def transport_stream_ending(file: IO[bytes]) -> Ending:
    size, _ = _transport_layout(file)
    return Ending(file.seek(0, os.SEEK_END) % size != 0)


def transport_stream_units(file: IO[bytes], pid: int) -> int | None:
    """Count one stream's payload units, or return None if its packets' counters show a loss."""
    size, sync = _transport_layout(file)
    file.seek(0)
    units, counters = 0, np.empty(0, np.uint8)
    while len(data := file.read(size * 2**14)) >= size:
        packets = np.frombuffer(data, np.uint8, len(data) // size * size).reshape(-1, size)
        mark, high, low, flags = packets[:, sync : sync + 4].T
        own = (high & 0x1F == pid >> 8) & (low == pid & 0xFF) & (flags & 0x10 > 0)
        counters = np.concatenate([counters[-1:], flags[own]])
        if (mark != 0x47).any() or (np.diff(counters) & 0xF != 1).any():
            return None
        units += int(np.count_nonzero(high[own] & 0x40))
    return units


def _tail(file: IO[bytes]) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return file.read()
