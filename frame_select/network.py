"""The frame selector: 3D convolutions over the last frame read, the previous one and this one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.detector.network import convolution


class SpaceTimeConvolution(nn.Module):
    """A Conv3d with batch norm and ReLU, on clips whose frames are stacked along the channels.

    It is evaluated as one 2D convolution with the 3D kernel repeated along a band, which gives
    the same numbers and is about twice as fast in both torch and onnxruntime.
    """

    def __init__(self, inputs: int, outputs: int, frames: int, side: int, stride: int) -> None:
        super().__init__()
        self.frames, self.stride, self.padding = frames, stride, (side - stride + 1) // 2
        self.kernel = nn.Conv3d(
            inputs,
            outputs,
            (2, side, side),
            (1, stride, stride),
            (0, self.padding, self.padding),
            bias=False,
        )
        self.norm = nn.BatchNorm2d(outputs * (frames - 1), momentum=0.05)

    def banded_weight(self) -> Tensor:
        flat = self.kernel.weight.transpose(1, 2).flatten(1, 2)
        inputs, steps = self.kernel.in_channels, self.frames - 1
        return torch.cat(
            [
                functional.pad(flat, (0, 0, 0, 0, t * inputs, (steps - 1 - t) * inputs))
                for t in range(steps)
            ]
        )

    def as_plain_layers(self) -> nn.Sequential:
        """The same layer with its band written out, for export."""
        weight = self.banded_weight().detach()
        layer = nn.Conv2d(
            weight.shape[1], len(weight), weight.shape[2], self.stride, self.padding, bias=False
        )
        layer.weight.data = weight
        return nn.Sequential(layer, self.norm, nn.ReLU())

    def convolve(self, clips: Tensor) -> Tensor:
        return functional.conv2d(clips, self.banded_weight(), None, self.stride, self.padding)

    def forward(self, clips: Tensor) -> Tensor:
        return functional.relu(self.norm(self.convolve(clips)))


class Selector(nn.Module):
    """Maps grey thumbnails (N, 3, H, W) to one logit per 16-pixel cell: new or changed text."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs = SpaceTimeConvolution(1, 8, frames=3, side=4, stride=4)
        self.history = SpaceTimeConvolution(8, 32, frames=2, side=3, stride=2)
        self.layers = nn.Sequential(convolution(32, 32, 3, 2), convolution(32, 32, 3))
        self.change_head = nn.Conv2d(32, 1, 1)

    def for_export(self) -> nn.Module:
        stages = (
            self.pairs.as_plain_layers(),
            self.history.as_plain_layers(),
            self.layers,
            self.change_head,
        )
        return nn.Sequential(*stages).eval()

    def forward(self, clips: Tensor) -> Tensor:
        logits: Tensor = self.change_head(self.layers(self.history(self.pairs(clips))))
        return logits
