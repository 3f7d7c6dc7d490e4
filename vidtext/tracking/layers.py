"""Works on the pixels of rows that lie on each other: compares their lettering, and erases one."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from vidtext.geometry import Pose, Rect
from vidtext.inference.pixels import Floats, Mask, Pixels
from vidtext.media.frame import Frame
from vidtext.recognition.read import part_under
from vidtext.selection.select import change
from vidtext.tracking import parameters as p
from vidtext.tracking.observation import Observation
from vidtext.tracking.strokes import boundary_pairs


class Lettering(NamedTuple):
    """What the letters of one row have in common."""

    rect: Rect
    baseline: float
    ink: Floats
    rim: Floats  # The colour just outside the strokes: an outline's, or the ground's.

    @classmethod
    def of(cls, seen: Observation, pixels: Pixels, corner: complex = 0j) -> Lettering | None:
        """`pixels` are a part of the frame, from `corner` on. None if the row has no strokes."""
        left, top = int(corner.real), int(corner.imag)
        _, xs, ys = boundary_pairs(seen, (top + len(pixels), left + pixels.shape[1]))
        if not xs.size:
            return None
        ink, rim = pixels[np.maximum(ys - top, 0), np.maximum(xs - left, 0)].astype(np.float32)
        contrast = abs(ink - rim).sum(1)
        hit = contrast >= np.median(contrast)  # The others have missed a thin stroke.
        # Descenders are few, so the strokes' lower edges gather at the baseline.
        feet = ys[0, (ys[1] > ys[0]) & (ys[0] > seen.rect.y)]
        baseline = np.convolve(np.bincount(feet, minlength=3), (1, 2, 1), "same").argmax()
        return cls(seen.rect, float(baseline), ink[hit].mean(0), rim[hit].mean(0))

    def moved(self, shift: complex) -> Lettering:
        rect = self.rect.moved(shift.real, shift.imag)
        return self._replace(rect=rect, baseline=self.baseline + shift.imag)

    def is_off_line(self, other: Lettering) -> bool:
        lower = min(self.rect.height, other.rect.height)
        return abs(self.baseline - other.baseline) > max(p.OFF_LINE * lower, p.NUDGE)

    def colours_differ(self, other: Lettering) -> list[bool]:
        """For the ink, and for the rim."""
        apart = np.abs([self.ink - other.ink, self.rim - other.rim]).max(1)
        return [bool(levels > p.OTHER_INK) for levels in apart]


class Cutout:
    """A level row's pixels, from a time when nothing lay on it."""

    def __init__(self, frame: Frame, seen: Observation, pose: Pose) -> None:
        margin = 0.05 * seen.rect.height + 1.5  # For an outline, but short of the next row.
        pixels, left, top = part_under(frame.colour, seen.rect.grown(margin, margin))
        self._pixels, self._corner = pixels.copy(), complex(left, top)
        self._seen, self._pose, self.symbols = seen, pose, seen.text.symbols

    def fits(self, pose: Pose) -> bool:
        """Whether the row has only shifted since, without a zoom or roll."""
        return abs(pose.turn / self._pose.turn - 1) * self._seen.rect.length < 2

    def lettering(self, pose: Pose) -> Lettering | None:
        then = Lettering.of(self._seen, self._pixels, self._corner)
        return then and then.moved(self._shift(pose))

    def erase(self, picture: Pixels, pose: Pose) -> None:
        """Paint the ground over what still shows of the row."""
        corner = self._corner + (shift := self._shift(pose))
        left, top = round(corner.real), round(corner.imag)
        then = self._pixels[max(-top, 0) :, max(-left, 0) :]
        now = picture[max(top, 0) :, max(left, 0) :][: len(then), : then.shape[1]]
        if not now.size:
            return
        then = then[: len(now), : now.shape[1]]
        # A row that has moved by a part of a pixel has other shades at its edges.
        nearest = now.clip(*_extremes(then)) if shift else then
        is_new = change(now, nearest).max(2) > p.SAME_PIXEL
        is_new &= _blurred(_blurred(is_new, 1) > 0.6, 1) > 0  # Thin specks are the codec's.
        # Where the new letters cross the old in a like colour, nothing has changed: close the gaps.
        reach = max(round(0.08 * self._seen.rect.height), 1)
        on_top = _blurred(_blurred(is_new, reach) > 0, reach) == 1
        ground = np.median(then[[0, -1]], axis=(0, 1)).astype(np.uint8)
        was_ink = _blurred(change(then, ground).max(2) > p.SAME_PIXEL / 2, 1) > 0
        now[was_ink & ~on_top] = ground

    def _shift(self, pose: Pose) -> complex:
        centre = self._seen.rect.centre
        return pose(self._pose.inverse()(centre)) - centre


def _extremes(pixels: Pixels) -> tuple[Pixels, Pixels]:
    image = Image.fromarray(pixels)
    low, high = (image.filter(kind(3)) for kind in (ImageFilter.MinFilter, ImageFilter.MaxFilter))
    return np.asarray(low), np.asarray(high)


def _blurred(mask: Mask, reach: int) -> Floats:
    """Return the share of the pixels within `reach` of each that are marked."""
    image = Image.fromarray(mask * np.uint8(255)).filter(ImageFilter.BoxBlur(reach))
    return np.asarray(image) / np.float32(255)


def is_centred(rect: Rect, frame: Frame) -> bool:
    return abs(rect.x / frame.width - 0.5) < p.CENTRED
