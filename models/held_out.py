"""Chooses what training leaves out. It goes by name, so the choice is the same on any machine."""

import zlib


def falls_out(name: str, one_in: int) -> bool:
    return zlib.crc32(name.encode()) % one_in == 0
