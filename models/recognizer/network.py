"""A narrow ResNet-18 without pooling, a BiLSTM and a convolutional CTC classifier."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vidtext.text.alphabet import SYMBOLS

Pair = tuple[int, int]


def _convolution(inputs: int, outputs: int, kernel: Pair, stride: Pair = (1, 1)) -> nn.Sequential:
    padding = ((kernel[0] - 1) // 2, (kernel[1] - 1) // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs, momentum=0.03),
    )


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: Pair, height: int) -> None:
        """`height` is the kernel's: the last stage has a single row of features."""
        super().__init__()
        entry = (max(height, stride[0]), 3)
        self.first = _convolution(inputs, outputs, entry, stride)
        self.second = _convolution(outputs, outputs, (height, 3))
        self.shortcut = nn.Sequential()
        if stride != (1, 1):
            self.shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, stride, stride, bias=False))

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.second(self.first(x).relu_())
        return y.add_(self.shortcut(x)).relu_()


def _stage(inputs: int, outputs: int, stride: Pair, height: int = 3) -> nn.Sequential:
    return nn.Sequential(
        BasicBlock(inputs, outputs, stride, height), BasicBlock(outputs, outputs, (1, 1), height)
    )


class Recognizer(nn.Module):
    """Maps strips (N, 1, 32, W) to symbol logits (N, W/4, C) and stroke logits (N, 1, 32, W)."""

    def __init__(self, widths: tuple[int, ...] = (24, 32, 80, 128, 192), memory: int = 96) -> None:
        super().__init__()
        stem, first, second, third, fourth = widths
        self.stem = _convolution(1, stem, (5, 5), (2, 2))
        self.stage1 = _stage(stem, first, (2, 1))
        self.stage2 = _stage(first, second, (2, 2))
        self.stage3 = _stage(second, third, (2, 1))
        self.stage4 = _stage(third, fourth, (2, 1), height=1)
        self.context = nn.LSTM(fourth, memory, batch_first=True, bidirectional=True)
        self.classifier_head = nn.Conv1d(fourth + 2 * memory, len(SYMBOLS), 1)
        self.fine_strokes_head = nn.Conv2d(first, 8, 1)
        self.coarse_strokes_head = nn.Conv2d(second, 32, 1)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.stage1(self.stem(strips).relu_())
        coarse = self.stage2(fine)
        columns = self.stage4(self.stage3(coarse)).squeeze(2)
        context = self.context(columns.transpose(1, 2))[0].transpose(1, 2)
        logits = self.classifier_head(torch.cat([columns, context], 1)).transpose(1, 2)
        # The stroke mask tells the tracker which pixels to watch.
        cells = self.fine_strokes_head(fine) + functional.pixel_shuffle(
            self.coarse_strokes_head(coarse), 2
        )
        count = strips.shape[0]
        strokes = cells.reshape(count, 4, 2, 8, -1).permute(0, 3, 1, 4, 2)
        return logits, strokes.reshape(count, 1, 32, -1)
