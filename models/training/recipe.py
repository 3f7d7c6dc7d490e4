"""What the training loop needs to know about a network and its examples."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from models.held_out import falls_out
from models.labelled import LabelledImage, read_labelled
from models.synth.materials import Materials
from models.training.supply import Batch

_ONE_HELD_OUT_IN = 16


@dataclass(frozen=True)
class Feed:
    """What a network's examples are made from."""

    materials: Materials
    labelled: list[Path]  # Folders or zips of real images with a labels.jsonl.
    real_share: float
    steps_done: int
    batch_scale: int = 1

    def images(self) -> list[list[LabelledImage]]:
        """Return each labelled set's images for training, or else those held out from it."""
        wanted = self.materials.held_out
        return [
            [image for image in read_labelled(path) if is_held_out(image) == wanted]
            for path in self.labelled
        ]


def is_held_out(image: LabelledImage) -> bool:
    # Crops of one picture are named PICTURE~N, and go to the same side.
    picture = Path(image.name).stem.partition("~")[0]
    return falls_out(picture, _ONE_HELD_OUT_IN)


@dataclass(frozen=True)
class Recipe:
    name: str
    network: Callable[[], nn.Module]
    batches: Callable[[Feed, random.Random], Iterator[Batch]]
    losses: Callable[[Any, Batch], dict[str, Tensor]]
    vary: Callable[[Batch], Batch]  # Makes a batch worth seeing again.
    hits: Callable[[Any, Batch], dict[str, Tensor]] | None = None  # Validates; else, the losses do.
    # From a batch and its losses, the chance that each example is shown again.
    replay: Callable[[Batch, dict[str, Tensor]], Tensor] | None = None
