"""Notices frames that damage has cost. Decoders and demuxers often skip them without a word."""

import math
import os
from typing import IO, Any

import av
from av.container import InputContainer

from vidtext.results import Problem

# Formats whose packets lie end to end with a few bytes of framing, and that skip ahead on damage.
_RESYNCHRONIZING = ("matroska", "flv", "avi")
_FRAMING_BYTES = 64
_DECLARES_DURATION = ("matroska", "flv", "mov", "asf", "mxf")
_TRANSPORT_PACKET_SIZES = (188, 192, 204)
_SMALLEST_MPEG4_PICTURE = 9  # Smaller packets say "repeat the last frame".


class LossLedger:
    """Compares what a file declares, what its demuxer delivers and what its decoder returns."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, step: float) -> None:
        self._container, self._stream, self._step = container, stream, step
        self._format = container.format.name.split(",")[0]
        self._codec = stream.codec_context.name
        self._indexed = len(stream.index_entries) if self._format == "mov" else 0
        self._packets = self._expected = self._frames = self._skips = self._holes = 0
        self._hole_span = math.inf, 0.0
        self._position: int | None = None
        self._latest = self._last_shown = self._shown_until = 0.0
        self._interlaced = self._reported = False

    def count_packet(self, packet: "av.Packet[Any]") -> None:
        """Take note of a packet of any stream."""
        if packet.pts is not None and packet.time_base:
            self._latest = max(
                self._latest, (packet.pts + (packet.duration or 0)) * float(packet.time_base)
            )
        if self._format in _RESYNCHRONIZING and packet.pos is not None:
            if self._position is not None and packet.pos > self._position + _FRAMING_BYTES:
                self._skips = 20  # Frames leave the decoder up to this many packets later.
            same_block = self._position is not None and packet.pos < self._position
            self._position = packet.size + (self._position or 0 if same_block else packet.pos)
        if packet.stream_index == self._stream.index and packet.size:
            self._packets += 1
            repeat = self._codec == "mpeg4" and packet.size < _SMALLEST_MPEG4_PICTURE
            self._expected += not (packet.is_discard or repeat)

    def note_seek(self, time: float) -> None:
        """Packets are skipped on purpose, so counts no longer add up."""
        self._indexed, self._position, self._shown_until, self._reported = 0, None, time, True

    def count_frame(self, picture: av.VideoFrame, time: float, end: float) -> Problem | None:
        self._frames += 1
        self._interlaced |= picture.interlaced_frame
        gap_from, self._last_shown, self._shown_until = self._shown_until, time, end
        self._skips = max(0, self._skips - 1)
        if picture.is_corrupt:
            return self.damaged(time, end)
        if self._skips and time > gap_from + self._step / 2:
            return self.damaged(gap_from, time)
        if self._format == "mpegts" and self._frames > 1 and time > gap_from + 0.75 * self._step:
            self._holes += 1
            self._hole_span = min(self._hole_span[0], gap_from), time
        return None

    def damaged(self, start: float, end: float) -> Problem:
        self._reported = True
        return Problem("damaged data", start, end)

    def closing_problem(self, file: IO[bytes]) -> Problem | None:
        """Judge a file that was read to its end."""
        if self._ends_early(file):
            declared = (self._container.duration or 0) / av.time_base
            return Problem(
                "the file ends early",
                self._shown_until,
                declared if declared > self._shown_until else None,
            )
        # A transport stream skips damage without a sign. Only many holes mean a variable rate.
        if not self._reported and 0 < self._holes <= 4 + self._frames // 100:
            return Problem("frames are missing", *self._hole_span)
        # Interlaced H.264 may take two packets a frame, and VP8 has packets that are never shown.
        packets_per_frame = 2 if self._interlaced or self._codec == "vp8" else 1
        if not self._reported and self._frames * packets_per_frame < self._expected:
            lost = self._expected - self._frames
            return Problem(
                f"{lost} of {self._expected} frames could not be decoded", 0, self._shown_until
            )
        return None

    def _ends_early(self, file: IO[bytes]) -> bool:
        if self._packets < self._indexed:
            return True
        if self._format == "avi":
            declared = self._stream.frames * float(self._stream.time_base or 0)
            return self._last_shown + 1.5 * self._step < declared
        size = file.seek(0, os.SEEK_END)
        if self._format == "mpegts":
            return all(size % packet for packet in _TRANSPORT_PACKET_SIZES)
        declared = (self._container.duration or 0) / av.time_base
        return self._format in _DECLARES_DURATION and self._latest < declared - 0.9 * self._step
