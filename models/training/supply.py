"""Keeps the optimizer busy: fresh batches as they come, varied earlier ones in between."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor

Batch = tuple[Tensor, ...]
_REMEMBERED_BATCHES = 300


def packed(batch: Batch) -> Batch:
    """Halve the pictures and maps, for the trip between processes and for the wait."""
    return tuple(t.half() if t.ndim == 4 else t for t in batch)


def _unpacked(batch: Batch) -> Batch:
    return tuple(t.float() if t.ndim == 4 else t for t in batch)


class Supply:
    """Yields each drawn batch and, while the next is not ready, up to `uses` - 1 repeats."""

    def __init__(
        self, drawn: Iterator[Batch], vary: Callable[[Batch], Batch], uses: int, device: str
    ) -> None:
        self._drawn, self._vary, self._uses, self._device = drawn, vary, uses, device
        self.fresh_examples = 0

    def _draw(self) -> Batch:
        return tuple(tensor.to(self._device) for tensor in next(self._drawn))

    def __iter__(self) -> Iterator[Batch]:
        earlier: deque[Batch] = deque(maxlen=_REMEMBERED_BATCHES if self._uses > 1 else 0)
        repeats_allowed = 0
        with ThreadPoolExecutor(1) as drawer:
            coming = drawer.submit(self._draw)
            while True:
                if repeats_allowed and not coming.done():
                    repeats_allowed -= 1
                    yield self._vary(_unpacked(random.choice(earlier)))
                    continue
                batch, coming = coming.result(), drawer.submit(self._draw)
                earlier.append(batch)
                repeats_allowed += self._uses - 1
                self.fresh_examples += len(batch[0])
                yield _unpacked(batch)


def uniform(like: Tensor, low: float, high: float) -> Tensor:
    """Return one random number for each example, shaped to multiply pictures."""
    return torch.empty(len(like), 1, 1, 1, device=like.device).uniform_(low, high)


def relit(pictures: Tensor) -> Tensor:
    """Change the contrast of each centred picture, and turn some into their negatives."""
    return pictures * uniform(pictures, 0.8, 1.15) * uniform(pictures, -0.3, 0.7).sign()


def recoloured(pictures: Tensor) -> Tensor:
    return relit(pictures[:, random.sample(range(3), 3)])
