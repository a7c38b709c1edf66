"""A hidden semi-Markov model with Gaussian emissions and the prior's runs: EM, and its score."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import merging, semi_markov
from unpaired.kernels.semi_markov import RunChain
from unpaired.priors.runs import Runs, sticky_chain
from unpaired.tasks.classify.known import UNLABELLED, clamp_labels
from unpaired.tasks.classify.runs.gaussians import Gaussians

EMISSION_WEIGHT = 0.5  # neighbours in a run share much of their noise, so each counts for less
ANCHORED_WEIGHT = 0.1  # beside another model's probabilities, which must keep the upper hand
BIAS_MEMORY = 0.95  # under 1, so that a class that is really absent may stay rare
LABEL_WEIGHT = 1.0  # nats an item for contradicting all given labels: more than any naming gains


class Solution(NamedTuple):
    model: "HSMM"
    posteriors: Floats
    log_emissions: Floats
    fit: merging.Fit
    score: float

    @property
    def labels(self) -> Ints:
        return np.asarray(self.posteriors.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class HSMM:
    gaussians: Gaussians
    bounds: Ints
    prior: Runs
    known: Ints

    def em(
        self, posteriors: Floats, steps: int, chain: RunChain, anchor: Floats | None = None
    ) -> Solution:
        """EM from these posteriors, with a bias for each class that draws it to its share.

        ``anchor`` is another model's log-likelihoods, which count beside the Gaussians'.
        """
        bias = 0.0
        for _ in range(steps):
            excess = np.log((posteriors.mean(axis=0) + 1e-4) / self.prior.shares).clip(-1, 1)
            bias = BIAS_MEMORY * (bias - EMISSION_WEIGHT * excess)
            if anchor is None:
                log_emissions = bias + EMISSION_WEIGHT * self.gaussians.log_likelihoods(posteriors)
            else:  # with covariances of their own, outliers would outvote the anchor
                emitted = self.gaussians.log_likelihoods(posteriors, own=0)
                log_emissions = bias + ANCHORED_WEIGHT * emitted + anchor
            posteriors = self.decode(log_emissions, chain)
        return Solution(self, posteriors, log_emissions, *self._score(log_emissions))

    def decode(self, log_emissions: Floats, chain: RunChain) -> Floats:
        emissions = _relative(log_emissions)
        clamp_labels(emissions, self.known)
        return semi_markov.forward_backward(chain, emissions, self.bounds)[0]

    def smooth(self, log_emissions: Floats) -> Floats:
        """Posteriors over any number of states, of which nothing is known but that they last."""
        chain = sticky_chain(log_emissions.shape[1], self.prior.mean_duration)
        return semi_markov.forward_backward(chain, _relative(log_emissions), self.bounds)[0]

    def path(self, posteriors: Floats) -> merging.Path:
        return Runs.of(posteriors.argmax(axis=1), self.bounds, posteriors.shape[1]).path

    def _score(self, log_emissions: Floats) -> tuple[merging.Fit, float]:
        """The Gaussians' own likelihood is left out: it is about the features, not the names."""
        smoothed = self.smooth(log_emissions)  # decoded under the prior, any labels would suit it
        fit = merging.measure(self.path(smoothed), np.arange(self.prior.classes), self.tables)
        alone = _relative(log_emissions) * self.prior.shares
        alone = alone / alone.sum(axis=1, keepdims=True) + 1e-3
        gains = semi_markov.forward(self.fine, alone / alone.mean(axis=0), self.bounds)
        fit, given = fit._replace(gain=float(gains.mean())), self.known != UNLABELLED
        contradicted = (1 - smoothed[given, self.known[given]]).sum() / (given.sum() + 1)
        return fit, float(merging.objective(fit, self.tables) - LABEL_WEIGHT * contradicted)

    @cached_property
    def fine(self) -> RunChain:
        return self.prior.chain()

    @cached_property
    def coarse(self) -> RunChain:
        """Several times as quick: it remembers one run, and knows durations only roughly."""
        return self.prior.chain(contexts=0, growth=3)

    @cached_property
    def tables(self) -> merging.RunTables:
        lengths = np.diff(self.bounds)
        return self.prior.tables(int(np.average(lengths, weights=lengths)))


def _relative(log_emissions: Floats) -> Floats:
    """Likelihoods as a share of each item's highest. No one item can rule a class out."""
    columns = np.ascontiguousarray(log_emissions.T, np.float32)  # much faster to reduce
    return np.asarray(np.exp((columns - columns.max(axis=0)).clip(min=-30)).T)
