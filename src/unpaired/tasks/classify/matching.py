"""Gradient descent on an ODM loss. Several runs race, and the prior picks the winner."""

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
from unpaired.tasks.classify.context import UNKNOWN, Decoder, Expectation

WINDOW = 20
LABELLED_IN_BATCH = 16
LABEL_WEIGHT = 0.1
SCORED_ITEMS = 4000
ROUNDS = 12
ROUNDS_TO_HALVE = 2  # the worse half of the runs is dropped this often


@dataclass(frozen=True, eq=False)
class Problem:
    """What all runs have in common."""

    items: Items
    blocks: Blocks
    known: Ints
    """A label or ``UNKNOWN`` for every item."""
    expectation: Expectation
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
        self._labelled = np.flatnonzero(problem.known != UNKNOWN)
        self._skew = torch.tensor(problem.expectation.skew, device=problem.device).float()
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
        decoder = Decoder.at(problem.expectation, 1, 1, logits)
        _, gains = decoder.decode(logits, blocks.bounds, problem.jobs)
        self.curve.append(float(gains.mean()))
        self.labels = logits.argmax(axis=1)


def race(
    problem: Problem,
    network: nn.Module,
    make_loss: Callable[[], nn.Module],
    entrants: int,
    rng: np.random.Generator,
    tick: Callable[[float], object],
) -> Winner:
    """Train ``network`` and ``entrants - 1`` variants of it, by successive halving."""
    networks = [network, *(_with_new_head(network) for _ in range(entrants - 1))]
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
