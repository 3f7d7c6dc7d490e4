"""Notices frames that damage has cost. Decoders and demuxers often skip them without a word."""

import os
from typing import IO, Any

import av
from av.container import InputContainer

from vidtext.media import asf, framing
from vidtext.media.container import STREAMED_AVI_FRAMES, format_of
from vidtext.media.writers import await_writer
from vidtext.results import Problem

# Formats whose packets lie end to end and that skip ahead on damage, with the most bytes of framing
# between two packets.
_FRAMING_BYTES = {"matroska": 64, "flv": 32, "avi": 64}
_EMPTY_AVI_CHUNK = 8  # Bytes. One stands for each frame that repeats the last.
_SMALLEST_MPEG4_PICTURE = 9  # Smaller packets say "repeat the last frame".
_DV_FRAME_SIZES = (120_000, 144_000)  # Or a multiple, at the higher rates.
_IVF_FRAME_HEADER = 12
_DECODER_DELAY = 20  # Frames leave the decoder up to this many packets later.
_LONGEST_DELAY = 600  # Seconds from decoding a frame to showing it, even where few frames come.

_ENDS_EARLY, _GROWING = "the file ends early", "the file was still being written"
_MISSING, _UNDECODED = "frames are missing", "frames could not be decoded"


def is_absence(problem: Problem) -> bool:
    """Whether it is about frames that do not come out of the file at all."""
    return problem.reason.endswith((_ENDS_EARLY, _GROWING, _MISSING, _UNDECODED))


class LossLedger:
    """Compares what a file declares, what its demuxer delivers and what its decoder returns."""

    def __init__(
        self, file: IO[bytes], container: InputContainer, stream: av.VideoStream, step: float
    ) -> None:
        self._file, self._container, self._stream, self._step = file, container, stream, step
        self._format, self._codec = format_of(container), stream.codec_context.name
        self._size, self._framing = _size_of(file), _FRAMING_BYTES.get(self._format, 0)
        self._indexed = len(stream.index_entries) if self._format == "mov" else 0
        self._packets = self._expected = self._frames = 0
        self._skip_countdown = self._break_countdown = 0
        self._holes: tuple[float, float] | None = None  # From the first gap in time to the last.
        self._last_start = self._last_end = 0  # Offsets of the furthest packet.
        self._last_chunk = 0  # Its number, in an AVI.
        self._latest_stamp = self._shown_until = 0.0
        self._interlaced = self._reported = self._sought = self._ends_in_a_packet = False

    def count_packet(self, packet: av.Packet[Any]) -> bool:
        """Take note of a packet of any stream. Return whether it shows damage."""
        if not packet.size:
            return False
        own = packet.stream_index == self._stream.index
        if packet.pts is not None and packet.time_base:
            unit = float(packet.time_base)
            lasts = (packet.duration or 0) * unit or self._step
            self._latest_stamp = max(self._latest_stamp, packet.pts * unit + lasts)
        padding = 0
        if own and self._format == "avi" and packet.dts is not None:
            padding = _EMPTY_AVI_CHUNK * (packet.dts - self._last_chunk - 1)
            self._last_chunk = packet.dts
        if packet.pos is not None:
            self._note_place(packet.pos, packet.size + _additions(packet), padding)
        self._ends_in_a_packet = packet.is_corrupt
        if not own:
            return False
        self._packets += 1
        repeat = self._codec == "mpeg4" and packet.size < _SMALLEST_MPEG4_PICTURE
        self._expected += not (packet.is_discard or repeat)
        if self._format == "mpegts":
            return self._is_broken(packet)
        return packet.is_corrupt or _is_misplaced(packet)

    def _note_place(self, start: int, size: int, padding: int) -> None:
        if self._framing and self._last_end and start - self._last_end > self._framing + padding:
            self._skip_countdown = _DECODER_DELAY
        same_block = self._framing and start < self._last_end
        self._last_start, self._last_end = start, size + (self._last_end if same_block else start)

    def _is_broken(self, packet: av.Packet[Any]) -> bool:
        """Packet counters also jump where whole files were joined: just before a key frame."""
        if packet.is_keyframe:
            self._break_countdown = 0
        elif self._break_countdown:
            self._break_countdown -= 1
            return not self._break_countdown
        if packet.is_corrupt:
            self._break_countdown = 2
        return False

    def note_seek(self, time: float) -> None:
        """Packets are skipped on purpose, so counts no longer add up."""
        self._last_end, self._shown_until, self._sought = 0, time, True

    def count_frame(self, picture: av.VideoFrame, time: float, end: float) -> Problem | None:
        self._frames += 1
        self._interlaced |= picture.interlaced_frame
        gap_from, self._shown_until = self._shown_until, end
        self._skip_countdown = max(0, self._skip_countdown - 1)
        missing = (time - gap_from) / self._step if self._frames > 1 else 0
        if picture.is_corrupt:
            return self.damaged(time, end)
        if self._skip_countdown and missing > 0.5:
            return self.damaged(gap_from, time)
        if missing > 0.75:
            self._holes = self._holes[0] if self._holes else gap_from, time
        return None

    def damaged(self, start: float, end: float) -> Problem:
        self._reported = True
        return Problem("damaged data", start, end)

    def closing_problem(self, declared_end: float | None) -> Problem | None:
        """Judge a file that was read to its end."""
        if declared_end is None:
            await_writer(self._file, self._size)
        if _size_of(self._file) != self._size:
            return Problem(_GROWING, self._shown_until)
        if self._ends_early():
            known = declared_end is not None and declared_end > self._shown_until
            return Problem(_ENDS_EARLY, self._shown_until, declared_end if known else None)
        if self._reported or self._sought:
            return None
        if self._lacks_packets():
            return Problem(_MISSING, *(self._holes or (0, self._shown_until)))
        # Interlaced H.264 may take two packets a frame, and VP8 has packets that are never shown.
        packets_per_frame = 2 if self._interlaced or self._codec == "vp8" else 1
        if self._frames * packets_per_frame < self._expected:
            lost = self._expected - self._frames
            return Problem(f"{lost} of {self._expected} {_UNDECODED}", 0, self._shown_until)
        return None

    def _lacks_packets(self) -> bool:
        """Tell a loss from a variable frame rate, in formats that skip damage without a sign."""
        if self._format == "mpegts" and self._holes:
            written = framing.transport_stream_units(self._file, self._stream.id)
        elif self._format == "asf":
            written = asf.asf_frames(self._file, self._stream.id)
        else:
            return False
        return written is None or written > self._packets

    def _ends_early(self) -> bool:
        ending = self._ending()
        if ending.cut or self._ends_in_a_packet or self._break_countdown:
            return True
        if self._format == "avi" and self._stream.frames != STREAMED_AVI_FRAMES:
            lacking = (self._stream.frames - self._last_chunk) * float(self._stream.time_base or 0)
            return not self._stream.frames or lacking > 1.5 * self._step
        if self._packets < self._indexed and not self._sought:
            return True
        # Declared durations are often a little long, so the framing has a say where it can.
        declared = (self._container.duration or 0) / av.time_base
        short = self._latest_stamp < declared - 0.9 * self._step
        if ending.media_end is not None:
            return (short or not declared) and self._last_end + self._framing < ending.media_end
        return short and self._format in ("flv", "mov", "mxf")

    def _ending(self) -> framing.Ending:
        file, by_ffmpeg = self._file, self._container.metadata.get("encoder", "").startswith("Lavf")
        match self._format:
            case "matroska":
                return framing.matroska_ending(file)
            case "mov":
                return framing.mp4_ending(file, by_ffmpeg)
            case "asf":
                return asf.asf_ending(file)
            case "flv":
                return framing.flv_ending(
                    file, self._last_start, by_ffmpeg and self._codec == "h264"
                )
            case "ogg":
                return framing.ogg_ending(file)
            case "mpeg":
                return framing.program_stream_ending(file)
            case "mpegts":
                return framing.transport_stream_ending(file)
            case "avi" if self._stream.frames == STREAMED_AVI_FRAMES:
                return framing.streamed_avi_ending(file)
            case "mjpeg" | "jpeg_pipe":
                return framing.motion_jpeg_ending(file)
            case "dv":
                return framing.Ending(all(self._size % size for size in _DV_FRAME_SIZES))
            case "yuv4mpegpipe" | "ivf":
                return framing.Ending(self._size - self._last_end > _IVF_FRAME_HEADER)
        return framing.Ending(False)


def _size_of(file: IO[bytes]) -> int:
    at = file.tell()
    size = file.seek(0, os.SEEK_END)
    file.seek(at)
    return size


def _is_misplaced(packet: av.Packet[Any]) -> bool:
    """A damaged MP4 index puts frames outside the edit list, as if they were cut on purpose."""
    if not packet.is_discard or packet.pts is None or packet.dts is None:
        return False
    return abs(packet.pts - packet.dts) * float(packet.time_base or 0) > _LONGEST_DELAY


def _additions(packet: av.Packet[Any]) -> int:
    """The bytes that Matroska stores beside a packet, such as its transparency."""
    return packet.get_sidedata("matroska_block_additional").data_size
