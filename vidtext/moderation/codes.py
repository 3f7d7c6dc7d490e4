"""Decodes the QR codes in a run's frames, so that their contents are checked like any text."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
import zxingcpp

from vidtext.inference.pixels import Pixels
from vidtext.media.frame import Frame
from vidtext.moderation.findings import line_of
from vidtext.results import Box, Draft, Event, Unread, Word, contains, enclosing
from vidtext.selection.select import change

_LOOKS_APART = 0.4  # Seconds. Decoding costs about as much as decoding the video's frame.
_GONE_AFTER = 1.0  # A code that is filmed is decoded only now and then.
_TILE, _SUDDEN_PIXELS = 8, 12  # In a picture of half the thumbnail's size.
_CODEC_NOISE, _STRONG_CHANGE = 6, 40  # Grey levels.


@dataclass(eq=False)
class _Sighting:
    start: float
    end: float
    box: Box
    told: bool = False


class CodeReader:
    """Gives each code as a draft of an ended line, with an id below zero."""

    def __init__(self, region: Box, at_once: bool) -> None:
        """`at_once` tells of a code when it is first seen, rather than when it has gone."""
        self._region, self._at_once, self._ids = region, at_once, count(-1, -1)
        self._showing: dict[str, _Sighting] = {}  # By content; "" is one that cannot be decoded.
        self._looked_at = self._decoded_at = -math.inf
        self._in_view: list[_Sighting] = []
        self._decoded: deque[_Sighting] = deque(maxlen=16)
        self._previous: Pixels = np.zeros((0, 0), np.uint8)
        self._last_decoded = self._previous
        # For each tile: its pixels that the last frame changed.
        self._changed: Pixels = self._previous

    def see(self, frame: Frame) -> Iterator[Event]:
        is_sudden = self._changes_suddenly(frame)
        if is_sudden or frame.time - self._looked_at >= _LOOKS_APART:
            self._looked_at, small = frame.time, self._previous
            if is_sudden or change(small, self._last_decoded).max() > _CODEC_NOISE:
                self._last_decoded = small
                self._look(frame)
            yield from self.due(frame.time)
        for sighting in self._in_view:
            sighting.end = frame.end

    def due(self, now: float = math.inf) -> Iterator[Event]:
        for text, seen in list(self._showing.items()):
            if is_gone := now == math.inf or (
                seen not in self._in_view and now - seen.end > _GONE_AFTER
            ):
                del self._showing[text]
            times = round(seen.start, 3), round(seen.end, 3)
            if not text and is_gone and self._decoded_at < seen.start - _GONE_AFTER:
                yield Event("unread", unread=Unread(*times, seen.box))
            elif text and not seen.told and (is_gone or self._at_once):
                seen.told = True
                words = [Word(word, *times, 1.0, seen.box) for word in text.split()]
                yield Draft("ended", line_of(words, next(self._ids)))

    def accounts_for(self, unread: Unread) -> bool:
        """Whether it is only a part of a code that was decoded: its squares look like letters."""
        left, top, right, bottom = unread.box
        margins = (right - left) / 10, (bottom - top) / 10
        inner = left + margins[0], top + margins[1], right - margins[0], bottom - margins[1]
        return any(
            seen.start - _GONE_AFTER < unread.start
            and unread.end < seen.end + _GONE_AFTER
            and contains(seen.box, inner)
            for seen in self._decoded
        )

    def _changes_suddenly(self, frame: Frame) -> bool:
        """Whether some part of the picture changes far more than it did a frame ago."""
        small, previous, before = frame.thumbnail[::2, ::2].copy(), self._previous, self._changed
        self._previous = small
        if small.shape != previous.shape:
            self._changed = np.zeros(np.floor_divide(small.shape, _TILE), np.uint8)
            return True
        tiles = (change(small, previous) > _STRONG_CHANGE).reshape(len(before), _TILE, -1)
        self._changed = tiles.sum(1, np.uint8).reshape(*before.shape, _TILE).sum(2, np.uint8)
        usual = 0 if self._in_view else 3 * before  # A code may go as quickly as it came.
        return bool((self._changed > usual + _SUDDEN_PIXELS).any())

    def _look(self, frame: Frame) -> None:
        self._in_view = []
        for code in zxingcpp.read_barcodes(
            np.ascontiguousarray(frame.grey),
            formats=zxingcpp.BarcodeFormat.QRCode,  # type: ignore[arg-type]
            try_rotate=False,  # QR codes are found at any angle without it.
            text_mode=zxingcpp.TextMode.Plain,
            return_errors=True,
        ):
            box, (left, top, right, bottom) = _box(code, frame), self._region
            if box[2] < left or box[0] > right or box[3] < top or box[1] > bottom:
                continue
            text = code.text.strip() if code.valid else ""
            is_damaged = code.error and code.error.type == zxingcpp.ErrorType.Checksum
            if code.valid:
                self._decoded_at = frame.time
            elif not (is_damaged and is_squarish(_corners(code))):
                continue  # Letters and texture can look like a code's three marks.
            seen = self._showing.setdefault(text, _Sighting(frame.time, 0, box))
            seen.end, seen.box = frame.end, enclosing([seen.box, box])
            self._in_view.append(seen)
            if text and seen not in self._decoded:
                self._decoded.append(seen)


def is_squarish(corners: list[tuple[int, int]]) -> bool:
    """Whether four corners could be those of a square that is seen from the side."""
    sides = np.subtract(np.roll(corners, -1, 0), corners) @ [1, 1j]
    areas = (sides.conj() * np.roll(sides, -1)).imag  # Spanned at each corner.
    return bool(abs(np.sign(areas).sum()) == 4 and abs(areas).min() > 0.35 * abs(sides).max() ** 2)


def _corners(code: zxingcpp.Barcode) -> list[tuple[int, int]]:
    at = code.position
    return [(c.x, c.y) for c in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]


def _box(code: zxingcpp.Barcode, frame: Frame) -> Box:
    shares = np.divide(_corners(code), frame.size).clip(0, 1).round(4)
    (left, top), (right, bottom) = shares.min(0).tolist(), shares.max(0).tolist()
    return left, top, right, bottom
