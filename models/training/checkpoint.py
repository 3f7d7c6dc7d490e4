"""Compact checkpoints: half-precision weights and the training done so far."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import nn

CHECKPOINTS = Path(__file__).parents[1] / "checkpoints"


@dataclass
class Progress:
    minutes: float = 0
    steps: int = 0
    examples: int = 0


def locate(folder: Path, name: str) -> Path:
    """Return a network's checkpoint in `folder`, or the project's own if there is none yet."""
    path = folder / f"{name}.pt"
    return path if path.exists() else CHECKPOINTS / path.name


def save(path: Path, network: nn.Module, progress: Progress) -> None:
    # Batch-norm variances can pass half precision's range, and vectors are small anyway.
    weights = {
        k: v.cpu().half() if v.ndim > 1 else v.cpu() for k, v in network.state_dict().items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    torch.save({"weights": weights, "progress": asdict(progress)}, partial)
    partial.replace(path)


def load(path: Path, network: nn.Module) -> Progress:
    stored = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(stored["weights"])
    return Progress(**stored["progress"])
