"""How the picture moved between two frames. All rows share this, and it is worked out on demand.

These are only guesses, made on thumbnails: each row checks them against its own strokes.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from vidtext.geometry import Pose, Rect, cells_near
from vidtext.inference.pixels import Floats
from vidtext.media.frame import Frame

_PEAKS, _LEAST_PEAK = 3, 0.04
_BLOCK = 8  # Thumbnail pixels. The camera's motion is fitted to one point of each block.
_LEAST_GRADIENT = 1.5
_FEWEST_POINTS, _LEAST_SPREAD = 40, 0.3
_ITERATIONS = 5
_ROWS_OF_A_PAGE = 6
_WELL_EXPLAINED, _EXPLAINED = 0.8, 0.5  # Shares of the points.


class Motion:
    def __init__(self, before: Frame, after: Frame, text: Callable[[], list[Rect]]) -> None:
        """`text` gives the places of known text, which may move unlike the picture."""
        self._before, self._after, self._text = before.thumbnail, after.thumbnail, text
        height, width = self._after.shape
        self._unit = after.width / width, after.height / height
        self.taken: list[Pose] = []  # Shifts that rows have made, which their neighbours try first.

    @property
    def precision(self) -> int:
        """How many pixels a guess may be out."""
        return round(max(self._unit) / 2) + 1

    @cached_property
    def is_page(self) -> bool:
        """Whether there are so many rows that a scroll may put one like it in a row's place."""
        return len(self._text()) >= _ROWS_OF_A_PAGE

    @cached_property
    def shifts(self) -> list[Pose]:
        """Shifts of any size by some part of the picture, such as a pane: phase correlation."""
        before, after = (np.fft.rfft2(_tapered(pixels)) for pixels in (self._before, self._after))
        cross = after * before.conj()
        surface = np.fft.irfft2(cross / (np.abs(cross) + 1e-3), self._after.shape)
        surface[0, 0] = 0  # What stood still.
        (height, width), found = surface.shape, []
        for _ in range(_PEAKS):
            row, column = divmod(int(surface.argmax()), width)
            if surface[row, column] < _LEAST_PEAK:
                break
            around = np.ix_(
                np.arange(row - 1, row + 2) % height, np.arange(column - 1, column + 2) % width
            )
            mass = np.maximum(surface[around], 0)
            surface[around] = 0
            dx = (column + width // 2) % width - width // 2 + mass.sum(0) @ [-1, 0, 1] / mass.sum()
            dy = (row + height // 2) % height - height // 2 + mass.sum(1) @ [-1, 0, 1] / mass.sum()
            # The spectrum cannot tell a long way down from the rest of the way up.
            for down in (dy, dy - np.sign(dy) * height)[: 1 + (abs(dy) > height / 8 > abs(dx))]:
                step = complex(round(dx * self._unit[0]), round(down * self._unit[1]))
                found.append(Pose(1, step))
        return found

    @cached_property
    def camera(self) -> Pose | None:
        """The pan, zoom and roll of the picture around the text; None if it has no one motion."""
        before = _smoothed(self._before)
        across, down = before[1:-1, 2:] - before[1:-1, :-2], before[2:, 1:-1] - before[:-2, 1:-1]
        rows, columns = self._features(np.abs(across) + np.abs(down))
        if (
            len(rows) < _FEWEST_POINTS
            or len(set(rows // _BLOCK)) < _LEAST_SPREAD * len(before) / _BLOCK
        ):
            return None
        points = (columns + 2) * self._unit[0] + 1j * (rows + 2) * self._unit[1]
        slopes = (
            across[rows, columns] / self._unit[0] + 1j * down[rows, columns] / self._unit[1]
        ) / 2
        shades, after = before[rows + 1, columns + 1], _smoothed(self._after)
        pose, share = self._fitted(Pose(), points, slopes, shades, after)
        if share < _WELL_EXPLAINED and self.shifts:
            other = self._fitted(self.shifts[0], points, slopes, shades, after)
            pose, share = max((pose, share), other, key=lambda fit: fit[1])
        return pose if share > _EXPLAINED else None

    def _features(self, gradient: Floats) -> tuple[np.ndarray, np.ndarray]:
        """Return the steepest point of each block that has no text."""
        shape = gradient.shape[0] // _BLOCK, gradient.shape[1] // _BLOCK
        grid = gradient[: shape[0] * _BLOCK, : shape[1] * _BLOCK].reshape(
            shape[0], _BLOCK, -1, _BLOCK
        )
        blocks = grid.swapaxes(1, 2).reshape(*shape, _BLOCK**2)
        size = _BLOCK * self._unit[0], _BLOCK * self._unit[1]
        free = (blocks.max(2) > 2 * _LEAST_GRADIENT) & ~cells_near(self._text(), shape, size, 1)
        rows, columns = np.nonzero(free)
        within = blocks[free].argmax(1)
        return rows * _BLOCK + within // _BLOCK, columns * _BLOCK + within % _BLOCK

    def _fitted(
        self, pose: Pose, points: np.ndarray, slopes: np.ndarray, shades: Floats, after: Floats
    ) -> tuple[Pose, float]:
        """Refine a pose by robust Lucas-Kanade steps. Also return the share of points it fits."""
        centre = points.mean()
        radius = np.abs(points - centre).mean()
        turning = slopes.conj() * (points - centre) / radius
        jacobian = np.stack([slopes.real, slopes.imag, turning.real, -turning.imag])
        allowed = 2 + 0.4 * np.abs(slopes) * max(self._unit)
        for _ in range(_ITERATIONS):
            moved = pose.turn * points + pose.shift
            errors = shades - _sampled(
                after, moved.real / self._unit[0] - 1, moved.imag / self._unit[1] - 1
            )
            weighted = jacobian / (allowed**2 + errors**2)
            dx, dy, zoom, roll = np.linalg.solve(
                weighted @ jacobian.T + 1e-3 * np.eye(4), weighted @ errors
            )
            turn = complex(zoom, roll) / radius
            pose = pose @ Pose(1 + turn, complex(dx, dy) - turn * centre)
            if abs(dx) + abs(dy) + abs(zoom) + abs(roll) < 0.05 * max(self._unit):
                break
        return Pose(complex(pose.turn), complex(pose.shift)), float(
            np.mean(np.abs(errors) < allowed)
        )


def _tapered(pixels: np.ndarray) -> Floats:
    """Take out the mean of the border, or the picture's own edges would pass for still ones."""
    return pixels - np.float32(pixels[[0, -1]].mean())


def _smoothed(pixels: np.ndarray) -> Floats:
    """Average each 2x2 pixels."""
    rows = np.add(pixels[1:], pixels[:-1], dtype=np.float32)
    return (rows[:, 1:] + rows[:, :-1]) / 4


def _sampled(picture: Floats, xs: np.ndarray, ys: np.ndarray) -> Floats:
    height, width = picture.shape
    xs, ys = xs.clip(0, width - 1.001), ys.clip(0, height - 1.001)
    columns, rows = xs.astype(np.intp), ys.astype(np.intp)
    right, down = xs - columns, ys - rows
    a, b, c, d = picture.take(rows * width + columns + np.array([[0], [1], [width], [width + 1]]))
    upper = a + right * (b - a)
    return upper + down * (c + right * (d - c) - upper)
