"""A row's strokes as pairs of pixels, one just inside the ink and one just outside.

A pair is kept while its contrast lasts. That holds whatever moves behind the text, and fails
within one character's width when that character changes.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vidtext.inference.pixels import STRIP_HEIGHT, Mask, Pixels
from vidtext.recognition.read import Reading

Shift = tuple[int, int]
_CELL = 16  # Strip pixels: about one character.
_PAIRS_PER_CELL = 30
_SEARCH_PAIRS = 64
_FEWEST_PAIRS = 6


@dataclass(frozen=True)
class Match:
    lost: Mask
    visible: Mask | None  # None when every pair is inside the frame.
    share: float  # Kept, of the visible.
    strength: float  # The present contrast over the original.


class Strokes:
    def __init__(self, grey: Pixels, reading: Reading, walls: Shift | None = None) -> None:
        """`walls` are the columns beyond which the row is out of sight; by default, the frame's."""
        self.walls = walls or (0, grey.shape[1])
        columns, self._xs, self._ys = _boundary_pairs(reading, grey.shape)
        inside, outside = grey[self._ys, self._xs].astype(np.int16)
        contrast = inside - outside
        self._sign = 1 if contrast.sum() >= 0 else -1
        contrast *= self._sign
        strong = (
            np.flatnonzero(contrast >= max(6, 0.45 * np.sort(contrast)[3 * len(contrast) // 4]))
            if contrast.size
            else columns
        )
        strong = strong[np.argsort(columns[strong], kind="stable")]
        budget = _PAIRS_PER_CELL * (reading.ink.shape[1] // _CELL + 1)
        chosen = strong[np.linspace(0, len(strong) - 1, min(len(strong), budget)).astype(int)]
        self._xs, self._ys = self._xs[:, chosen], self._ys[:, chosen]
        self._inside, self._contrast = inside[chosen], contrast[chosen]
        self._cells = columns[chosen] // _CELL
        self._cell_sizes = np.maximum(np.bincount(self._cells), 16)
        self.along = self._xs[0] * np.cos(reading.strip.angle) + self._ys[0] * np.sin(
            reading.strip.angle
        )
        self.usable = len(chosen) >= _FEWEST_PAIRS
        self._total_contrast = int(self._contrast.sum())
        self.contrast = self._total_contrast / max(len(chosen), 1)
        self.ink = int(self._inside.sum()) / max(len(chosen), 1)  # Its grey level.
        if self.usable:
            self._bounds = (
                int(self._xs.min()),
                int(self._ys.min()),
                int(self._xs.max()) + 1,
                int(self._ys.max()) + 1,
            )
            left, top, right, _ = self._bounds
            self._flat = (self._ys - top) * (right - left) + self._xs - left
        self._last: tuple[bytes, Match] | None = None

    def match(self, grey: Pixels, shift: Shift = (0, 0)) -> Match:
        """Compare with a frame, taking the strokes to have moved by `shift`."""
        if not self.usable:
            return Match(np.ones(len(self._cells), bool), None, 0.0, 0.0)
        (left, top, right, bottom), (dx, dy) = self._bounds, shift
        first, last = self.walls
        if left + dx < first or right + dx > last or top + dy < 0 or bottom + dy > grey.shape[0]:
            return self._judge(*self._gather(grey, self._xs + dx, self._ys + dy))
        values = grey[top + dy : bottom + dy, left + dx : right + dx].take(self._flat)
        key = values.tobytes()
        if self._last is None or self._last[0] != key:
            self._last = key, self._judge(values, None)
        return self._last[1]

    def _judge(self, values: Pixels, visible: Mask | None) -> Match:
        inside, outside = values.astype(np.int16)
        contrast = (inside - outside) * self._sign
        # Ink that has kept its shade still counts over a background that has come close to it.
        steady = (abs(inside - self._inside) * 7 < self._contrast) & (contrast * 8 > self._contrast)
        lost = (contrast * 5 < self._contrast * 2) & ~steady
        count = len(lost)
        if visible is not None:
            lost &= visible
            count = int(np.count_nonzero(visible))
        share = (
            1 - np.count_nonzero(lost) / count
            if count >= max(_FEWEST_PAIRS, len(lost) // 8)
            else 0.0
        )
        return Match(lost, visible, float(share), int(contrast.sum()) / self._total_contrast)

    def worst_cell(self, lost: Mask) -> float:
        """Return the largest share of pairs lost within one character's width."""
        counts = np.bincount(self._cells[lost], minlength=len(self._cell_sizes))
        return float((counts / self._cell_sizes).max(initial=0))

    def within(self, span: tuple[float, float]) -> Mask:
        """Select the pairs in a span along the row, as it lay when these strokes were taken."""
        return (self.along >= span[0] - 1) & (self.along <= span[1] + 1)

    def search(self, grey: Pixels, around: Shift, reach: int, pairs: Mask | None = None) -> Shift:
        """Return the shift that fits best: within 2 pixels, or up to `reach` along either axis."""
        chosen = np.arange(len(self._cells)) if pairs is None else np.flatnonzero(pairs)
        if len(chosen) < _FEWEST_PAIRS:
            return around
        chosen = chosen[:: -(-len(chosen) // _SEARCH_PAIRS)]
        steps, reluctance = _search_pattern(reach)
        shifts = steps + around
        xs, ys = (
            self._xs[:, None, chosen] + shifts[:, :1],
            self._ys[:, None, chosen] + shifts[:, 1:],
        )
        values, visible = self._gather(grey, xs, ys)
        ratios = (values[0].astype(np.int16) - values[1]) * (
            np.float32(self._sign) / self._contrast[chosen]
        )
        fits = (ratios.clip(0, 1) * visible).sum(1) / np.maximum(visible.sum(1), len(chosen) / 4)
        dx, dy = shifts[(fits - reluctance).argmax()].tolist()
        return dx, dy

    def _gather(self, grey: Pixels, xs: np.ndarray, ys: np.ndarray) -> tuple[Pixels, Mask]:
        safe_xs = np.minimum(np.maximum(xs, self.walls[0]), self.walls[1] - 1)
        safe_ys = np.minimum(np.maximum(ys, 0), grey.shape[0] - 1)
        inside = (safe_xs == xs) & (safe_ys == ys)
        return grey[safe_ys, safe_xs], inside[0] & inside[1]


@cache
def _search_pattern(reach: int) -> tuple[np.ndarray, np.ndarray]:
    near = min(reach, 5)
    steps = {(x, y) for x in range(-near, near + 1) for y in range(-near, near + 1)}
    steps |= {(x, 0) for x in range(-reach, reach + 1)} | {
        (0, y) for y in range(-min(reach, 24), min(reach, 24) + 1)
    }
    array = np.array(sorted(steps))
    return array, 0.004 * np.sqrt(np.abs(array).sum(1))


def _boundary_pairs(
    reading: Reading, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each pair's strip column, and the (2, pairs) frame coordinates of its two pixels."""
    strip, ink = reading.strip, reading.ink
    along, across = strip.length / ink.shape[1], strip.height / STRIP_HEIGHT
    if reading.words:
        start = strip.spans(strip.angle)[0][0]
        first, last = (round((end - start) / along) for end in reading.rect.spans(strip.angle)[0])
        ink = ink.copy()
        ink[:, : max(first, 0)] = ink[:, last:] = 0
    solid = ink > min(0.55, 0.7 * ink.max())
    right, down = (min(max(2, round(1.6 / scale)), 7) for scale in (along, across))
    empty = np.ones((STRIP_HEIGHT + 2 * down, ink.shape[1] + 2 * right), bool)
    empty[down:-down, right:-right] = ink < 0.35
    pairs = []
    for dx, dy in ((right, 0), (-right, 0), (0, down), (0, -down)):
        beyond = empty[down + dy : down + dy + STRIP_HEIGHT, right + dx : right + dx + ink.shape[1]]
        rows, columns = np.divmod(np.flatnonzero(solid & beyond), ink.shape[1])
        pairs.append(np.array([[columns, columns + dx], [rows, rows + dy]]))
    columns, rows = np.concatenate(pairs, 2)
    points = strip.point(
        (columns + 0.5 - ink.shape[1] / 2) * along, (rows + 0.5 - STRIP_HEIGHT / 2) * across
    )
    xs, ys = np.floor(points).astype(np.intp)
    inside = ((xs >= 0) & (xs < shape[1]) & (ys >= 0) & (ys < shape[0])).all(0)
    return columns[0, inside], xs[:, inside], ys[:, inside]
