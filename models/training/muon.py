"""The Muon optimizer: momentum whose matrix is made nearly orthogonal before each step."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalize(matrices: Tensor) -> Tensor:
    """Bring every singular value of a stack of matrices near 1, by Newton-Schulz iterations."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT).mT
    a, b, c = _NEWTON_SCHULZ
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x.bmm(x.mT)
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "momentum": 0.93, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        # Weights of one shape move together: on a GPU, the calls cost more than the arithmetic.
        alike = defaultdict(list)
        for weight in group["params"]:
            alike[weight.shape].append(weight)
        for weights in alike.values():
            gradients, state = torch.stack([w.grad for w in weights]), self.state[weights[0]]
            if not state:
                state["average"] = torch.zeros_like(gradients)
            average = state["average"].lerp_(gradients, 1 - group["momentum"])
            updates = orthogonalize(gradients.lerp(average, group["momentum"]).flatten(2))
            # This scale gives the step AdamW's size, so that the two share a rate.
            scale = 0.2 * max(updates.shape[1:]) ** 0.5
            for weight, update in zip(weights, updates.reshape(gradients.shape), strict=True):
                weight.add_(update, alpha=-group["lr"] * scale)
        torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])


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
