"""The text-presence classifier. It is trained as a coarse map; the map's maximum is its verdict."""

from torch import Tensor, nn

from models.detector.network import convolution


class Gate(nn.Module):
    """Maps pictures to two logits per 16-pixel cell: any text, and text too small to detect."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            convolution(3, 16, 4, 4),
            convolution(16, 24, 3, 2),
            convolution(24, 32, 3, 2),
            convolution(32, 32, 3),
            convolution(32, 32, 5, depthwise=True),
            convolution(32, 48, 1),
        )
        self.presence_head = nn.Conv2d(48, 2, 1)

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.presence_head(self.layers(pictures))
        return logits
