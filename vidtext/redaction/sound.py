"""Carries a file's sound into another, on the transcript's clock."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av
from av.container import InputContainer, OutputContainer

from vidtext.errors import InputError
from vidtext.media.clock import file_start, has_reset

# What players expect in each container. Other sound is encoded again, as the first of these.
_CODECS = {
    "mp4": ("aac", "mp3", "ac3", "eac3", "alac", "opus", "flac"),
    "mov": ("aac", "mp3", "ac3", "eac3", "alac", "pcm_s16le", "pcm_s24le", "pcm_s16be"),
    "matroska": ("aac", "mp3", "mp2", "ac3", "eac3", "dts", "opus", "vorbis", "flac", "pcm_s16le"),
    "webm": ("opus", "vorbis"),
}
_ENCODERS = {"aac": "aac", "opus": "libopus"}
_RUN_UP = 0.1  # Seconds before zero that a decoder needs to have heard.


class _Track:
    def __init__(self, source: av.AudioStream, output: OutputContainer, zero: float) -> None:
        self._source, self._output, self._zero = source, output, zero
        codecs, decoder = _CODECS[output.format.name], source.codec_context
        self._copies = decoder.codec.canonical_name in codecs
        if self._copies:
            self._stream = output.add_stream_from_template(source, opaque=True)
        else:
            layout = {1: "mono", 6: "5.1"}.get(decoder.layout.nb_channels, "stereo")
            stream = output.add_stream(_ENCODERS[codecs[0]], 48000, layout=layout)
            assert isinstance(stream, av.AudioStream)
            self._stream, encoder = stream, stream.codec_context
            encoder.bit_rate = 80_000 * encoder.layout.nb_channels
        self._stream.disposition = source.disposition
        if source.language:
            self._stream.metadata["language"] = source.language
        self.end = 0.0  # Of what has been written.
        self._last = -float("inf")

    def add(self, packet: av.Packet[Any]) -> None:
        unit = packet.time_base or Fraction(1, 90000)
        time = self.end if packet.pts is None else float(packet.pts * unit) - self._zero
        if self._last > 0 and has_reset(self._source.container, time - self.end):
            self._zero, time = self._zero + time - self.end, self.end
        if time < -_RUN_UP:  # An edit list has cut it.
            return
        packet.pts = packet.dts = round(max(time, self._last + unit) / unit)
        self._last, self.end = float(packet.pts * unit), time + float((packet.duration or 0) * unit)
        if self._copies:
            packet.stream = self._stream
            self._output.mux(packet)
            return
        with suppress(av.InvalidDataError):  # A damaged packet is a moment's silence.
            for frame in packet.decode():
                self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        if not self._copies:
            self._output.mux(self._stream.encode(None))


class Sound:
    def __init__(self, source: InputContainer, output: OutputContainer, name: str) -> None:
        streams, zero = source.streams.audio, file_start(source)
        if any(stream.codec_context is None for stream in streams):
            raise InputError(f"{name}: there is no decoder for its sound")
        # A broadcast may announce a track, and send nothing on it.
        heard = [stream for stream in streams if stream.codec_context.sample_rate]
        self._tracks = {stream.index: _Track(stream, output, zero) for stream in heard}
        self._packets = self._demuxed(source, heard)
        self._reached = -1.0

    @staticmethod
    def _demuxed(source: InputContainer, streams: list[av.AudioStream]) -> Iterator[av.Packet[Any]]:
        with suppress(av.FFmpegError, IndexError):  # Reading the picture has reported the damage.
            yield from (
                (packet for packet in source.demux(*streams) if packet.size) if streams else ()
            )

    def write_until(self, time: float) -> None:
        while self._reached < time and (packet := next(self._packets, None)) is not None:
            track = self._tracks[packet.stream_index]
            track.add(packet)
            self._reached = track.end

    def finish(self) -> None:
        self.write_until(float("inf"))
        for track in self._tracks.values():
            track.finish()
