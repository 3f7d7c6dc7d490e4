"""What a run leaves behind: a compact checkpoint to keep, and its full state to go on from."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

CHECKPOINTS = Path(__file__).parents[1] / "checkpoints"
RUNS = Path("runs")  # Where training saves unless told otherwise. Git ignores it.


@dataclass
class Progress:
    minutes: float = 0  # Of CPU time in the training process.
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
    _write(path, {"weights": weights, "progress": asdict(progress)})


def load(path: Path, network: nn.Module) -> Progress:
    stored = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(stored["weights"])
    return Progress(**stored["progress"])


def save_state(path: Path, parts: list[Any], progress: Progress) -> None:
    """Save the unaveraged network, its average and the optimizers, beside the checkpoint."""
    state = {"parts": [part.state_dict() for part in parts], "progress": asdict(progress)}
    _write(path.with_suffix(".state"), state)


def load_state(path: Path, parts: list[Any], progress: Progress) -> bool:
    """Restore the full state, if it belongs to this checkpoint and the alphabet has not grown."""
    if not path.with_suffix(".state").exists():
        return False
    state = torch.load(path.with_suffix(".state"), map_location="cpu", weights_only=True)
    shapes = [[t.shape for t in d.values()] for d in (state["parts"][0], parts[0].state_dict())]
    if state["progress"] != asdict(progress) or shapes[0] != shapes[1]:
        return False
    for part, stored in zip(parts, state["parts"], strict=True):
        part.load_state_dict(stored)
    return True


def _write(path: Path, contents: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    torch.save(contents, partial)
    partial.replace(path)
