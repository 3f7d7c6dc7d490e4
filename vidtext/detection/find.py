"""Finds the words in part of a frame: gate, then detector, at the scales that the text needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vidtext.detection.detect import ALIGNMENT, Detector
from vidtext.detection.tables import cells_of
from vidtext.geometry import Rect, RectIndex, cells_near, runs
from vidtext.inference.pixels import CELL, Mask, Pixels
from vidtext.media.frame import Frame
from vidtext.selection.gate import Gate
from vidtext.selection.regions import Regions

LONGER_SIDE = 800
_MOST_ENLARGEMENT = 2.0
_SHRINK_FOR_LARGE_TEXT = 4
_CLOSE_ENOUGH = 1.3  # A scale, past which enlarging shows nothing more.
_LARGE, _SMALL, _TINY = 52, 20, 7.5  # Word heights in pixels, at the usual scale.
_GOOD_SCORE = 0.75
_FLAT = 16  # Levels, of 255. Codecs ring about this much beside a letter.
_MARGIN = 2  # Cells around a window.


class FoundWord(NamedTuple):
    rect: Rect
    score: float

    def lies_over(self, large: Rect) -> bool:
        """Whether this is text of its own, as a cue over a title is, and no piece of the larger."""
        return self.score > 0.6 and self.rect.lies_over(large)


@dataclass(frozen=True)
class _Level:
    """The frame at one scale, padded to whole detector blocks."""

    pixels: Pixels
    scale: float

    @classmethod
    def of(cls, frame: Frame, scale: float) -> _Level:
        width, height = (2 * max(1, round(side * scale / 2)) for side in frame.size)
        planes = np.empty((3, height + -height % ALIGNMENT, width + -width % ALIGNMENT), np.uint8)
        for padded, plane in zip(planes, frame.planes(width, height), strict=True):
            padded[:height, :width] = plane
        planes[:, :height, width:] = planes[:, :height, width - 1 : width]
        planes[:, height:] = planes[:, height - 1 : height]
        # Colours stay apart in memory, which makes a network's input three times as cheap.
        return cls(planes.transpose(1, 2, 0), scale)

    @property
    def grid(self) -> tuple[int, int]:
        return self.pixels.shape[0] // CELL, self.pixels.shape[1] // CELL

    def cells(self, rects: list[Rect], reach: float) -> Mask:
        return cells_near(rects, self.grid, (CELL / self.scale,) * 2, reach)

    def blank(self, cells: Mask, known: list[Rect]) -> Mask:
        """Mark those of the `cells` that hold known rows, a flat ground, and nothing else.

        After a page has scrolled, that is nearly all of them.
        """
        rows = [r for r in known if not r.angle and r.height * self.scale < _LARGE / 2]
        blank = cells & self.cells(rows, 1.5)
        if not blank.any():
            return blank
        pixel = 1 / self.scale
        grown = (r.grown(0.15 * r.height, 0.15 * r.height) for r in rows)
        inked = cells_near(grown, self.pixels.shape[:2], (pixel, pixel), 1)
        down, across = blank.nonzero()
        blocks = self.grid[0], CELL, self.grid[1], CELL
        hidden = inked.reshape(blocks)[down, :, across].reshape(-1, 1, CELL**2) * np.uint8(255)
        planes = self.pixels.transpose(2, 0, 1).reshape(3, *blocks)
        values = planes[:, down, :, across].reshape(-1, 3, CELL**2)
        spread = (values & ~hidden).max(2).astype(np.int16) - (values | hidden).min(2)
        blank[down, across] = spread.max(1) < _FLAT
        return blank


def usual_scale(width: int, height: int) -> float:
    """Longer side 800, but a long, thin picture keeps enough of its shorter side."""
    by_area = (LONGER_SIDE * 320 / (width * height)) ** 0.5
    return min(max(LONGER_SIDE / max(width, height), min(by_area, 1)), _MOST_ENLARGEMENT)


class WordFinder:
    def __init__(self, gate: Gate, detector: Detector) -> None:
        self._gate, self._detector = gate, detector

    def find(
        self, frame: Frame, regions: Regions, known: list[Rect], closely: bool = False
    ) -> list[FoundWord] | None:
        """Search regions for text besides the `known`. None if the gate sees none.

        `closely` also looks for small signs, at several times the cost.
        """
        scale, wanted = usual_scale(*frame.size), regions.fresh + regions.restless
        usual = _Level.of(frame, scale)
        text, tiny = self._gated(usual, wanted)
        unknown = usual.cells(wanted, 1) & ~usual.cells(known, 0.85)
        unknown |= usual.cells(regions.fresh, 0.5)
        unknown &= ~usual.blank(text & unknown, known)
        words = self._detect(usual, text, text & unknown)
        ran = bool((text & unknown).any())

        if any(min(rect.length, rect.height) * scale > _LARGE for rect in wanted):
            coarse = _Level.of(frame, scale / _SHRINK_FOR_LARGE_TEXT)
            large, _ = self._gated(coarse, wanted)
            settled = [w.rect for w in words if w.rect.height * scale < _LARGE and w.score > 0.6]
            fresh = large & coarse.cells(wanted, 0.5) & ~coarse.cells(known + settled, 0.85)
            ran |= bool(fresh.any())
            found = self._detect(coarse, large, fresh)
            words = _best_of(words, [w for w in found if w.rect.height * scale > _LARGE])

        small = [
            w.rect
            for w in words
            if w.rect.height * scale < _TINY and w.rect.length > 2 * w.rect.height
        ]
        tiny = (tiny & text | usual.cells(small, 0.5)) & unknown
        if (closely or tiny.any()) and scale < _CLOSE_ENOUGH:
            closer = self._closer(_Level.of(frame, 2 * scale), tiny, wanted * closely, words)
            ran |= closer is not None
            tallest = (_SMALL if closely else 1.6 * _TINY) / scale
            words = _best_of(words, [w for w in closer or [] if w.rect.height < tallest], bias=0.2)
        parted = [FoundWord(cell, w.score) for w in words for cell in cells_of(w.rect, frame.grey)]
        return parted if ran else None

    def _closer(
        self, level: _Level, tiny: Mask, around: list[Rect], words: list[FoundWord]
    ) -> list[FoundWord] | None:
        """Search the `tiny` cells at twice their scale, and `around` for signs besides `words`."""
        # Rounding may give the closer level an extra block.
        doubled = np.pad(tiny, (0, 1)).repeat(2, 0).repeat(2, 1)[: level.grid[0], : level.grid[1]]
        signs = self._gated(level, around)[0] & level.cells(around, 1)
        sure = [w.rect for w in words if w.score > _GOOD_SCORE and around]
        fresh = doubled | signs & ~level.cells(sure, 0.85)
        return self._detect(level, doubled | signs, fresh) if fresh.any() else None

    def _gated(self, level: _Level, wanted: list[Rect]) -> tuple[Mask, Mask]:
        text, tiny = np.zeros((2, *level.grid), bool)
        for top, bottom in runs(level.cells(wanted, 0.5).any(1), bridge=2 * _MARGIN):
            rows = slice(max(top - _MARGIN, 0), bottom + _MARGIN)
            text[rows], tiny[rows] = self._gate(level.pixels[rows.start * CELL : rows.stop * CELL])
        return text, tiny

    def _detect(self, level: _Level, text: Mask, fresh: Mask) -> list[FoundWord]:
        """Run the detector on each patch of `text` cells that has a `fresh` one."""
        words = []
        for top, bottom in runs(text.any(1), bridge=_MARGIN):
            for left, right in runs(text[top:bottom].any(0), bridge=3 * _MARGIN):
                # Of a page, only the rows around the fresh ones.
                for first, last in runs(fresh[top:bottom, left:right].any(1), bridge=3 * _MARGIN):
                    above, below = top + max(first - _MARGIN, 0), min(top + last + _MARGIN, bottom)
                    words += self._detect_in(level, (left, above, right, below), _MARGIN)
        return words

    def _detect_in(
        self, level: _Level, cells: tuple[int, int, int, int], margin: int
    ) -> list[FoundWord]:
        rows, columns = level.grid
        left, right = _aligned(cells[0] - margin, cells[2] + margin, columns)
        top, bottom = _aligned(cells[1] - margin + 1, cells[3] + margin - 1, rows)
        boxes, scores = self._detector(level.pixels[top:bottom, left:right])
        words = []
        for (x, y, length, height, angle), score in zip(
            boxes.tolist(), scores.tolist(), strict=True
        ):
            rect = Rect(x + left, y + top, length, height, angle)
            x0, y0, x1, y1 = rect.bounds()
            if (
                x1 < cells[0] * CELL
                or x0 > cells[2] * CELL
                or y1 < cells[1] * CELL
                or y0 > cells[3] * CELL
            ):
                continue
            cut = (left and x0 < left + 3) or (top and y0 < top + 2)
            cut = (
                cut
                or (right < columns * CELL and x1 > right - 3)
                or (bottom < rows * CELL and y1 > bottom - 2)
            )
            if cut and score > 0.5 and margin == _MARGIN:
                return self._detect_in(level, cells, 4 * _MARGIN)
            sides = (side / level.scale for side in (rect.x, rect.y, length, height))
            words.append(FoundWord(Rect(*sides, angle), score))  # type: ignore[call-arg]
        return words


def _aligned(start: int, stop: int, count: int) -> tuple[int, int]:
    """Widen a range of cells to whole detector blocks, and return it in pixels."""
    start, stop = max(start, 0), min(stop, count)
    if (stop - start) % 2:
        start, stop = (start, stop + 1) if stop < count else (start - 1, stop)
    return start * CELL, stop * CELL


def _best_of(usual: list[FoundWord], other: list[FoundWord], bias: float = 0.0) -> list[FoundWord]:
    """Where the words of two scales overlap, keep those of the scale that is surer of them."""
    kept, index = dict.fromkeys(usual), RectIndex((word.rect, word) for word in usual)
    for word in other:
        near = dict.fromkeys(w for w in index.near(word.rect) if w in kept)
        rivals = [w for w in near if w.rect.overlap(word.rect) > 0.5 and not w.lies_over(word.rect)]
        covered = sum(w.score * word.rect.share_inside(w.rect) for w in rivals)
        if word.score + bias > min(covered, 1):
            for rival in rivals:
                del kept[rival]
            kept[word] = None
            index.add(word.rect, word)
    return list(kept)
