"""The learning curve: the same examples each time, from fonts and images kept out of training."""

import json
import random
from collections import defaultdict
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import torch
from torch import nn

from models.training.checkpoint import Progress
from models.training.recipe import Feed, Recipe
from models.training.supply import Batch

_BATCHES = 24
_PAST_THE_CURRICULUM = 10**9


class Validation:
    def __init__(self, recipe: Recipe, feed: Feed, device: str) -> None:
        self._recipe, self._device = recipe, device
        materials = replace(feed.materials, held_out=True)
        self._feed = Feed(materials, feed.labelled, 0, _PAST_THE_CURRICULUM)

    @cached_property
    def _sets(self) -> dict[str, list[Batch]]:
        feeds = {"synthetic": replace(self._feed, labelled=[])}
        if any(self._feed.images()):
            feeds["real"] = replace(self._feed, real_share=1)
        return {
            name: list(islice(self._recipe.batches(feed, random.Random(0)), _BATCHES))
            for name, feed in feeds.items()
        }

    @torch.no_grad()
    def record(self, network: nn.Module, progress: Progress, curve: Path) -> None:
        """Print the figures, and add them to the curve's file as a line of JSON."""
        measure = self._recipe.hits or self._recipe.losses
        values: dict[str, list[float]] = defaultdict(list)
        for name, batches in self._sets.items():
            for batch in batches:
                moved = tuple(tensor.to(self._device) for tensor in batch)
                for figure, value in measure(network.eval(), moved).items():
                    values[f"{name}_{figure}"] += value.flatten().tolist()
        figures = {name: round(sum(v) / len(v), 4) for name, v in values.items() if v}
        line = json.dumps(asdict(progress) | {"minutes": round(progress.minutes, 1)} | figures)
        print(line, flush=True)
        with curve.open("a", encoding="utf-8") as file:
            print(line, file=file)
