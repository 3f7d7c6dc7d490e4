"""Keeps the optimizer busy: fresh batches as they come, varied earlier ones in between."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor
from torch.nn import functional

Batch = tuple[Tensor, ...]
# Room for earlier batches: bytes, or a share of the GPU's memory. More puts repeats further apart.
_MEMORY, _GPU_SHARE = 1.5e9, 0.3


def packed(batch: Batch) -> Batch:
    """Halve the pictures and maps, for the trip between processes and for the wait."""
    return tuple(t.half() if t.ndim == 4 else t for t in batch)


def _unpacked(batch: Batch) -> Batch:
    return tuple(t.float() if t.ndim == 4 else t for t in batch)


def _size(batch: Batch) -> int:
    return sum(tensor.nbytes for tensor in batch)


class Supply:
    """Yields each drawn batch and, while the next is not ready, up to `uses` - 1 repeats."""

    def __init__(
        self, drawn: Iterator[Batch], vary: Callable[[Batch], Batch], uses: int, device: str
    ) -> None:
        self._drawn, self._vary, self._uses, self._device = drawn, vary, uses, device
        self.fresh_examples, self._memory = 0, _MEMORY
        if torch.device(device).type == "cuda":
            self._memory = _GPU_SHARE * torch.cuda.get_device_properties(device).total_memory

    def _draw(self) -> Batch:
        return tuple(tensor.to(self._device) for tensor in next(self._drawn))

    def __iter__(self) -> Iterator[Batch]:
        earlier: deque[Batch] = deque()
        room, repeats_allowed = self._memory * (self._uses > 1), 0
        with ThreadPoolExecutor(1) as drawer:
            coming = drawer.submit(self._draw)
            while True:
                if repeats_allowed and not coming.done():
                    repeats_allowed -= 1
                    yield self._vary(_unpacked(random.choice(earlier)))
                    continue
                batch, coming = coming.result(), drawer.submit(self._draw)
                earlier.append(batch)
                room -= _size(batch)
                while room < 0 and len(earlier) > 1:
                    room += _size(earlier.popleft())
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
    """Swap the colours about, then relight, soften or sharpen each picture and add some grain."""
    pictures = pictures[:, random.sample(range(3), 3)]
    grey = pictures.mean(1, keepdim=True)
    pictures = grey + (pictures - grey) * uniform(pictures, 0.8, 1.25)
    soft = functional.avg_pool2d(pictures, 3, 1, 1, count_include_pad=False)
    pictures = pictures.lerp(soft, uniform(pictures, -0.4, 0.4))
    grain = torch.randn_like(grey) * uniform(pictures, -0.06, 0.06).clamp(min=0)
    return relit(pictures + grain * (grey != 0))  # Padding stays zero.
