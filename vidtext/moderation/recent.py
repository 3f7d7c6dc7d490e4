"""Keeps the last few seconds of frames, as a line is reported some time after it was shown."""

from vidtext.media.frame import Frame

_MOST_BYTES, _MOST_FRAMES = 200_000_000, 256


class RecentFrames:
    def __init__(self) -> None:
        self._frames: list[Frame] = []

    def add(self, frame: Frame) -> None:
        frames = self._frames
        frames.append(frame)
        if len(frames) > min(_MOST_BYTES // frame.bytes, _MOST_FRAMES):
            del frames[: len(frames) // 2 : 2]  # The older, the sparser.

    def showing(self, start: float, end: float) -> Frame | None:
        """Return the frame nearest to the middle of a span of time."""
        middle = (start + end) / 2
        return min(self._frames, key=lambda f: abs((f.time + f.end) / 2 - middle), default=None)
