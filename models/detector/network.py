"""Faster R-CNN for words: a ShuffleNetV2 body, a proposal network and a rotated RoI head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidtext.detection.anchors import ANCHORS, ROI_COLUMNS, ROI_ROWS, STRIDE

FEATURES = 64


def convolution(
    inputs: int, outputs: int, kernel: int, stride: int = 1, depthwise: bool = False
) -> nn.Sequential:
    """Convolution, batch norm and, except after a depthwise one, ReLU."""
    groups = inputs if depthwise else 1
    layers = [
        nn.Conv2d(
            inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, groups=groups, bias=False
        ),
        nn.BatchNorm2d(outputs, momentum=0.05),
    ]
    return nn.Sequential(*layers) if depthwise else nn.Sequential(*layers, nn.ReLU(inplace=True))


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
        self.stem = convolution(3, 24, 6, 4)
        self.fine = convolution(24, FEATURES, 3, 2)
        self.stage8 = nn.ModuleList(_branch(FEATURES // 2, FEATURES // 2, 1) for _ in range(2))
        self.stage16 = ShuffleStage(FEATURES, 128, 3)
        self.stage32 = ShuffleStage(128, 192, 3)
        self.from32 = convolution(192, FEATURES, 1)
        self.from16 = convolution(128, FEATURES, 1)
        self.merge16 = convolution(FEATURES, FEATURES, 3)
        self.from8 = convolution(FEATURES, FEATURES, 1)
        self.merge8 = convolution(FEATURES, FEATURES, 3)
        self.score_head = nn.Conv2d(FEATURES, len(ANCHORS), 1)
        self.score_head.bias = nn.Parameter(torch.full((len(ANCHORS),), -5.0))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        kept, changed = self.fine(self.stem(pictures)).split([FEATURES // 2] * 2, 1)
        for unit in self.stage8:
            kept, changed = unit(changed), kept
        at8 = torch.cat([kept, changed], 1)
        at16 = self.stage16(at8)
        merged = self.from16(at16) + functional.interpolate(
            self.from32(self.stage32(at16)), scale_factor=2.0
        )
        features = self.merge8(
            self.from8(at8) + functional.interpolate(self.merge16(merged), scale_factor=2.0)
        )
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
        self.hidden = nn.Linear(FEATURES * ROI_ROWS * ROI_COLUMNS, 160)
        self.shape = nn.Linear(2, 160)
        self.output_head = nn.Linear(160, 7)
        nn.init.zeros_(self.output_head.weight)

    def forward(self, features: Tensor, grid: Tensor, sizes: Tensor) -> Tensor:
        """`grid` is (pictures, boxes, points, 2) in -1 to 1; `sizes` is (pictures, boxes, 2)."""
        pooled = (
            functional.grid_sample(features, grid, align_corners=False).transpose(1, 2).flatten(2)
        )
        hidden = self.hidden(pooled) + self.shape(torch.log(sizes / (3 * STRIDE)))
        refined: Tensor = self.output_head(hidden.relu())
        return refined


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.proposals, self.roi = Body(), ProposalHead(), RoiHead()
