"""The framing of ASF, the container of WMV files."""

import io
import os
import struct
from typing import IO, NamedTuple

from vidtext.media.framing import Ending

_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_FIELD_BYTES = (0, 1, 2, 4)  # By a two-bit code.


class _Layout(NamedTuple):
    data_start: int
    file_size: int
    packets: int
    flags: int
    packet_size: int

    @classmethod
    def of(cls, file: IO[bytes]) -> _Layout:
        file.seek(16)
        data_start = int.from_bytes(file.read(8), "little") + 50
        properties = file.read(min(data_start, 2**24)).partition(_FILE_PROPERTIES)[2]
        return cls(data_start, *struct.unpack("<24xQ8xQ24xII", properties[:80].ljust(80, b"\0")))


def asf_ending(file: IO[bytes]) -> Ending:
    layout, size = _Layout.of(file), file.seek(0, os.SEEK_END)
    if layout.flags & 1:  # A broadcast, whose sizes are not filled in.
        file.seek(size - (size - layout.data_start) % max(layout.packet_size, 1))
        return Ending(file.read(1) == b"\x82")  # A packet begins there, and not an index.
    last_packet = layout.data_start + (layout.packets - 1) * layout.packet_size
    return Ending(not 0 < layout.file_size <= size, last_packet)


def asf_frames(file: IO[bytes], stream: int) -> int | None:
    """Count a stream's frames by their serial numbers, or return None if a packet is destroyed."""
    layout, frames, previous = _Layout.of(file), 0, None
    file.seek(layout.data_start)
    for index, packet in enumerate(iter(lambda: file.read(layout.packet_size), b"")):
        if not packet.startswith(b"\x82"):
            return None if index < layout.packets and not layout.flags & 1 else frames
        for number in _serial_numbers(io.BytesIO(packet), stream):
            frames += 1 if previous is None else (number - previous) % 256
            previous = number
    return frames


def _serial_numbers(packet: IO[bytes], stream: int) -> list[int]:
    def field(code: int) -> int:
        return int.from_bytes(packet.read(_FIELD_BYTES[code & 3]), "little")

    packet.seek(3)  # Past the error correction data.
    packet_codes, payload_codes = field(1), field(1)
    for shift in (5, 1, 3):  # Length, sequence, padding.
        field(packet_codes >> shift)
    packet.seek(6, os.SEEK_CUR)  # Send time and duration.
    several = field(1) if packet_codes & 1 else 1
    numbers = []
    for _ in range(several & 0x3F):
        owner, number, _offset = (
            field(1) & 0x7F,
            field(payload_codes >> 4),
            field(payload_codes >> 2),
        )
        packet.seek(field(payload_codes), os.SEEK_CUR)
        packet.seek(field(several >> 6), os.SEEK_CUR)
        if owner == stream:
            numbers.append(number)
    return numbers
