"""Anchor matching and the losses of the detector's two stages."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.detector.network import Detector
from models.synth.scenes import Scene
from models.training.supply import Batch
from vidtext.detection import anchors
from vidtext.detection.anchors import ANCHORS, OFFSET_UNIT, STRIDE
from vidtext.inference.pixels import Floats, centred

_ANCHORS_PER_WORD = 12
_PROPOSALS_PER_PICTURE = 32


def cell_offsets(words: Floats, rows: int, columns: int, stride: int) -> tuple[Floats, Floats]:
    """Return each word's offset from each cell's centre, along and across the word."""
    y, x = (np.indices((rows, columns), np.float32).reshape(2, -1) + 0.5) * stride
    dx, dy, cos, sin = (
        words[:, :1] - x,
        words[:, 1:2] - y,
        np.cos(words[:, 4:]),
        np.sin(words[:, 4:]),
    )
    return dx * cos + dy * sin, dy * cos - dx * sin


def covered_cells(words: Floats, rows: int, columns: int, stride: int, reach: float) -> np.ndarray:
    """Mark the cells whose centre is within `reach` pixels of a word."""
    along, across = cell_offsets(words, rows, columns, stride)
    near = (abs(along) < words[:, 2:3] / 2 + reach) & (abs(across) < words[:, 3:4] / 2 + reach)
    return np.asarray(near.any(0)).reshape(rows, columns)


def collate(scenes: list[Scene]) -> Batch:
    rows, columns = (side // STRIDE for side in scenes[0].pixels.shape[:2])
    words: list[tuple[float, ...]] = []
    matches = []
    for picture, scene in enumerate(scenes):
        for cell, anchor, word in _match(scene.words, rows, columns):
            matches.append((picture, cell, anchor, len(words) + word))
        words += [(*word, picture) for word in scene.words]
    return (
        torch.from_numpy(centred([scene.pixels for scene in scenes])).permute(0, 3, 1, 2),
        torch.tensor(words, dtype=torch.float32).reshape(-1, 6),
        torch.tensor(matches, dtype=torch.long).reshape(-1, 4),
        torch.from_numpy(
            np.stack([covered_cells(s.ignored, rows, columns, STRIDE, 4) for s in scenes])
        ),
    )


def _match(words: Floats, rows: int, columns: int) -> list[tuple[int, int, int]]:
    """Give each word the anchors that fit it best when laid along it."""
    claims: dict[tuple[int, int], tuple[float, int]] = {}
    for index, (word, along, across) in enumerate(
        zip(words, *cell_offsets(words, rows, columns, STRIDE), strict=True)
    ):
        distance = np.hypot(along / (word[2] + 8), across / (word[3] + 8))
        cells = np.argpartition(distance, 16)[:16]
        apart = np.abs(np.stack([along[cells], across[cells]], 1))[:, None]
        shared = np.clip((ANCHORS + word[2:4]) / 2 - apart, 0, np.minimum(ANCHORS, word[2:4])).prod(
            2
        )
        fit = shared / (ANCHORS.prod(1) + word[2] * word[3] - shared) - 0.1 * distance[cells, None]
        for flat in np.argsort(-fit, axis=None)[:_ANCHORS_PER_WORD]:
            key = int(cells[flat // len(ANCHORS)]), int(flat % len(ANCHORS))
            claims[key] = max(claims.get(key, (-9, 0)), (float(fit.flat[flat]), index))
    return [(*key, index) for key, (_, index) in claims.items()]


def losses(network: Detector, batch: Batch) -> dict[str, Tensor]:
    pictures, words, matches, ignored = batch
    features, logits = network.body(pictures.contiguous(memory_format=torch.channels_last))
    with torch.autocast(pictures.device.type, enabled=False):  # Boxes need full precision.
        return _head_losses(network, features.float(), logits.float(), words, matches, ignored)


def _head_losses(
    network: Detector,
    features: Tensor,
    logits: Tensor,
    words: Tensor,
    matches: Tensor,
    ignored: Tensor,
) -> dict[str, Tensor]:
    by_cell = features.permute(0, 2, 3, 1).flatten(1, 2)
    logits = logits.permute(0, 2, 3, 1).flatten(1, 2)
    counted = ~ignored.flatten(1)
    first = _proposal_losses(network, by_cell, logits, words, matches, counted, features.shape[3])
    with torch.no_grad():
        boxes = _sample_proposals(network, by_cell, logits, words, counted, features.shape[3])
    return first | _roi_losses(network, features, boxes, words, ignored)


def _proposal_losses(
    network: Detector,
    by_cell: Tensor,
    logits: Tensor,
    words: Tensor,
    matches: Tensor,
    counted: Tensor,
    columns: int,
) -> dict[str, Tensor]:
    picture, cell, anchor, word = matches.T
    wanted, count = words[word], max(len(word), 100)
    offsets, directions = network.proposals(by_cell[picture, cell], anchor)
    centre = (torch.stack([cell % columns, cell // columns], 1) + 0.5) * STRIDE
    own = torch.cat([_into_frame(offsets[:, :2], wanted[:, 4]), offsets[:, 2:]], 1)
    sizes = torch.from_numpy(ANCHORS).to(logits.device)[anchor]
    overlap, generalized = _fit(
        own, sizes, _into_frame(wanted[:, :2] - centre, wanted[:, 4]), wanted[:, 2:4]
    )
    target = torch.zeros_like(logits)
    target[picture, cell, anchor] = overlap.detach().clamp(min=0.2)
    focal = functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
    focal = focal * (logits.sigmoid() - target).square() * (counted[..., None] | (target > 0))
    direction = torch.stack([torch.cos(2 * wanted[:, 4]), torch.sin(2 * wanted[:, 4])], 1)
    return {
        "anchors": 1.5 * focal.sum() / count,
        "boxes": (1 - generalized).sum() / count,
        "angles": 0.6
        * functional.smooth_l1_loss(directions, direction, reduction="sum", beta=0.05)
        / count,
    }


def _sample_proposals(
    network: Detector, by_cell: Tensor, logits: Tensor, words: Tensor, counted: Tensor, columns: int
) -> Floats:
    """Take some of each picture's best proposals, and its words, shaken."""
    best, anchor = logits.max(2)
    luck = torch.randn_like(best) * 0.7
    cells = (best + luck - 99 * ~counted).topk(_PROPOSALS_PER_PICTURE, 1).indices
    chosen = anchor.gather(1, cells).flatten()
    cell_features = by_cell.gather(1, cells[..., None].expand(-1, -1, by_cell.shape[2]))
    offsets, directions = network.proposals(cell_features.flatten(0, 1), chosen)
    cells_, chosen_, directions_, offsets_ = (
        t.cpu().numpy() for t in (cells.flatten(), chosen, directions, offsets)
    )
    boxes = anchors.proposals(cells_, chosen_, columns, directions_, offsets_).reshape(
        len(logits), -1, 5
    )
    truth = words.cpu().numpy()
    shaken = anchors.shifted(truth[:, :5], 0.45 * torch.randn(len(truth), 4).numpy())
    shaken[:, 4] += 0.04 * torch.randn(len(truth)).numpy()
    picture, rank = _places(truth)
    boxes[picture[rank < 8], -1 - rank[rank < 8]] = shaken[rank < 8]
    return boxes


def _places(words: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Return each word's picture, and its number among that picture's words."""
    picture = words[:, 5].astype(int)
    return picture, np.arange(len(words)) - picture.searchsorted(picture)


def _nearest_words(boxes: Floats, words: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each proposal's best word, their IoU, and the share of it that any words cover."""
    picture, rank = _places(words)
    ious = anchors.overlaps(words[:, :5], boxes[picture])
    area = (boxes[..., 2] * boxes[..., 3])[picture]
    table = np.zeros((2, len(boxes), rank.max(initial=0) + 1, boxes.shape[1]), np.float32)
    table[:, picture, rank] = ious, ious / (1 + ious) * (1 + words[:, 2:3] * words[:, 3:4] / area)
    by_rank = np.ones((*table.shape[1:3], 5), np.float32)
    by_rank[picture, rank] = words[:, :5]
    nearest = np.take_along_axis(by_rank, table[0].argmax(1)[..., None], 1)
    return nearest, table[0].max(1), table[1].sum(1)


def _roi_losses(
    network: Detector, features: Tensor, boxes: Floats, words: Tensor, ignored: Tensor
) -> dict[str, Tensor]:
    nearest, fits, coverage = _nearest_words(boxes, words.cpu().numpy())
    extent = np.array(features.shape[:1:-1], np.float32) * STRIDE
    grid = (
        anchors.roi_points(boxes.reshape(-1, 5)).reshape(*boxes.shape[:2], -1, 2) / extent * 2 - 1
    )
    given, wanted, fit, covered, grid_ = (
        torch.from_numpy(a).to(features.device) for a in (boxes, nearest, fits, coverage, grid)
    )
    output = network.roi(features, grid_, given[..., 2:4]).flatten(0, 1)
    unknown = (
        functional.grid_sample(ignored[:, None].float(), grid_, align_corners=False)
        .mean((1, 3))
        .flatten()
        > 0.3
    )
    given, wanted, fit, covered = (
        given.flatten(0, 1),
        wanted.flatten(0, 1),
        fit.flatten(),
        covered.flatten(),
    )
    turn = (wanted[:, 4] - given[:, 4] + torch.pi / 2) % torch.pi - torch.pi / 2
    near = (fit > 0.3) & (turn.abs() < 0.5)
    apart = _into_frame(wanted[:, :2] - given[:, :2], given[:, 4])
    overlap, generalized = _fit(output[:, :4], given[:, 2:4], apart, wanted[:, 2:4])
    quality = torch.where(near, ((overlap.detach() - 0.3) / 0.55).clamp(0, 1), 0)
    targets = torch.stack([quality, ((covered - 0.15) / 0.3).clamp(0, 1)], 1)
    scoring = functional.binary_cross_entropy_with_logits(output[:, 5:], targets, reduction="none")
    refining = 1 - generalized + 2 * (output[:, 4] * OFFSET_UNIT - turn).abs()
    return {
        "roi_scores": (scoring * (near | ~unknown)[:, None]).mean(),
        "roi_boxes": (refining * near).sum() / near.sum().clamp(min=20),
    }


def _into_frame(vectors: Tensor, angle: Tensor) -> Tensor:
    cos, sin, (x, y) = angle.cos(), angle.sin(), vectors.T
    return torch.stack([x * cos + y * sin, y * cos - x * sin], 1)


def _fit(
    offsets: Tensor, sizes: Tensor, wanted_centre: Tensor, wanted_size: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the IoU and GIoU of shifted boxes with the wanted ones, in their common frame."""
    scaled = (offsets * OFFSET_UNIT).clamp(-3, 3)
    centre, size = scaled[:, :2] * sizes, scaled[:, 2:].exp() * sizes
    lows = torch.stack([centre - size / 2, wanted_centre - wanted_size / 2])
    highs = torch.stack([centre + size / 2, wanted_centre + wanted_size / 2])
    shared = (highs.amin(0) - lows.amax(0)).clamp(min=0).prod(1)
    hull = (highs.amax(0) - lows.amin(0)).prod(1)
    union = size.prod(1) + wanted_size.prod(1) - shared
    return shared / union, shared / union - (hull - union) / hull
