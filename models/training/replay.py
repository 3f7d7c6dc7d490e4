"""Shows again the examples that were nearly right. Most of the others have little left to teach."""

import torch
from torch import Tensor

from models.training.supply import Batch

_BATCHES_WAITING = 4  # Shown again at once, an example would only be remembered.


class Replay:
    """Every tensor of a batch must have one row for each example."""

    def __init__(self) -> None:
        self._waiting: dict[torch.Size, Batch] = {}  # By picture size.
        self._ready: list[Batch] = []

    def keep(self, batch: Batch, chances: Tensor) -> None:
        """Queue each example with its chance."""
        shape, size = batch[0].shape[1:], len(batch[0])
        chosen = (torch.rand_like(chances) < chances).nonzero()[:, 0]
        before = self._waiting.get(shape, tuple(tensor[:0] for tensor in batch))
        waiting = [torch.cat([old, new[chosen]]) for old, new in zip(before, batch, strict=True)]
        if len(waiting[0]) >= _BATCHES_WAITING * size:
            self._ready.append(tuple(tensor[:size] for tensor in waiting))
            waiting = [tensor[size:] for tensor in waiting]
        self._waiting[shape] = tuple(waiting)

    def take(self) -> Batch | None:
        return self._ready.pop() if self._ready else None
