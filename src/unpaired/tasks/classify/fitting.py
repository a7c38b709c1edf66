"""What a fit is given and what it gives, whichever way it goes about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import one_of, positive_number, whole_number
from unpaired.core.items import Items
from unpaired.core.report import Report
from unpaired.nn.augment import Augment
from unpaired.nn.training import Trainer
from unpaired.priors.ngram import NGramPrior
from unpaired.tasks.classify.decoding import Decoder
from unpaired.tasks.classify.groups import GroupScaling
from unpaired.tasks.classify.runs.decoding import RunDecoder

OBJECTIVES = ("likelihood", "ngram", "adversarial")
STARTS = ("clusters", "random")
LEAST_STEPS = 600  # of training on labels; a network needs these however few the items
MOST_STEPS = 3200  # past which the time grows and the error hardly falls
LABEL_RATE = 0.004  # the peak of one cycle, which batch normalisation allows to be high
INITIAL_WEIGHT = 0.5  # another model is surer than it should be of people it has not seen


def usual_steps(items: int) -> int:
    return int(np.clip(items // 12, LEAST_STEPS, MOST_STEPS))


@dataclass(frozen=True)
class Method:
    """The caller's choices, checked. ``None`` leaves a number to the method."""

    objective: str
    start: str
    steps: int | None
    learning_rate: float | None

    def __post_init__(self) -> None:
        one_of("method", self.objective, OBJECTIVES)
        one_of("start", self.start, STARTS)
        if self.steps is not None:
            whole_number("steps", self.steps, 1)
        if self.learning_rate is not None:
            positive_number("learning_rate", self.learning_rate)


@dataclass(frozen=True, eq=False)
class Fitting:
    prior: NGramPrior
    items: Items
    groups: Ints
    """One for each sequence."""
    known: Ints
    """A class or ``UNLABELLED`` for each item."""
    initial: Floats | None
    """(items, classes): another model's probabilities."""
    method: Method
    untrained: Callable[[Items, int], tuple[nn.Module, Augment]]
    """A network for such items and so many classes."""
    rng: np.random.Generator
    device: torch.device
    jobs: int
    progress: bool
    has_unknown: bool = False
    """Whether the prior's last class was added for what the user's prior lacks."""

    def trainer(self, items: Items, steps: int) -> Trainer:
        """With a new network, for the items as they are to be seen."""
        network, augment = self.untrained(items, len(self.prior.symbols_))
        rate = self.method.learning_rate or LABEL_RATE
        return Trainer(network, items, augment, steps, rate, self.device)


class Fitted(NamedTuple):
    network: nn.Module
    decoder: Decoder | RunDecoder
    scaling: GroupScaling | None
    report: Report
