"""Weighing what a network sees in an item against what the prior expects there."""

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

UNKNOWN = -1

# The network is shown class c in proportion to frequency^BALANCE. Rare classes then get enough
# updates to be learned, and its outputs suit both skewed and even test data.
BALANCE = 0.5
FIT_ITEMS = 4000


@dataclass(frozen=True, eq=False)
class Expectation:
    """What the prior expects of the labels, in the dense forms that the solvers use."""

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
        """The expectation after meeting the labelled text halfway.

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

    def weakened(self, weight: float) -> Chain:
        """The chain with its context counting ``weight`` times as much: at 0, not at all."""
        transitions = self.chain.transitions**weight * self.frequencies ** (1 - weight)
        return Chain(self.chain.start, transitions / transitions.sum(axis=1, keepdims=True))

    def gains(self, steps: Floats, emissions: Floats) -> Floats:
        """By how many nats each item's log-likelihood exceeds what it would be without context."""
        return np.asarray(steps - np.log(emissions @ self.frequencies))


@dataclass(frozen=True, eq=False)
class Decoder:
    """Turns a network's logits into posteriors given the whole sequence.

    A prior from other text is surer of its contexts than it should be, and a network trained on
    soft labels is less sure. Together they overrule correct outputs, so both are rescaled.
    """

    expectation: Expectation
    temperature: float
    weight: float
    usage: Floats
    """The mean probability of each class over the items."""

    @classmethod
    def at(
        cls, expectation: Expectation, temperature: float, weight: float, logits: Floats
    ) -> Self:
        usage = _probabilities(expectation, temperature, logits).mean(axis=0)
        return cls(expectation, temperature, weight, usage)

    @classmethod
    def fit(cls, expectation: Expectation, logits: Floats, bounds: Ints, jobs: int) -> Self:
        """The temperature and weight under which the sequences are most likely.

        No labels are needed: dividing by the usage makes each class's emissions a distribution
        over these items at any temperature, so the likelihoods can be compared.
        """
        bounds = bounds[: np.searchsorted(bounds, FIT_ITEMS) + 1]
        sample = logits[: bounds[-1]]

        def cost(settings: Floats) -> float:
            emissions = cls.at(expectation, settings[0], settings[1], sample).emissions(sample)
            steps = lattice.forward(expectation.weakened(settings[1]), emissions, bounds, jobs)
            pull = 5 * np.square(settings - 1).sum()  # decides where the items are too few
            return float(pull - steps.sum()) / len(sample)

        limits = [(0.4, 1.5), (0.3, 1.0)]
        best = minimize(cost, [0.9, 0.9], method="L-BFGS-B", bounds=limits, tol=1e-4).x
        return cls.at(expectation, float(best[0]), float(best[1]), logits)

    def for_answers(self, adapted: Expectation, logits: Floats, bounds: Ints, jobs: int) -> Self:
        """The decoder to keep, under the prior as training ``adapted`` it.

        Under a prior that fits badly the network learns to hedge, and the likelihood takes that
        for real doubt. So the less weight the plain prior earned, the firmer the network is made.
        Too firm is the safe side: it tends to the network's answers alone.
        """
        fitted = self.fit(adapted, logits, bounds, jobs)
        firmness = max(self.weight**5, 0.35)
        return self.at(adapted, firmness * fitted.temperature, fitted.weight, logits)

    def emissions(self, logits: Floats) -> Floats:
        """P(item | class) / P(item)."""
        return _probabilities(self.expectation, self.temperature, logits) / self.usage

    def decode(
        self, logits: Floats, bounds: Ints, jobs: int, known: Ints | None = None
    ) -> tuple[Floats, Floats]:
        """Each item's posterior, and its gain from context. ``known`` labels are held fixed."""
        emissions = self.emissions(logits)
        if known is not None:
            pin(emissions, known)
        chain = self.expectation.weakened(self.weight)
        posteriors, steps = lattice.forward_backward(chain, emissions, bounds, jobs)
        return posteriors, self.expectation.gains(steps, emissions)


def pin(emissions: Floats, known: Ints) -> None:
    """Rule out, in place, every class but the known one."""
    rows = np.flatnonzero(known != UNKNOWN)
    emissions[rows] = 0
    emissions[rows, known[rows]] = 1


def _probabilities(expectation: Expectation, temperature: float, logits: Floats) -> Floats:
    return np.asarray(softmax(logits / temperature + expectation.skew, axis=1) + 1e-12)
