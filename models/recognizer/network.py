"""A narrow ResNet-18 without pooling, a BiLSTM, a CTC classifier and a namer of CJK characters."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.synth.east_asian import CJK_CHARACTERS
from vidtext.inference.pixels import CJK_TAPS
from vidtext.text.alphabet import SYMBOLS, UNKNOWN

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


class Classifier(nn.Linear):
    """A row of weights for each symbol. Checkpoints name their rows, so an alphabet can grow."""

    def __init__(self, inputs: int, symbols: Sequence[str]) -> None:
        super().__init__(inputs, len(symbols))
        self.symbols = tuple(symbols)
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def get_extra_state(self) -> Tensor:
        return torch.tensor([ord(symbol or "\0") for symbol in self.symbols], dtype=torch.int32)

    def set_extra_state(self, state: Tensor) -> None:
        """`_load_from_state_dict` has used it already."""

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        stored = {code: row for row, code in enumerate(state[prefix + "_extra_state"].tolist())}
        rows = torch.tensor([stored.get(code, -1) for code in self.get_extra_state().tolist()])
        for name in ("weight", "bias"):
            # A new symbol starts as the mean of the others, so that it outscores none that is read.
            known = state[prefix + name]
            state[prefix + name] = torch.cat([known, known.mean(0, keepdim=True)])[rows]
        super()._load_from_state_dict(state, prefix, *rest)


class CjkNamer(nn.Module):
    """Names the CJK character at a column. It runs only there, so other rows pay nothing for it."""

    def __init__(self, features: int, hidden: int = 448, embedding: int = 176) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(len(CJK_TAPS) * features, hidden),
            nn.LayerNorm(hidden),
            nn.ReLU(),
            nn.Linear(hidden, embedding),
            nn.LayerNorm(embedding),
        )
        self.classifier_head = Classifier(embedding, UNKNOWN + CJK_CHARACTERS)

    def forward(self, windows: Tensor) -> Tensor:
        """`windows` holds the features at `CJK_TAPS` around each column: (N, taps, features)."""
        logits: Tensor = self.classifier_head(self.layers(windows.flatten(1)))
        return logits


class Recognizer(nn.Module):
    """Maps RGB strips (N, 3, 32, W) to three things.

    They are symbol logits (N, W/4, symbols), stroke logits (N, 1, 32, W), and the features
    (N, W/4, F) from which `cjk` names characters.
    """

    def __init__(self, widths: tuple[int, ...] = (24, 32, 80, 128, 192), memory: int = 96) -> None:
        super().__init__()
        stem, first, second, third, fourth = widths
        self.stem = _convolution(3, stem, (5, 5), (2, 2))
        self.stage1 = _stage(stem, first, (2, 1))
        self.stage2 = _stage(first, second, (2, 2))
        self.stage3 = _stage(second, third, (2, 1))
        self.stage4 = _stage(third, fourth, (2, 1), height=1)
        self.context = nn.LSTM(fourth, memory, batch_first=True, bidirectional=True)
        self.classifier_head = Classifier(fourth + 2 * memory, SYMBOLS)
        self.fine_strokes_head = nn.Conv2d(first, 8, 1)
        self.coarse_strokes_head = nn.Conv2d(second, 32, 1)
        self.features = 4 * second + 2 * third + fourth + 2 * memory
        self.cjk = CjkNamer(self.features)

    def forward(self, strips: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.stage1(self.stem(strips).relu_())
        coarse = self.stage2(fine)
        deep = self.stage3(coarse)
        by_column = [x.permute(0, 3, 2, 1).flatten(2) for x in (coarse, deep, self.stage4(deep))]
        by_column.append(self.context(by_column[-1])[0])
        logits = self.classifier_head(torch.cat(by_column[-2:], 2))
        # The stroke mask tells the tracker which pixels to watch.
        cells = self.fine_strokes_head(fine) + functional.pixel_shuffle(
            self.coarse_strokes_head(coarse), 2
        )
        count = strips.shape[0]
        strokes = cells.reshape(count, 4, 2, 8, -1).permute(0, 3, 1, 4, 2)
        return logits, strokes.reshape(count, 1, 32, -1), torch.cat(by_column, 2)
