"""The last few frames, and the motion between them, for tracing a new row back to its start."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from vidtext.geometry import Rect
from vidtext.media.frame import Frame
from vidtext.tracking.motion import Motion
from vidtext.tracking.parameters import HISTORY_BYTES, HISTORY_FRAMES, HISTORY_SECONDS
from vidtext.tracking.strokes import Strokes
from vidtext.tracking.votes import Character, Characters


class History:
    def __init__(self, first: Frame, text: Callable[[], list[Rect]]) -> None:
        self.frame, self._text = first, text
        # Each earlier frame, with the motion from it to the next.
        self._earlier: deque[tuple[Frame, Motion]] = deque()

    def add(self, frame: Frame) -> Motion:
        self.frame.forget_colour()
        while self._earlier and (self.is_full or frame.time - self.oldest > HISTORY_SECONDS):
            self._earlier.popleft()
        motion = Motion(self.frame, frame, self._text)
        self._earlier.append((self.frame, motion))
        self.frame = frame
        return motion

    @property
    def oldest(self) -> float:
        return self._earlier[0][0].time if self._earlier else self.frame.time

    @property
    def previous(self) -> Frame | None:
        return self._earlier[-1][0] if self._earlier else None

    @property
    def is_full(self) -> bool:
        count = len(self._earlier)
        return (
            count >= HISTORY_FRAMES or count * (self.previous or self.frame).bytes >= HISTORY_BYTES
        )

    def backwards(self, not_before: float) -> Iterator[tuple[Frame, Motion]]:
        for frame, motion in reversed(self._earlier):
            if frame.time < not_before:
                return
            yield frame, motion


def dated(
    strokes: Strokes,
    characters: Characters,
    history: History,
    since: float,
    faint_is_new: bool = False,
) -> list[Character]:
    """Give the characters of a still row the time of the first frame that shows each."""
    spans = [(c.left, c.right) for c in characters]
    starts, showing = np.full(len(spans), history.frame.time), np.ones(len(spans), bool)
    if faint_is_new:  # One that is too faint to have strokes cannot be traced.
        showing = ~np.isnan(strokes.losses(strokes.match(history.frame.grey).lost, spans))
    for frame, _ in history.backwards(since):
        if (match := strokes.match(frame.grey)).share < 1:
            showing &= ~(strokes.losses(match.lost, spans) > 0.5)
        if not showing.any():
            break
        starts[showing] = frame.time
    return [c._replace(start=start) for c, start in zip(characters, starts.tolist(), strict=True)]
