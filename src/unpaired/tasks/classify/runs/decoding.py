"""Hybrid decoding under a prior over runs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import semi_markov
from unpaired.priors.runs import Runs
from unpaired.tasks.classify.decoding import BALANCE, probabilities

SCALING_STEPS = 5  # each costs a pass over the items


@dataclass(frozen=True, eq=False)
class RunDecoder:
    """Turns a network's logits into posteriors given the whole sequence, as ``Decoder`` does."""

    prior: Runs
    class_marginal: Floats

    @classmethod
    def at(cls, prior: Runs, logits: Floats) -> Self:
        marginal = probabilities(logits, 1, cls._skew(prior)).mean(axis=0)
        return cls(prior, marginal)

    def with_shares(self, shares: Floats, logits: Floats, bounds: Ints) -> Self:
        """The decoder that gives these items' classes about these shares."""
        decoder = self
        for _ in range(SCALING_STEPS):
            found = decoder.decode(decoder.emissions(logits), bounds, 1)[0].mean(axis=0)
            excess = np.sqrt((found + 1e-3) / (shares + 1e-3))  # a whole step would overshoot
            decoder = replace(decoder, class_marginal=decoder.class_marginal * excess)
        return decoder

    def emissions(self, logits: Floats) -> Floats:
        """P(item | class) / P(item)."""
        return probabilities(logits, 1, self._skew(self.prior)) / self.class_marginal

    def decode(self, emissions: Floats, bounds: Ints, jobs: int) -> tuple[Floats, Floats]:
        """Each item's posterior, and its gain from context."""
        posteriors, log_probs = semi_markov.forward_backward(self._chain, emissions, bounds)
        return posteriors, log_probs - np.log(emissions @ self.prior.shares)

    @cached_property
    def _chain(self) -> semi_markov.RunChain:
        return self.prior.chain()

    @staticmethod
    def _skew(prior: Runs) -> Floats:
        return (1 - BALANCE) * np.log(prior.shares)
