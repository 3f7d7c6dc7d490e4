"""Shows again the examples that were nearly right. Most of the others have little left to teach."""

from collections import defaultdict, deque

import torch
from torch import Tensor

from models.training.supply import Batch

_BATCHES_WAITING = 4  # Shown again at once, an example would only be remembered.


class Replay:
    """Every tensor of a batch must have one row for each example."""

    def __init__(self) -> None:
        self._waiting: dict[torch.Size, deque[Batch]] = defaultdict(deque)  # By picture size.
        self._ready: list[Batch] = []

    def keep(self, batch: Batch, chances: Tensor) -> None:
        """Queue each example with its chance."""
        waiting, size = self._waiting[batch[0].shape[1:]], len(batch[0])
        chosen = torch.rand_like(chances) < chances
        waiting.extend(zip(*(tensor[chosen] for tensor in batch), strict=True))
        if len(waiting) >= _BATCHES_WAITING * size:
            oldest = [waiting.popleft() for _ in range(size)]
            self._ready.append(tuple(map(torch.stack, zip(*oldest, strict=True))))

    def take(self) -> Batch | None:
        return self._ready.pop() if self._ready else None
