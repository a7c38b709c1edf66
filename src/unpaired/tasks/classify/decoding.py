"""Hybrid HMM decoding: a network's posteriors as scaled likelihoods, under an n-gram prior."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import lattice
from unpaired.kernels.lattice import Chain
from unpaired.kernels.trie import count_ngrams, dense_counts
from unpaired.priors.table import CountTable

# The network is shown class c in proportion to frequency^BALANCE. Rare classes then get enough
# updates to be learned, and its outputs suit both skewed and even test data.
BALANCE = 0.5
FIT_ITEMS = 4000  # enough to fit two numbers
TEMPERATURES = (0.4, 1.5)  # outside these the network's doubts would count for nothing, or all
LM_WEIGHTS = (0.3, 1.0)  # a prior from other text is never less sure than it should be
SHRINKAGE = 5  # nats that pull both towards 1, and decide where the items are too few


@dataclass(frozen=True, eq=False)
class DensePrior:
    """What the prior expects of the labels, in the dense forms that inference uses."""

    frequencies: Floats
    pairs: Floats
    chain: Chain

    @classmethod
    def of(cls, table: CountTable) -> Self:
        pairs = table.joint(2).reshape(len(table.alphabet), -1)
        return cls(table.joint(1), pairs, table.chain(table.dense_order))

    @property
    def skew(self) -> Floats:
        """What turns the network's logits into those for the classes' real frequencies."""
        return (1 - BALANCE) * np.log(self.frequencies)

    @property
    def class_weights(self) -> Floats:
        return self.frequencies ** (BALANCE - 1)

    def adapted(self, labels: Ints, bounds: Ints) -> Self:
        """The prior after meeting the labelled text halfway.

        Every text has words that the prior's source lacks, and the prior takes them for errors.
        Here an n-gram that recurs stops being a surprise, while none loses more than half its
        probability. One occurrence is not counted, so that an error cannot vouch for itself.
        """
        start, transitions = self.chain
        classes = len(self.frequencies)
        counts = dense_counts(count_ngrams(labels, bounds, classes, self.chain.order))
        own = (counts.reshape(-1, classes) - 1).clip(min=0) + classes * transitions
        own /= own.sum(axis=1, keepdims=True)
        return replace(self, chain=Chain(start, (transitions + own) / 2))

    def tempered(self, lm_weight: float) -> Chain:
        """The chain with its context counting ``lm_weight`` times as much: at 0, not at all."""
        transitions = self.chain.transitions**lm_weight * self.frequencies ** (1 - lm_weight)
        return Chain(self.chain.start, transitions / transitions.sum(axis=1, keepdims=True))

    def log_likelihood_ratios(self, log_probs: Floats, emissions: Floats) -> Floats:
        """By how many nats each item's log-likelihood exceeds what it would be without context."""
        return np.asarray(log_probs - np.log(emissions @ self.frequencies))


@dataclass(frozen=True, eq=False)
class Decoder:
    """Turns a network's logits into posteriors given the whole sequence.

    A prior from other text is surer of its contexts than it should be, and a network trained on
    soft labels is less sure. Together they overrule correct outputs, so both are rescaled.
    """

    prior: DensePrior
    temperature: float
    lm_weight: float
    class_marginal: Floats
    """The mean probability of each class over the items."""

    @classmethod
    def at(cls, prior: DensePrior, temperature: float, lm_weight: float, logits: Floats) -> Self:
        class_marginal = probabilities(logits, temperature, prior.skew).mean(axis=0)
        return cls(prior, temperature, lm_weight, class_marginal)

    @classmethod
    def fit(cls, prior: DensePrior, logits: Floats, bounds: Ints, jobs: int) -> Self:
        """The temperature and weight under which the sequences are most likely.

        No labels are needed: dividing by the marginal makes each class's emissions a distribution
        over these items at any temperature, so the likelihoods can be compared.
        """
        bounds = bounds[: np.searchsorted(bounds, FIT_ITEMS) + 1]
        sample = logits[: bounds[-1]]

        def cost(settings: Floats) -> float:
            emissions = cls.at(prior, settings[0], settings[1], sample).emissions(sample)
            log_probs = lattice.forward(prior.tempered(settings[1]), emissions, bounds, jobs)
            pull = SHRINKAGE * np.square(settings - 1).sum()
            return float(pull - log_probs.sum()) / len(sample)

        limits = [TEMPERATURES, LM_WEIGHTS]
        best = minimize(cost, [0.9, 0.9], method="L-BFGS-B", bounds=limits, tol=1e-4).x
        return cls.at(prior, float(best[0]), float(best[1]), logits)

    def for_answers(self, adapted: DensePrior, logits: Floats, bounds: Ints, jobs: int) -> Self:
        """The decoder to keep, under the prior as training ``adapted`` it.

        Under a prior that fits badly the network learns to hedge, and the likelihood takes that
        for real doubt. So the less weight the plain prior earned, the firmer the network is made.
        Too firm is the safe side: it tends to the network's answers alone.
        """
        fitted = self.fit(adapted, logits, bounds, jobs)
        firmness = max(self.lm_weight**5, 0.35)
        return self.at(adapted, firmness * fitted.temperature, fitted.lm_weight, logits)

    def emissions(self, logits: Floats) -> Floats:
        """P(item | class) / P(item)."""
        return probabilities(logits, self.temperature, self.prior.skew) / self.class_marginal

    def decode(self, emissions: Floats, bounds: Ints, jobs: int) -> tuple[Floats, Floats]:
        """Each item's posterior, and its gain from context."""
        chain = self.prior.tempered(self.lm_weight)
        posteriors, log_probs = lattice.forward_backward(chain, emissions, bounds, jobs)
        return posteriors, self.prior.log_likelihood_ratios(log_probs, emissions)

    def gains(self, logits: Floats, bounds: Ints, jobs: int) -> Floats:
        """Each item's gain from context."""
        emissions = self.emissions(logits)
        log_probs = lattice.forward(self.prior.tempered(self.lm_weight), emissions, bounds, jobs)
        return self.prior.log_likelihood_ratios(log_probs, emissions)


def probabilities(logits: Floats, temperature: float, skew: Floats) -> Floats:
    return np.asarray(softmax(logits / temperature + skew, axis=1) + 1e-12)
