"""The ways to train a classifier: an objective, and where to start."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import one_of, positive_number, whole_number
from unpaired.core.items import Items
from unpaired.core.progress import progress_bar
from unpaired.engines import clustering
from unpaired.losses.adversarial import AdversarialLoss
from unpaired.losses.likelihood import LikelihoodLoss
from unpaired.losses.ngram import NGramLoss
from unpaired.nn.augment import Augment
from unpaired.nn.training import BATCH, Trainer
from unpaired.priors.ngram import NGramPrior, table_of
from unpaired.tasks.classify import descent, emissions
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.decoding import DensePrior
from unpaired.tasks.classify.self_training import pretrain, self_train

# The windows in a batch. The n-gram match is biased unless it has thousands of items.
WINDOWS = {"likelihood": 32, "ngram": 128, "adversarial": 32}
STARTS = ("clusters", "random")
SEARCH_ITEMS = 100_000  # more would not sharpen the names
LEAST_STEPS = 600  # of self-training; a network needs these however few the items
MOST_STEPS = 3200  # past which the time grows and the error hardly falls
MATCHING_EFFORT = 3  # a loss teaches less an item than a label does, so it is shown more items
RESTARTS = 4  # of a random start; halving leaves one after a third of the updates
LABEL_RATE = 0.004  # the peak of one cycle, which batch normalisation allows to be high
LOSS_RATE = 0.001  # a loss's gradient is noisier than a label's


def usual_steps(items: int) -> int:
    return int(np.clip(items // 12, LEAST_STEPS, MOST_STEPS))


class Trained(NamedTuple):
    network: nn.Module
    labellings: list[emissions.ClusterLabelling]
    """Empty after a random start."""
    agreement: list[float]
    """Of the best search with each other one."""
    curve: list[float]
    adapted: DensePrior


@dataclass(frozen=True)
class Method:
    """The caller's choices, checked. ``None`` leaves a number to the method."""

    objective: str
    start: str
    steps: int | None
    learning_rate: float | None

    def __post_init__(self) -> None:
        one_of("method", self.objective, WINDOWS)
        one_of("start", self.start, STARTS)
        if self.steps is not None:
            whole_number("steps", self.steps, 1)
        if self.learning_rate is not None:
            positive_number("learning_rate", self.learning_rate)


@dataclass(frozen=True, eq=False)
class Training:
    """One fit's data and means."""

    ngram: NGramPrior
    prior: DensePrior
    items: Items
    blocks: Blocks
    known: Ints
    augment: Augment
    rng: np.random.Generator
    device: torch.device
    jobs: int
    progress: bool

    def run(self, network: nn.Module, method: Method) -> Trained:
        if method.start == "random":  # finding the names takes as long for few items as for many
            winner = self._descend(network, method, MOST_STEPS, RESTARTS)
            return Trained(winner.network, [], winner.agreement, winner.curve, self.prior)
        usual = usual_steps(len(self.items))
        labellings = self._label_clusters()
        start, agreement = emissions.pool(labellings)
        if method.objective == "likelihood":
            curve, adapted = self._self_train(network, start, method, usual)
            return Trained(network, labellings, agreement, curve, adapted)
        trainer = self._trainer(network, usual // 8, method)
        taught = self.blocks.first(len(start))
        pretrain(trainer, taught, start, self.known, self.prior, self.rng, self.jobs)
        winner = self._descend(network, method, usual, restarts=1)
        return Trained(winner.network, labellings, agreement, winner.curve, self.prior)

    def _label_clusters(self) -> list[emissions.ClusterLabelling]:
        """Cluster the items in several ways, and name each clustering."""
        blocks, classes = self.blocks.first(SEARCH_ITEMS), len(self.prior.frequencies)
        count = max(2 * classes, min(8 * classes, len(blocks) // 40, 256))
        views = clustering.views(clustering.embed(self.items, blocks.indices, self.rng))
        given, labellings = self.known[blocks.indices], []
        with progress_bar("Naming clusters", len(views), self.progress) as bar:
            for view in views:
                groups = clustering.cluster(view, count, self.rng)
                labellings.append(
                    emissions.fit_emissions(
                        groups, blocks.bounds, given, self.prior, self.rng, self.jobs
                    )
                )
                bar.update()
        return labellings

    def _trainer(self, network: nn.Module, steps: int, method: Method) -> Trainer:
        rate = method.learning_rate or LABEL_RATE
        return Trainer(network, self.items, self.augment, steps, rate, self.device)

    def _self_train(
        self, network: nn.Module, start: Floats, method: Method, usual: int
    ) -> tuple[list[float], DensePrior]:
        trainer = self._trainer(network, method.steps or usual, method)
        with progress_bar("Training", trainer.steps, self.progress) as bar:
            given = self.blocks, start, self.known, self.prior
            return self_train(trainer, *given, self.rng, self.jobs, bar.update)

    def _descend(
        self, network: nn.Module, method: Method, usual: int, restarts: int
    ) -> descent.Winner:
        """``usual`` is the number of updates that self-training would take."""
        windows = WINDOWS[method.objective]
        steps = method.steps or MATCHING_EFFORT * usual * BATCH // (windows * descent.WINDOW)
        problem = descent.Problem(
            self.items,
            self.blocks,
            self.known,
            self.prior,
            self.augment,
            windows,
            steps,
            method.learning_rate or LOSS_RATE,
            self.device,
            self.jobs,
        )
        with progress_bar("Training", steps, self.progress) as bar:
            return descent.successive_halving(
                problem, network, lambda: self._loss(method), restarts, self.rng, bar.update
            )

    def _loss(self, method: Method) -> nn.Module:
        # A window may be no longer than the sequences tend to be.
        order = min(table_of(self.ngram).order, max(2, int(np.median(self.blocks.lengths))))
        if method.objective == "adversarial":
            seed = int(self.rng.integers(1 << 62))
            return AdversarialLoss(self.ngram, min(order, 4), seed=seed, across_ranks=False)
        if method.objective == "ngram":
            return NGramLoss(self.ngram, order, across_ranks=False)
        return LikelihoodLoss(self.ngram, across_ranks=False)
