"""Reads what the tracker asks for, and decides which doubtful rows are worth more tries."""

from collections.abc import Callable
from itertools import batched

from vidtext.geometry import Rect, RectIndex, shared
from vidtext.media.frame import Frame
from vidtext.recognition.read import SURE, Reading, RowReader
from vidtext.recognition.recognize import Recognizer
from vidtext.text.alphabet import UNKNOWN
from vidtext.tracking.observation import Request

# For each further vote: a stretch, and what to add above and below, in the row's heights.
_OTHER_VIEWS = ((1.25, 0.0), (1.1, -0.08), (1.5, -0.03))
_MOST_RETRIES, _RETRIES_PER_SECOND = 12.0, 1.0
_BATCH = 16  # Rows between two looks at the clock.


class Reader:
    def __init__(self, recognizer: Recognizer, must_stop: Callable[[], bool]) -> None:
        self.rows, self._must_stop = RowReader(recognizer), must_stop
        self._retries, self._retried_at = _MOST_RETRIES, 0.0

    def __call__(self, frame: Frame, requests: list[Request]) -> list[Reading]:
        """Return a reading for each request; for only the first ones, if the run must stop."""
        readings: list[Reading] = []
        for batch in batched(requests, _BATCH, strict=False):
            if self._must_stop():
                break
            plain = [r.rect for r in batch if not (r.attempt or r.frame)]
            first = iter(self.rows.read(frame, plain))
            for request in batch:
                if request.frame:
                    readings += self.rows.read(request.frame, [request.rect])
                elif request.attempt:
                    stretch, growth = _OTHER_VIEWS[request.attempt % len(_OTHER_VIEWS)]
                    rect = request.rect.grown(0, growth * request.rect.height)
                    readings += self.rows.read(frame, [rect], stretch)
                else:
                    readings.append(self._improved(frame, request, next(first)))
        return self._joined(frame, requests, readings)

    def _joined(
        self, frame: Frame, requests: list[Request], readings: list[Reading]
    ) -> list[Reading]:
        """Read a row whole whose ends were found apart, and followed into each other."""
        new = {i: r for i, r in enumerate(readings) if requests[i].score and r.legibility > SURE}
        extended = [i for i, r in new.items() if r.asked.length > requests[i].rect.length]
        index = RectIndex((r.rect, i) for i, r in new.items() if extended)
        for longer in extended:
            for other in index.near(new[longer].rect):
                first, second = readings[longer].rect, readings[other].rect
                if _run_into_each_other(first, second):
                    (whole,) = self.rows.read(frame, [Rect.around([first, second], first.angle)])
                    if whole.legibility > SURE:
                        readings[longer] = readings[other] = whole
        return readings

    def _improved(self, frame: Frame, request: Request, first: Reading) -> Reading:
        """Try harder, but not without end: a blackboard of scrawl stays scrawl in every frame."""
        if not (request.thorough and _is_promising(request, first)):
            return first
        if first.legibility > 0.85:
            return self.rows.improve(frame, first)
        earned = _RETRIES_PER_SECOND * (frame.time - self._retried_at)
        self._retries, self._retried_at = min(self._retries + earned, _MOST_RETRIES), frame.time
        if self._retries < 1:
            return first
        reading = self.rows.improve(frame, first)
        self._retries -= reading.legibility < SURE
        return reading


def _run_into_each_other(first: Rect, second: Rect) -> bool:
    if not (first.on_same_row(second) and 0.7 < first.height / second.height < 1.4):
        return False
    common = shared(first.spans(first.angle)[0], second.spans(first.angle)[0])
    return 0 < common < min(first.length, second.length) - 0.5 * first.height


def _is_promising(request: Request, first: Reading) -> bool:
    short = request.rect.length < 2.5 * request.rect.height
    return (
        request.score > 0.9
        or first.legibility > (0.5 if short else 0.7)
        or (bool(request.rect.angle) and request.score > (0.4 if short else 0.7))
        or (bool(request.rect.angle) and UNKNOWN * 3 in first.symbols)  # It may be upside down.
    )
