"""Turns whatever timestamps a stream has into increasing seconds from its first frame."""

import av


class Clock:
    def __init__(self, stream: av.VideoStream, by_decode_order: bool = False) -> None:
        """AVI stores only decode times, and is read `by_decode_order`."""
        rate = float(stream.guessed_rate or stream.average_rate or 25)
        self._unit, self._by_decode_order = float(stream.time_base or 0), by_decode_order
        self.step = 1 / rate if 0.001 < rate < 1001 else 0.04
        self.origin: float | None = None
        self._end = self._last = 0.0

    def times(self, picture: av.VideoFrame) -> tuple[float, float]:
        """Return when the picture is shown, and until when if no other follows."""
        stamp = picture.dts if self._by_decode_order else picture.pts
        time = self._end
        if stamp is not None:
            stored = stamp * self._unit
            if self.origin is None or stored - self.origin <= self._last:
                self.origin = stored - self._end  # The first frame, or a jump back in joined files.
            time = stored - self.origin
        lasts = (picture.duration or 0) * self._unit
        self._last, self._end = (
            time,
            time + (lasts if lasts > 0 and stamp is not None else self.step),
        )
        return round(time, 6), round(self._end, 6)
