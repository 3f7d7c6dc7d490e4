"""The top-level boxes of MP4, MOV, HEIC and AVIF files."""

import os
import struct
from collections.abc import Iterator
from typing import IO


def top_level_boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Yield each box's type and the offset at which it claims to end."""
    size, at = file.seek(0, os.SEEK_END), 0
    while at + 8 <= size:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        length = {0: size - at, 1: long_length}.get(length, length)
        if length < 8 or not kind.isalnum():
            return  # Bytes that some other program appended.
        at += length
        yield kind, at
