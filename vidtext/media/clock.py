"""Turns whatever timestamps a file has into the increasing seconds that a player shows."""

import math
from typing import Any

import av
from av.container import Container, InputContainer

from vidtext.media.container import STREAMED_AVI_FRAMES, format_of

# Formats whose clock may be reset midway, as where recordings were joined.
_DISCONTINUOUS = ("mpegts", "mpeg", "ogg")
_LONGEST_PAUSE = 10.0  # Seconds. FFmpeg's own tools take a longer one for a jump of the clock.
_JITTER = 0.5  # Seconds by which a timestamp may fall back without the clock having been reset.
_REORDERING = 4.5  # Frames. B-frames delay an AVI's first picture by less than this.


def file_start(container: InputContainer) -> float:
    """The timestamp that a player calls zero: the earliest of picture and sound."""
    start = (container.start_time or 0) / av.time_base
    # Elsewhere, what lies before zero is an audio encoder's run-up, which is not played.
    return start if format_of(container) in _DISCONTINUOUS else max(start, 0)


def declared_duration(container: InputContainer) -> float | None:
    """Return the duration if the file states one; FFmpeg's estimates can be hours out."""
    kind = format_of(container)
    streamed = any(stream.frames == STREAMED_AVI_FRAMES for stream in container.streams.video)
    if not container.duration or streamed or kind in (*_DISCONTINUOUS, "ivf"):
        return None
    duration, start = container.duration / av.time_base, file_start(container)
    # Outside MP4, many writers state the time of the end.
    return duration - start if kind != "mov" and duration > start else duration


def has_reset(container: Container, gap: float) -> bool:
    """Whether a gap between two packets of sound is a jump of the clock."""
    return format_of(container) in _DISCONTINUOUS and not -_JITTER < gap < _LONGEST_PAUSE


class Clock:
    def __init__(self, stream: av.VideoStream, zero: float | None = None) -> None:
        """`zero` is a file's first timestamp. A live stream counts from its first picture, and
        its reader judges jumps ahead by the wall clock."""
        rate, kind = (
            float(stream.guessed_rate or stream.average_rate or 25),
            format_of(stream.container),
        )
        self._unit = float(stream.time_base or 0)
        self._by_decode_order = kind == "avi"  # It stores no other times.
        self._may_jump = kind in _DISCONTINUOUS and zero is not None
        self.step = 1 / rate if 0.001 < rate < 1001 else 0.04
        self._zero = None if self._by_decode_order else zero
        self._last: float | None = None
        self._end = 0.0
        self._sound = math.inf, -math.inf  # The timestamps of the latest unbroken run of sound.

    def hear(self, packet: av.Packet[Any]) -> None:
        """Sound that plays on through a pause in the picture shows that the pause is real."""
        if self._may_jump and packet.pts is not None and isinstance(packet.stream, av.AudioStream):
            stamp, (first, last) = packet.pts * float(packet.time_base or 0), self._sound
            self._sound = first if abs(stamp - last) < _LONGEST_PAUSE else stamp, stamp

    def times(self, picture: av.VideoFrame) -> tuple[float, float]:
        """Return when the picture is shown, and until when if no other follows."""
        stamp = picture.dts if self._by_decode_order else picture.pts
        time = self._end
        if stamp is not None:
            stored = stamp * self._unit
            if self._zero is None and self._by_decode_order and stored > _REORDERING * self.step:
                self._zero = 0  # The picture starts after the sound.
            if self._zero is None or self._has_jumped(self._zero, stored):
                self._zero = stored - self._end
            time = max(stored - self._zero, 0 if self._last is None else self._last + 0.001)
        lasts = (picture.duration or 0) * self._unit
        self._last = time
        self._end = time + (lasts if lasts > 0 and stamp is not None else self.step)
        return round(time, 6), round(self._end, 6)

    def _has_jumped(self, zero: float, stored: float) -> bool:
        if stored < zero + (self._last or 0) - _JITTER:
            return True
        due, (first, last) = zero + self._end, self._sound
        bridged = first < due + _LONGEST_PAUSE and last > stored - _LONGEST_PAUSE
        return self._may_jump and not bridged and stored - due > max(_LONGEST_PAUSE, 3 * self.step)
