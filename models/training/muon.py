"""The Muon optimizer: momentum whose matrix is made nearly orthogonal before each step."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalize(matrices: list[Tensor]) -> list[Tensor]:
    """Iterate on the Gram matrices of the shorter sides, which must be equal: they are small."""
    wide = [m if m.shape[0] <= m.shape[1] else m.T for m in matrices]
    gram = torch.stack([m @ m.T for m in wide])
    squared_norm = gram.diagonal(dim1=1, dim2=2).sum(1)[:, None, None] + 1e-24
    gram = gram / squared_norm
    a, b, c = _NEWTON_SCHULZ
    total = None
    for step in range(5):
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal(dim1=1, dim2=2).add_(a)
        total = factor if total is None else factor @ total
        if step < 4:
            gram = factor @ gram @ factor
    assert total is not None
    return [
        left @ m if m is original else (left @ m).T
        for left, m, original in zip(total * squared_norm.rsqrt(), wide, matrices, strict=True)
    ]


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        # Matrices with the same shorter side share their steps: on a GPU, launches cost most.
        by_side = defaultdict(list)
        for weight in parameters:
            by_side[min(len(weight), weight[0].numel())].append(weight)
        super().__init__(
            [{"params": weights} for weights in by_side.values()],
            {"lr": 0.0, "momentum": 0.93, "weight_decay": weight_decay},
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights = group["params"]
            gradients = [weight.grad.reshape(len(weight), -1) for weight in weights]
            if "averages" not in group:
                group["averages"] = [torch.zeros_like(gradient) for gradient in gradients]
            torch._foreach_lerp_(group["averages"], gradients, 1 - group["momentum"])
            ahead = torch._foreach_lerp(gradients, group["averages"], group["momentum"])
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            for weight, update in zip(weights, orthogonalize(list(ahead)), strict=True):
                # This scale gives the step AdamW's size, so that the two share a rate.
                scale = 0.2 * max(update.shape) ** 0.5
                weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * scale)


def optimizers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for hidden matrices; AdamW for stems, heads, depthwise kernels and vectors."""
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for name, weight in network.named_parameters():
        is_matrix = weight.ndim > 1 and weight.shape[1] > 3 and "_head" not in name
        (hidden if is_matrix else rest).append(weight)
    adam = torch.optim.AdamW(rest, 0.0, betas=(0.9, 0.98), weight_decay=0.0, foreach=True)
    return [Muon(hidden, weight_decay=0.05), adam]
