"""Gradient descent on an ODM loss. The prior picks the best of several restarts."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from unpaired.core.arrays import Ints
from unpaired.core.items import Items
from unpaired.nn.augment import Augment
from unpaired.nn.training import predict_logits
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import Decoder, DensePrior
from unpaired.tasks.classify.known import UNLABELLED

WINDOW = 20  # items, as in the paper
LABELLED_IN_BATCH = 16  # a small part of a batch, so that they cost little
LABEL_WEIGHT = 0.1  # a few labels should break ties, and not outweigh thousands of items
SCORED_ITEMS = 4000  # enough to rank the runs, at a small cost beside a round
ROUNDS = 12  # points on the curve
ROUNDS_TO_HALVE = 2  # the worse half of the runs is dropped this often


@dataclass(frozen=True, eq=False)
class Problem:
    """What all runs have in common."""

    items: Items
    blocks: Blocks
    known: Ints
    """A label or ``UNLABELLED`` for every item."""
    prior: DensePrior
    augment: Augment
    windows: int
    """In a batch."""
    steps: int
    learning_rate: float
    device: torch.device
    jobs: int


class Winner(NamedTuple):
    network: nn.Module
    curve: list[float]
    agreement: list[float]
    """With each other run, as that stood when it was dropped."""


class Run:
    def __init__(
        self, problem: Problem, network: nn.Module, loss: nn.Module, rng: np.random.Generator
    ) -> None:
        self.network, self._problem, self._loss, self._rng = network, problem, loss, rng
        self.curve: list[float] = []
        self.labels: Ints = np.empty(0, int)
        self._labelled = np.flatnonzero(problem.known != UNLABELLED)
        self._skew = torch.tensor(problem.prior.skew, device=problem.device).float()
        self._optimiser = torch.optim.Adam(
            [parameter for parameter in network.parameters() if parameter.requires_grad],
            betas=(0.5, 0.98),
            fused=problem.device.type in ("cpu", "cuda"),
        )

    @torch.enable_grad()
    def step(self, number: int) -> None:
        problem, labelled = self._problem, self._labelled
        windows, lengths = problem.blocks.windows(problem.windows, WINDOW, self._rng)
        if len(labelled) > LABELLED_IN_BATCH:
            labelled = self._rng.choice(labelled, LABELLED_IN_BATCH, replace=False)
        batch = torch.from_numpy(problem.items.take(np.append(windows, labelled)))
        logits = self.network.train()(problem.augment(batch.to(problem.device)))
        unlabelled, rest = logits.split([windows.size, len(labelled)])
        cost = self._loss(unlabelled.view(*windows.shape, -1) + self._skew, lengths)
        if len(labelled):
            labels = torch.from_numpy(problem.known[labelled]).to(problem.device)
            cost = cost + LABEL_WEIGHT * functional.cross_entropy(rest, labels)
        rate = problem.learning_rate * min(1, 2 * (1 - number / problem.steps))
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.zero_grad()
        cost.backward()
        self._optimiser.step()

    def score(self) -> None:
        """Add to the curve the gain from context, which unlike a critic's loss compares runs."""
        problem, blocks = self._problem, self._problem.blocks.first(SCORED_ITEMS)
        logits = predict_logits(self.network, problem.items, problem.device, blocks.indices)
        decoder = Decoder.at(problem.prior, 1, 1, logits)
        gains = decoder.gains(logits, blocks.bounds, problem.jobs)
        self.curve.append(float(gains.mean()))
        self.labels = logits.argmax(axis=1)


def successive_halving(
    problem: Problem,
    network: nn.Module,
    make_loss: Callable[[], nn.Module],
    restarts: int,
    rng: np.random.Generator,
    tick: Callable[[float], object],
) -> Winner:
    """Train ``network`` and ``restarts - 1`` variants of it, by successive halving."""
    networks = [network, *(_with_new_head(network) for _ in range(restarts - 1))]
    runs = [Run(problem, net, make_loss(), rng.spawn(1)[0]) for net in networks]
    running = runs
    rounds = np.array_split(range(problem.steps), min(ROUNDS, problem.steps))
    for done, steps in enumerate(rounds, 1):
        for run in running:
            for step in steps.tolist():
                run.step(step)
                tick(1 / len(running))
            run.score()
        running = sorted(running, key=lambda run: -run.curve[-1])
        if done % ROUNDS_TO_HALVE == 0:
            running = running[: max(1, len(running) // 2)]
    best = running[0]
    agreement = [float((run.labels == best.labels).mean()) for run in runs if run is not best]
    return Winner(best.network, best.curve, agreement)


def _with_new_head(network: nn.Module) -> nn.Module:
    """A copy with its last trainable layer drawn afresh. The rest may be pretrained."""
    network = copy.deepcopy(network)
    for layer in reversed(list(network.modules())):
        trainable = any(p.requires_grad for p in layer.parameters(recurse=False))
        if trainable and callable(reset := getattr(layer, "reset_parameters", None)):
            reset()
            break
    return network
