"""The Muon optimizer: momentum whose matrix is made nearly orthogonal before each step."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalize(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Newton-Schulz iterations."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "momentum": 0.93, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if not self.state[weight]:
                self.state[weight]["average"] = torch.zeros_like(weight)
            average = self.state[weight]["average"].lerp_(weight.grad, 1 - group["momentum"])
            update = orthogonalize(weight.grad.lerp(average, group["momentum"]).flatten(1))
            # This scale gives the step AdamW's size, so that the two share a rate.
            scale = 0.2 * max(update.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.add_(update.reshape(weight.shape), alpha=-group["lr"] * scale)


def optimizers_for(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for hidden matrices; AdamW for stems, heads, depthwise kernels and vectors."""
    hidden: list[Tensor] = []
    rest: list[Tensor] = []
    for name, weight in network.named_parameters():
        is_matrix = weight.ndim > 1 and weight.shape[1] > 3 and "_head" not in name
        (hidden if is_matrix else rest).append(weight)
    # A long memory of gradient sizes: a rare character comes up once in hundreds of steps.
    adam = torch.optim.AdamW(rest, 0.0, betas=(0.9, 0.999), weight_decay=0.0, fused=True)
    return [Muon(hidden, weight_decay=0.05), adam]
