"""A row's strokes as pairs of pixels, one just inside the ink and one just outside.

A pair is kept while its contrast lasts. That holds whatever moves behind the text, and fails
within one character's width when that character changes.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from vidtext.geometry import STILL, Pose, Rect, Span
from vidtext.inference.pixels import Floats, Mask, Pixels
from vidtext.tracking.observation import Observation
from vidtext.tracking.parameters import ALARM_LOSS, SAME_PIXEL

_CELL = 16  # Pixels of the recognizer's strip: about one character.
_PAIRS_PER_CELL = 30
_SEARCH_PAIRS = 64
_FEWEST_PAIRS = 6
_KEPT_CONTRAST = 0.4
_FAINTEST = 0.4  # The test adapts to a row that fades or blurs as a whole, down to this strength.


class Match(NamedTuple):
    lost: Mask
    share: float  # Kept, of the pairs inside the frame.
    strength: float  # Their present contrast over the original.


class Strokes:
    NOTHING = Match(np.zeros(0, bool), 0.0, 0.0)

    def __init__(self, grey: Pixels, observation: Observation) -> None:
        columns, xs, ys = boundary_pairs(observation, grey.shape)
        inside, outside = grey[ys, xs].astype(np.int16)
        contrast = inside - outside
        if contrast.sum() < 0:  # Dark ink: let the first of each pair be the lighter.
            xs, ys, contrast, self._ink_side = xs[::-1], ys[::-1], -contrast, 1
        else:
            self._ink_side = 0
        least = max(6, 0.45 * np.sort(contrast)[3 * len(contrast) // 4]) if contrast.size else 0
        strong = np.flatnonzero(contrast >= least)
        strong = strong[np.argsort(columns[strong], kind="stable")]
        budget = _PAIRS_PER_CELL * (observation.reading.ink.shape[1] // _CELL + 1)
        chosen = strong[np.linspace(0, len(strong) - 1, min(len(strong), budget)).astype(int)]
        self._xs, self._ys = xs[:, chosen], ys[:, chosen]
        self._points = self._xs + 1j * self._ys
        self._inside, self._contrast = inside[chosen], contrast[chosen]
        self._cells = columns[chosen] // (_CELL // 2)  # Halves, so that cells can overlap.
        halves = np.bincount(self._cells, minlength=2)
        self._cell_sizes = np.maximum(halves[1:] + halves[:-1], 24)
        strip = observation.reading.strip
        start, step = (
            strip.spans(strip.angle)[0][0],
            strip.length / observation.reading.ink.shape[1],
        )
        self._along = start + (columns[chosen] + 0.5) * step
        self.usable = len(chosen) >= _FEWEST_PAIRS
        self._total_contrast = int(self._contrast.sum())
        self.contrast = self._total_contrast / max(len(chosen), 1)
        self.ink = int(self._inside.sum()) / max(len(chosen), 1)  # Its grey level.
        if self.usable:
            left, top = int(self._xs.min()), int(self._ys.min())
            self._bounds = left, top, int(self._xs.max()) + 1, int(self._ys.max()) + 1
            self._flat = (self._ys - top) * (self._bounds[2] - left) + self._xs - left
        self._last: tuple[bytes, Match] | None = None
        self._showing: Mask | None = None

    def within(self, rects: list[Rect], drift: Pose) -> Mask:
        """Mark the pairs that lie in any of some level rectangles."""
        points = drift.turn * self._points[0] + drift.shift
        apart = [(points - rect.centre, rect) for rect in rects]
        inside = [(abs(z.real) < r.length / 2) & (abs(z.imag) < r.height / 2) for z, r in apart]
        return np.logical_or.reduce(inside)

    def hide(self, pairs: Mask | None) -> None:
        """Leave these pairs out of every match from now on, as if they were outside the frame."""
        self._showing, self._last = None if pairs is None else ~pairs, None

    @property
    def are_hidden(self) -> bool:
        return self._showing is not None

    def altered(self, grey: Pixels, drift: Pose) -> Mask:
        """Mark the pairs in which either pixel has another shade than it had."""
        values, _ = _gather(grey, *_rounded(drift.turn * self._points + drift.shift))
        ink, beside = values[:: 1 - 2 * self._ink_side].astype(np.int16)
        was_beside = self._inside + (2 * self._ink_side - 1) * self._contrast
        return np.maximum(abs(ink - self._inside), abs(beside - was_beside)) > SAME_PIXEL

    def match(self, grey: Pixels, drift: Pose = STILL) -> Match:
        """Compare with a frame, taking the strokes to have moved by `drift`."""
        if not self.usable:
            return Match(np.ones(len(self._cells), bool), 0.0, 0.0)
        (left, top, right, bottom), (height, width) = self._bounds, grey.shape
        dx, dy = round(drift.shift.real), round(drift.shift.imag)
        if drift.turn != 1 or not (-left <= dx <= width - right and -top <= dy <= height - bottom):
            values, visible = _gather(grey, *_rounded(drift.turn * self._points + drift.shift))
            return self._judge(values, None if visible.all() else visible)
        values = grey[top + dy : bottom + dy, left + dx : right + dx].take(self._flat)
        key = values.tobytes()
        if self._last is None or self._last[0] != key:
            self._last = key, self._judge(values, None)
        return self._last[1]

    def _judge(self, values: Pixels, visible: Mask | None) -> Match:
        shades = values.astype(np.int16)
        contrast, count, total = shades[0] - shades[1], len(self._cells), self._total_contrast
        fewest = max(_FEWEST_PAIRS, count // 8)
        if self._showing is not None:
            visible = self._showing if visible is None else visible & self._showing
            fewest = _PAIRS_PER_CELL
        if visible is not None:
            count, total = int(np.count_nonzero(visible)), int(self._contrast[visible].sum())
            if count < fewest:
                return Match(visible, 0.0, 0.0)
            contrast *= visible
        strength = int(contrast.sum()) / total
        lost = contrast < self._contrast * np.float32(
            _KEPT_CONTRAST * min(max(strength, _FAINTEST), 1)
        )
        if visible is not None:
            lost &= visible
        if np.count_nonzero(lost):
            # Ink that has kept its shade still counts over a background that has come close to it.
            shifted = abs(shades[self._ink_side] - self._inside) * 7 >= self._contrast
            lost &= shifted | (contrast * 8 <= self._contrast)
        return Match(lost, 1 - int(np.count_nonzero(lost)) / count, strength)

    def fading(self, grey: Pixels, drift: Pose) -> float:
        """Return how far most of the ink has left its shade, as a share of its contrast."""
        ink, _ = _gather(grey, *_rounded(drift.turn * self._points + drift.shift))
        moved = np.sort(abs(ink[self._ink_side] - self._inside) / self._contrast)
        return float(moved[len(moved) // 3])

    def worst_cell(self, lost: Mask) -> float:
        """Return the largest share of pairs lost within one character's width."""
        halves = np.bincount(self._cells[lost], minlength=len(self._cell_sizes) + 1)
        return float(((halves[1:] + halves[:-1]) / self._cell_sizes).max())

    def is_exact(self, match: Match) -> bool:
        """Whether not even one character differs."""
        return match.share == 1 or (match.share > 0.9 and self.worst_cell(match.lost) < ALARM_LOSS)

    def losses(self, lost: Mask, spans: list[Span]) -> Floats:
        """Return the share lost in each stretch of the row; NaN where it has no pairs."""
        first, last = np.searchsorted(self._along, np.reshape(spans, (-1, 2))).T
        running = np.concatenate([[0], np.cumsum(lost)])
        return (running[last] - running[first]) / np.where(last - first > 2, last - first, np.nan)

    def search(self, grey: Pixels, around: Pose, reach: int, span: Span | None = None) -> Pose:
        """Shift `around` by up to `reach` pixels, to where the strokes (in `span`) fit best."""
        first, last = np.searchsorted(self._along, span) if span else (0, len(self._along))
        if last - first < _FEWEST_PAIRS:
            return around
        chosen = np.s_[first : last : -(-(last - first) // _SEARCH_PAIRS)]
        xs, ys = _rounded(around.turn * self._points[:, chosen] + around.shift)
        steps, reluctance = _search_pattern(reach)
        values, visible = _gather(grey, xs[:, None] + steps[:, :1], ys[:, None] + steps[:, 1:])
        ratios = (values[0].astype(np.float32) - values[1]) / self._contrast[chosen]
        fits = (ratios.clip(0, 1) * visible).sum(1) / np.maximum(visible.sum(1), xs.shape[1] / 4)
        return around.moved(complex(*steps[(fits - reluctance).argmax()]))


def _rounded(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.rint(points.real).astype(np.intp), np.rint(points.imag).astype(np.intp)


def _gather(grey: Pixels, xs: np.ndarray, ys: np.ndarray) -> tuple[Pixels, Mask]:
    safe_xs = np.minimum(np.maximum(xs, 0), grey.shape[1] - 1)
    safe_ys = np.minimum(np.maximum(ys, 0), grey.shape[0] - 1)
    inside = (safe_xs == xs) & (safe_ys == ys)
    return grey[safe_ys, safe_xs], inside[0] & inside[1]


@cache
def _search_pattern(reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Every step nearby, and the longer ones along either axis. Short steps win ties."""
    near = range(-min(reach, 6), min(reach, 6) + 1)
    steps = {(x, y) for x in near for y in near}
    steps |= {step for far in range(-reach, reach + 1) for step in ((far, 0), (0, far // 2))}
    array = np.array(sorted(steps))
    return array, 0.004 * np.sqrt(np.abs(array).sum(1))


def boundary_pairs(
    observation: Observation, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each pair's strip column, and the (2, pairs) frame coordinates of its two pixels."""
    strip, ink = observation.reading.strip, observation.reading.ink
    height, width = ink.shape
    along, across = strip.length / width, strip.height / height
    if observation.text.candidates:
        start = strip.spans(strip.angle)[0][0]
        first, last = (round((end - start) / along) for end in observation.text.rect.spans(0)[0])
        ink = ink.copy()
        ink[:, : max(first, 0)] = ink[:, last:] = 0
    solid = ink > min(0.55, 0.7 * ink.max())
    right, down = (min(max(2, round(1.6 / scale)), 7) for scale in (along, across))
    empty = np.ones((height + 2 * down, width + 2 * right), bool)
    empty[down:-down, right:-right] = ink < 0.35
    pairs = []
    for dx, dy in ((right, 0), (-right, 0), (0, down), (0, -down)):
        beyond = empty[down + dy : down + dy + height, right + dx : right + dx + width]
        rows, columns = np.divmod(np.flatnonzero(solid & beyond), width)
        pairs.append(np.array([[columns, columns + dx], [rows, rows + dy]]))
    columns, rows = np.concatenate(pairs, 2)
    points = strip.point((columns + 0.5 - width / 2) * along, (rows + 0.5 - height / 2) * across)
    xs, ys = np.floor(points).astype(np.intp)
    inside = ((xs >= 0) & (xs < shape[1]) & (ys >= 0) & (ys < shape[0])).all(0)
    return columns[0, inside], xs[:, inside], ys[:, inside]
