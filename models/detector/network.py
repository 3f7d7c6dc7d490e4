"""Faster R-CNN for words: a ShuffleNetV2 body, a proposal network and a rotated RoI head."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidtext.detection.anchors import ANCHORS, ROI_COLUMNS, ROI_ROWS, STRIDE

FEATURES = 64
_STEM, _ROI_FEATURES = 32, 160


class _StridedDepthwise(nn.Conv2d):
    """On a CPU, always in float32: its gradient takes ten times as long in bfloat16."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


def convolution(
    inputs: int, outputs: int, kernel: int, stride: int = 1, depthwise: bool = False
) -> nn.Sequential:
    """Convolution, batch norm and, except after a depthwise one, ReLU."""
    groups = inputs if depthwise else 1
    kind = _StridedDepthwise if depthwise and stride > 1 else nn.Conv2d
    layers = [
        kind(
            inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, groups=groups, bias=False
        ),
        nn.BatchNorm2d(outputs, momentum=0.05),
    ]
    return nn.Sequential(*layers) if depthwise else nn.Sequential(*layers, nn.ReLU(inplace=True))


class Residual(nn.Module):
    """3x3 convolutions through these widths, added to their input."""

    def __init__(self, *widths: int) -> None:
        super().__init__()
        layers = [convolution(inputs, outputs, 3) for inputs, outputs in pairwise(widths)]
        del layers[-1][-1]  # The last ReLU comes after the sum.
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return y.add_(x).relu_()


def _branch(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    return nn.Sequential(
        convolution(inputs, outputs, 1),
        convolution(outputs, outputs, 3, stride, depthwise=True),
        convolution(outputs, outputs, 1),
    )


class ShuffleStage(nn.Module):
    """ShuffleNetV2 units. The shuffle is a split and concat, so that int8 needs no transposes."""

    def __init__(self, inputs: int, outputs: int, units: int) -> None:
        super().__init__()
        half = outputs // 2
        self.quarter = [half // 2] * 2
        self.bypass = nn.Sequential(
            convolution(inputs, inputs, 3, 2, depthwise=True), convolution(inputs, half, 1)
        )
        self.entry = _branch(inputs, half, 2)
        self.units = nn.ModuleList(_branch(half, half, 1) for _ in range(units))

    def forward(self, x: Tensor) -> Tensor:
        kept, changed = self.bypass(x), self.entry(x)
        for unit in self.units:
            (a, b), (c, d) = kept.split(self.quarter, 1), changed.split(self.quarter, 1)
            kept, changed = torch.cat([a, c], 1), unit(torch.cat([b, d], 1))
        return torch.cat([kept, changed], 1)


class Body(nn.Module):
    """Maps pictures to features and anchor logits, both at stride 8."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, _STEM, 6, 4)
        self.strokes = Residual(_STEM, _STEM)
        self.fine = convolution(_STEM, FEATURES, 3, 2)
        self.stage8 = nn.ModuleList(_branch(FEATURES // 2, FEATURES // 2, 1) for _ in range(2))
        self.stage16 = ShuffleStage(FEATURES, 128, 3)
        self.stage32 = ShuffleStage(128, 192, 3)
        self.from32 = convolution(192, FEATURES, 1)
        self.from16 = convolution(128, FEATURES, 1)
        self.merge16 = convolution(FEATURES, FEATURES, 3)
        self.refine16 = Residual(FEATURES, 2 * FEATURES, 2 * FEATURES, FEATURES)
        self.from8 = convolution(FEATURES, FEATURES, 1)
        self.merge8 = convolution(FEATURES, FEATURES, 3)
        self.refine8 = Residual(FEATURES, FEATURES, FEATURES)
        self.score_head = nn.Conv2d(FEATURES, len(ANCHORS), 1)
        self.score_head.bias = nn.Parameter(torch.full((len(ANCHORS),), -5.0))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        kept, changed = self.fine(self.strokes(self.stem(pictures))).split([FEATURES // 2] * 2, 1)
        for unit in self.stage8:
            kept, changed = unit(changed), kept
        at8 = torch.cat([kept, changed], 1)
        at16 = self.stage16(at8)
        merged = self.from16(at16) + functional.interpolate(
            self.from32(self.stage32(at16)), scale_factor=2.0
        )
        context = functional.interpolate(self.refine16(self.merge16(merged)), scale_factor=2.0)
        features = self.refine8(self.merge8(self.from8(at8) + context))
        return features, self.score_head(features)


class ProposalHead(nn.Module):
    """Gives the offsets of chosen anchors and their cells' directions; other cells cost nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(FEATURES, 96)
        self.offset_head = nn.Linear(96, 4 * len(ANCHORS))
        self.direction_head = nn.Linear(96, 2)
        nn.init.zeros_(self.offset_head.weight)

    def forward(self, cell_features: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(cell_features).relu()
        every = self.offset_head(hidden).reshape(-1, len(ANCHORS), 4)
        offsets = every.gather(1, anchors.reshape(-1, 1, 1).expand(-1, 1, 4)).squeeze(1)
        return offsets, self.direction_head(hidden)


class RoiHead(nn.Module):
    """Refines proposals: four offsets, a turn, the logit of a good fit and the logit of text."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(FEATURES * ROI_ROWS * ROI_COLUMNS, _ROI_FEATURES)
        self.shape = nn.Linear(2, _ROI_FEATURES)
        self.deeper = nn.Sequential(
            nn.Linear(_ROI_FEATURES, 256), nn.ReLU(), nn.Linear(256, _ROI_FEATURES)
        )
        self.output_head = nn.Linear(_ROI_FEATURES, 7)
        nn.init.zeros_(self.output_head.weight)

    def forward(self, features: Tensor, grid: Tensor, sizes: Tensor) -> Tensor:
        """`grid` is (pictures, boxes, points, 2) in -1 to 1; `sizes` is (pictures, boxes, 2)."""
        pooled = (
            functional.grid_sample(features, grid, align_corners=False).transpose(1, 2).flatten(2)
        )
        hidden = self.hidden(pooled) + self.shape(torch.log(sizes / (3 * STRIDE)))
        hidden = hidden.relu()
        refined: Tensor = self.output_head(hidden + self.deeper(hidden))
        return refined


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.proposals, self.roi = Body(), ProposalHead(), RoiHead()
