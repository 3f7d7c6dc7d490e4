"""The time-boxed, resumable training loop that the four networks share."""

import argparse
import os
import random
import signal
import time
from collections import defaultdict
from collections.abc import Iterator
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
from models.training.recipe import Feed, Recipe
from models.training.replay import Replay
from models.training.supply import Batch, Supply, packed
from models.training.validation import Validation

_WARM_UP_STEPS = 60
_SECONDS_BETWEEN_SAVES = 60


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
        default=checkpoint.RUNS,
        help="folder to resume from and save to",
    )
    add("--from-scratch", action="store_true", help="start from random weights")
    add("--data", type=Path, default=Path("data"), help="what fetch_materials.sh unpacked")
    add("--photos", type=Path, help="folder with backgrounds.zip and footage/")
    add("--labelled", type=Path, nargs="*", default=[], help="folders or zips with a labels.jsonl")
    add("--real-share", type=float, default=0.2, help="share of examples taken from --labelled")
    add("--rate", type=float, default=3e-3, help="learning rate at the start")
    add("--final-rate", type=float, default=0, help="learning rate at the end")
    add("--decay", type=float, default=0.6, help="last share of the run, over which the rate falls")
    add("--bfloat16", action="store_true", help="faster on a GPU, or a CPU with AVX512-BF16")
    add("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    add("--threads", type=int, default=1, help="threads for torch")
    add("--workers", type=int, default=0, help="processes that draw examples; use many with a GPU")
    add("--batch-scale", type=int, default=1, help="multiplies the batch size; for a GPU")
    add("--uses", type=int, default=1, help="times an example may be used while drawing lags")
    add("--validate", type=float, default=15, help="minutes between validations; 0 for none")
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
    parts = [network, average, *optimizers]
    warm = not options.from_scratch and checkpoint.load_state(path, parts, progress)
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
    batches, validation = iter(supply), Validation(recipe, feed, options.device)
    replay = Replay()

    stop: list[int] = []
    previous = signal.signal(signal.SIGTERM, lambda number, _: stop.append(number))
    history: dict[str, list[Tensor]] = defaultdict(list)
    began = saved = validated = time.monotonic()
    minutes_before = progress.minutes - time.process_time() / 60
    first_step, done = 0 if warm else progress.steps, 0.0
    while not stop:
        falling = min(1, (1 - done) / max(options.decay, 1e-9))
        rising = min(1, (progress.steps - first_step + 1) / _WARM_UP_STEPS)
        rate = rising * (options.final_rate + (options.rate - options.final_rate) * falling)
        again = replay.take()
        batch = recipe.vary(again) if again else next(batches)
        losses = _step(recipe, network, optimizers, batch, rate, options.bfloat16)
        if recipe.replay:
            replay.keep(again or batch, recipe.replay(batch, losses) / (2 if again else 1))
        for name, value in losses.items() if not again else ():
            history[name].append(value.sum())
        average.update_parameters(network)
        now = time.monotonic()
        progress.steps += 1
        progress.examples += len(batch[0])
        progress.minutes = minutes_before + time.process_time() / 60
        done = (now - began) / max(options.minutes * 60, 1e-9)
        if done >= 1:
            stop.append(0)
        if stop or now - saved > _SECONDS_BETWEEN_SAVES:
            checkpoint.save(path, average.module, progress)
            checkpoint.save_state(path, parts, progress)
            means = " ".join(f"{name}={torch.stack(v).mean():.4f}" for name, v in history.items())
            print(
                f"{progress.minutes:.1f} min, {progress.steps} steps, {progress.examples} "
                f"examples ({supply.fresh_examples} drawn in this run), rate {rate:.5f}: {means}",
                flush=True,
            )
            history.clear()
            saved = now
        is_due = now - validated > 60 * options.validate or (done >= 1 and options.minutes)
        if is_due and options.validate:
            validation.record(average.module, progress, path.with_suffix(".jsonl"))
            validated = now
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
    bfloat16: bool,
) -> dict[str, Tensor]:
    precision = torch.autocast(batch[0].device.type, torch.bfloat16, enabled=bfloat16)
    with precision:
        losses = recipe.losses(network, batch)
    network.zero_grad()
    torch.stack([loss.sum() for loss in losses.values()]).sum().backward()
    if torch.isfinite(nn.utils.clip_grad_norm_(network.parameters(), 5)):
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            with precision:
                optimizer.step()
    return {name: loss.detach() for name, loss in losses.items()}
