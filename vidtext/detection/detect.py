"""Runs the two stages of the Faster R-CNN word detector on one picture."""

import numpy as np

from vidtext.detection import anchors
from vidtext.inference.networks import Models
from vidtext.inference.pixels import Floats, Pixels, picture_batch

ALIGNMENT = 32  # A picture's sides must be multiples of this.
_FIRST_PROPOSALS = 100
_LEAST_FIT = 0.25


class Detector:
    def __init__(self, models: Models) -> None:
        self._body, self._roi, self._thresholds = (
            models.detector,
            models.detector_roi,
            models.thresholds,
        )

    def __call__(self, picture: Pixels, floor: float | None = None) -> tuple[Floats, Floats]:
        """Return word boxes (see `anchors`) and their scores, down to the score `floor`."""
        floor = self._thresholds.word if floor is None else floor
        least = np.array(min(self._thresholds.proposal, floor), np.float32)
        features, cells, chosen, scores, offsets, directions = self._body(
            picture_batch([picture]), least
        )
        if not cells.size:
            return np.zeros((0, 5), np.float32), np.zeros(0, np.float32)
        boxes = anchors.proposals(cells, chosen, features.shape[3], directions, offsets)
        boxes = boxes[anchors.suppress(boxes, scores, 0.6)]
        refined, ranks = [], []
        # Go on in hundreds for as long as they hold words: a dense slide has no cap.
        for start in range(0, len(boxes), _FIRST_PROPOSALS):
            batch, rank = self._refine(features, boxes[start : start + _FIRST_PROPOSALS], picture)
            refined.append(batch)
            ranks.append(rank)
            if rank.max() < floor:
                break
        return anchors.soft_suppress(np.concatenate(refined), np.concatenate(ranks), floor)

    def _refine(self, features: Floats, boxes: Floats, picture: Pixels) -> tuple[Floats, Floats]:
        grid = anchors.roi_points(boxes) / np.array(picture.shape[1::-1], np.float32) * 2 - 1
        output = self._roi(features, grid[None], boxes[None, :, 2:4])[0][0]
        boxes = anchors.shifted(boxes, output)
        boxes[:, 4] += output[:, 4] * anchors.OFFSET_UNIT
        fit, is_text = 1 / (1 + np.exp(-output[:, 5:].T.clip(-30, 30)))
        # Half a word, or two in one box, is still worth reading.
        return boxes, is_text * (_LEAST_FIT + (1 - _LEAST_FIT) * fit)
