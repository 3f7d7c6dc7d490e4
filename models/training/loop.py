"""The time-boxed, resumable training loop that the four networks share."""

import argparse
import os
import random
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

from models.synth.materials import Materials
from models.training import checkpoint
from models.training.muon import optimizers_for
from models.training.supply import Batch, Supply, packed

_WARM_UP_STEPS = 60
_SECONDS_BETWEEN_SAVES = 30


@dataclass(frozen=True)
class Feed:
    """What a network's examples are made from."""

    materials: Materials
    labelled: list[Path]  # Folders or zips of real images with a labels.jsonl.
    real_share: float
    steps_done: int
    batch_scale: int = 1


@dataclass(frozen=True)
class Recipe:
    name: str
    network: Callable[[], nn.Module]
    batches: Callable[[Feed, random.Random], Iterator[Batch]]
    losses: Callable[[Any, Batch], dict[str, Tensor]]
    vary: Callable[[Batch], Batch]  # Makes a batch worth seeing again.


class _Batches(IterableDataset[Batch]):
    def __init__(self, recipe: Recipe, feed: Feed) -> None:
        self._recipe, self._feed = recipe, feed

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        worker = torch.utils.data.get_worker_info()
        seed = f"{self._feed.steps_done} {worker.id if worker else 0}"
        return map(packed, self._recipe.batches(self._feed, random.Random(seed)))


def parse_options(name: str, arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=f"Train the {name}, or go on training it.")
    add = parser.add_argument
    add(
        "--minutes", type=float, required=True, help="how long to train; at least one step is taken"
    )
    add(
        "--checkpoints",
        type=Path,
        default=checkpoint.CHECKPOINTS,
        help="folder to resume from and save to",
    )
    add("--from-scratch", action="store_true", help="start from random weights")
    add("--data", type=Path, default=Path("data"), help="what fetch_materials.sh unpacked")
    add("--photos", type=Path, help="folder with backgrounds.zip and footage/")
    add("--labelled", type=Path, nargs="*", default=[], help="folders or zips with a labels.jsonl")
    add("--real-share", type=float, default=0.2, help="share of examples taken from --labelled")
    add("--rate", type=float, default=3e-3, help="learning rate at the start")
    add("--final-rate", type=float, default=0, help="learning rate at the end")
    add("--decay", type=float, default=0.6, help="share of the run over which the rate falls")
    add("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    add("--threads", type=int, default=1, help="threads for torch")
    add("--workers", type=int, default=0, help="processes that draw examples; use many with a GPU")
    add("--batch-scale", type=int, default=1, help="multiplies the batch size; for a GPU")
    add("--uses", type=int, default=1, help="times an example may be used while drawing lags")
    return parser.parse_args(arguments)


def train(recipe: Recipe, arguments: list[str] | None = None) -> None:
    options = parse_options(recipe.name, arguments)
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    path = options.checkpoints / f"{recipe.name}.pt"
    network, progress = recipe.network(), checkpoint.Progress()
    if not options.from_scratch:
        progress = checkpoint.load(checkpoint.locate(options.checkpoints, recipe.name), network)
    network.to(options.device).train()
    for module in network.modules():
        if isinstance(module, nn.Conv2d):
            module.weight.data = module.weight.data.to(memory_format=torch.channels_last)
    optimizers = optimizers_for(network)
    # The running average reads nearly as well as a run whose rate has already fallen.
    average = AveragedModel(network, multi_avg_fn=_move_average, use_buffers=True)
    feed = Feed(
        Materials(options.data, options.photos),
        options.labelled,
        options.real_share,
        progress.steps,
        options.batch_scale,
    )
    drawn = DataLoader(
        _Batches(recipe, feed), batch_size=None, num_workers=options.workers, in_order=False
    )
    supply = Supply(iter(drawn), recipe.vary, options.uses, options.device)
    batches = iter(supply)

    stop: list[int] = []
    previous = signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    history: dict[str, list[Tensor]] = defaultdict(list)
    began = saved = time.monotonic()
    minutes_before, first_step, done = progress.minutes, progress.steps, 0.0
    while not stop:
        falling = min(1, (1 - done) / max(options.decay, 1e-9))
        rising = min(1, (progress.steps - first_step + 1) / _WARM_UP_STEPS)
        rate = rising * (options.final_rate + (options.rate - options.final_rate) * falling)
        batch = next(batches)
        for name, value in _step(recipe, network, optimizers, batch, rate).items():
            history[name].append(value)
        average.update_parameters(network)
        now = time.monotonic()
        progress.steps += 1
        progress.examples += len(batch[0])
        progress.minutes = minutes_before + (now - began) / 60
        done = (now - began) / max(options.minutes * 60, 1e-9)
        if done >= 1:
            stop.append(0)
        if stop or now - saved > _SECONDS_BETWEEN_SAVES:
            checkpoint.save(path, average.module, progress)
            means = " ".join(f"{name}={torch.stack(v).mean():.4f}" for name, v in history.items())
            print(
                f"{progress.minutes:.1f} min, {progress.steps} steps, {progress.examples} "
                f"examples ({supply.fresh_examples} drawn in this run), rate {rate:.5f}: {means}",
                flush=True,
            )
            history.clear()
            saved = now
    signal.signal(signal.SIGTERM, previous)


def _move_average(averages: Any, weights: Any, steps: Tensor | int) -> None:
    """Average over the last twentieth of the run so far, or 500 steps if that is fewer."""
    get_ema_multi_avg_fn(1 - max(20 / (int(steps) + 20), 1 / 500))(averages, weights, steps)


def _step(
    recipe: Recipe,
    network: nn.Module,
    optimizers: list[torch.optim.Optimizer],
    batch: Batch,
    rate: float,
) -> dict[str, Tensor]:
    losses = recipe.losses(network, batch)
    network.zero_grad()
    torch.stack(list(losses.values())).sum().backward()
    if torch.isfinite(nn.utils.clip_grad_norm_(network.parameters(), 5)):
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()
    return {name: loss.detach() for name, loss in losses.items()}
