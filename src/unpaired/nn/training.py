"""Training a network on soft labels."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import Items
from unpaired.nn.augment import Augment

BATCH = 128  # the smallest that keeps a CPU busy
WEIGHT_DECAY = 0.05  # strong, since some of the labels are wrong
WARM_UP = 0.15  # the share of steps over which the rate rises: a steady start against time lost
LEAST_STEPS = 10  # for the schedule, whose rise must be longer than one step


class Trainer:
    """One cycle of AdamW, taken a stretch at a time so that the labels can change in between."""

    def __init__(
        self,
        network: nn.Module,
        items: Items,
        augment: Augment,
        steps: int,
        learning_rate: float,
        device: torch.device,
    ) -> None:
        self.network, self.items, self.steps, self.device = network, items, steps, device
        self.augment = augment
        self._optimiser = torch.optim.AdamW(
            [parameter for parameter in network.parameters() if parameter.requires_grad],
            weight_decay=WEIGHT_DECAY,
            fused=device.type in ("cpu", "cuda"),
        )
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._optimiser, learning_rate, total_steps=max(steps, LEAST_STEPS), pct_start=WARM_UP
        )

    @torch.enable_grad()
    def step(self, indices: Ints, targets: Floats) -> None:
        """One update towards ``targets``, a distribution over classes for each of these items."""
        batch = torch.from_numpy(self.items.take(indices)).to(self.device)
        logits = self.network.train()(self.augment(batch))
        loss = functional.cross_entropy(logits, torch.from_numpy(targets).to(logits))
        self._optimiser.zero_grad()
        loss.backward()
        self._optimiser.step()
        self._schedule.step()


def balanced_batches(
    indices: Ints, targets: Floats, class_weights: Floats, count: int, rng: np.random.Generator
) -> Iterator[tuple[Ints, Floats]]:
    """``count`` batches of items and targets, drawn in proportion to ``class_weights``."""
    weighted = targets * class_weights
    weights = weighted.sum(axis=1)
    # Evenly spaced draws give each item its share to within one, which random draws would not.
    marks = (np.arange(count * BATCH) + rng.random()) / (count * BATCH) * weights.sum()
    draws = np.searchsorted(weights.cumsum(), marks).clip(max=len(weights) - 1)
    for rows in rng.permutation(draws).reshape(count, BATCH):
        yield indices[rows], weighted[rows] / weights[rows, None]


@torch.no_grad()
def predict_logits(
    network: nn.Module, items: Items, device: torch.device, indices: Ints | None = None
) -> Floats:
    """(items, classes), as float64."""
    network.eval()
    logits, done = None, 0
    for chunk in items.chunks(indices):
        output = network(torch.from_numpy(chunk).to(device)).float().cpu().numpy()
        if logits is None:  # one array, since many small ones would fragment the heap
            logits = np.empty((len(items if indices is None else indices), output.shape[1]))
        logits[done : done + len(chunk)] = output
        done += len(chunk)
    if logits is None or not np.isfinite(logits).all():
        raise InputError(
            "the network's outputs are not finite; scale the items or lower the learning rate"
        )
    return logits
