"""The detector's 35 anchors, and how its offsets turn them into word boxes.

A box is (centre x, centre y, length, height, angle). Length runs along the text; the angle is in
radians, clockwise. An anchor is laid along the angle that the network predicts for its cell.
"""

import numpy as np

from vidtext.inference.pixels import Floats

STRIDE = 8
HEIGHTS = (7, 12, 21, 38, 70)
RATIOS = (0.5, 1, 1.8, 3, 4.8, 7.5, 12)
ANCHORS = np.array([(h * ratio, h) for h in HEIGHTS for ratio in RATIOS], np.float32)
OFFSET_UNIT = 0.25  # Offsets are (along, across, log length, log height) over this.
ROI_ROWS, ROI_COLUMNS = 3, 8
_ROI_GRID = np.meshgrid(
    *(np.linspace(-0.5, 0.5, n, dtype=np.float32) for n in (ROI_COLUMNS, ROI_ROWS))
)
_BLOCK = 24


def shifted(boxes: Floats, offsets: Floats) -> Floats:
    """Apply offsets, each in its box's own frame."""
    x, y, length, height, angle = boxes.T
    along, across, longer, taller = (offsets[:, :4] * OFFSET_UNIT).clip(-3, 3).T
    along, across = along * length, across * height
    cos, sin = np.cos(angle), np.sin(angle)
    centre = x + along * cos - across * sin, y + along * sin + across * cos
    return np.stack([*centre, length * np.exp(longer), height * np.exp(taller), angle], 1)


def proposals(
    cells: np.ndarray, anchors: np.ndarray, columns: int, directions: Floats, offsets: Floats
) -> Floats:
    """Decode the chosen cells and anchors. A direction is (cos, sin) of twice the angle."""
    x, y = (cells % columns + 0.5) * STRIDE, (cells // columns + 0.5) * STRIDE
    angle = np.arctan2(directions[:, 1], directions[:, 0]) / 2
    # These offsets follow the picture's axes, so that they do not flip sign at 90 degrees.
    right, down, longer, taller = offsets.T
    cos, sin = np.cos(angle), np.sin(angle)
    own = np.stack([right * cos + down * sin, down * cos - right * sin, longer, taller], 1)
    return shifted(np.column_stack([x, y, ANCHORS[anchors], angle]).astype(np.float32), own)


def roi_points(boxes: Floats) -> Floats:
    """Return where RoIAlign samples each box, as (N, rows * columns, 2) pixels."""
    x, y, length, height, angle = boxes.T[..., None]
    u, v = _ROI_GRID
    # Reach past the ends, so that the head sees whether the word goes on.
    along, across = u.ravel() * (length + 0.8 * height), v.ravel() * 1.1 * height
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([x + along * cos - across * sin, y + along * sin + across * cos], 2).astype(
        np.float32
    )


def overlaps(first: Floats, second: Floats) -> Floats:
    """Approximate each pair's IoU in the frame of the first; exact where their angles agree.

    `second` is one list of boxes for all, or a list for each box of `first`.
    """
    x, y, length, height, angle = first.T[..., None]
    dx, dy = second[..., 0] - x, second[..., 1] - y
    cos, sin = np.cos(angle), np.sin(angle)
    crosswise = np.abs(np.sin(second[..., 4] - angle)) > 0.707
    other_length = np.where(crosswise, second[..., 3], second[..., 2])
    other_height = np.where(crosswise, second[..., 2], second[..., 3])
    shared = _shared(length, other_length, dx * cos + dy * sin) * _shared(
        height, other_height, dy * cos - dx * sin
    )
    return shared / (length * height + other_length * other_height - shared + 1e-6)


def _shared(first: Floats, second: Floats, apart: Floats) -> Floats:
    shared = np.minimum((first + second) / 2 - np.abs(apart), np.minimum(first, second))
    return np.maximum(shared, 0)  # Quicker than np.clip.


def suppress(boxes: Floats, scores: Floats, threshold: float) -> np.ndarray:
    """Plain non-maximum suppression. Returns the indices kept, best first."""
    order, kept = np.argsort(-scores), []
    # A block at a time: one matrix for all would grow with the square of a dense page's words.
    while order.size:
        block = order[:_BLOCK]
        clashes, alive = (
            overlaps(boxes[block], boxes[order]) >= threshold,
            np.ones(len(order), bool),
        )
        for position, index in enumerate(block):
            if alive[position]:
                kept.append(index)
                alive &= ~clashes[position]
        order = order[len(block) :][alive[len(block) :]]
    return np.array(kept, int)


def soft_suppress(boxes: Floats, scores: Floats, floor: float) -> tuple[Floats, Floats]:
    """Linear Soft-NMS: an overlapped box loses score in proportion, and goes below `floor`."""
    boxes, scores = boxes[scores >= floor], scores[scores >= floor]
    overlap, kept, final = overlaps(boxes, boxes), [], []
    decay = np.where(overlap > 0.2, 1 - overlap, 1)
    while scores.size and scores[best := scores.argmax()] >= floor:
        kept.append(best)
        final.append(scores[best])
        scores = scores * decay[best]
        scores[best] = 0
    return boxes[kept], np.array(final, np.float32)
