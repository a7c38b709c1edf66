"""Label sequences as runs: their order, how long they last, and how sequences start and end.

Where labels come in runs, an n-gram over items sees little but "the same again". What tells the
classes apart is here instead.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.special import entr, ndtri

from unpaired.core.arrays import Array, Floats, Ints, bounds_of
from unpaired.kernels.merging import Path, RunTables
from unpaired.kernels.semi_markov import RunChain

History = tuple[int, ...]  # the classes of some runs, oldest first

START = -1  # stands before a sequence's first run
LEAST_RUNS = 6  # that a history must have been seen for, to get statistics of its own
BACKOFF = 3.0  # runs' worth of trust in the shorter history
JITTER = 0.3  # on a log scale: other people's runs are longer or shorter by about this much
QUANTILES = ndtri((np.arange(9) + 0.5) / 9)  # of a normal distribution, to spread a run over


@dataclass(frozen=True, eq=False)
class Runs:
    """Sequences, run-length encoded. Sequence i has the runs ``bounds[i]:bounds[i + 1]``."""

    classes: int
    labels: Ints
    durations: Ints
    bounds: Ints

    @classmethod
    def of(cls, labels: Ints, bounds: Ints, classes: int) -> Self:
        bounds = np.unique(bounds)
        starts = np.union1d(np.flatnonzero(np.diff(labels)) + 1, bounds[:-1])
        durations = np.diff(starts, append=len(labels))
        return cls(classes, labels[starts], durations, np.searchsorted(starts, bounds))

    @cached_property
    def shares(self) -> Floats:
        """Of the items, in each class. None is zero."""
        counts = np.bincount(self.labels, self.durations, self.classes) + 1
        return np.asarray(counts / counts.sum())

    @property
    def mean_duration(self) -> float:
        return float(self.durations.mean())

    @property
    def path(self) -> Path:
        return Path(self.labels, self.durations, self.bounds)

    def expanded(self) -> tuple[Ints, Ints]:
        """A label for each item, and the sequences' bounds among those."""
        ends = bounds_of(self.durations.tolist())
        return np.repeat(self.labels, self.durations), ends[self.bounds]

    def thinned(self, step: int) -> Self:
        """The runs that are left when only every ``step``-th item is kept."""
        ends = (self.durations.cumsum() + step // 2) // step
        kept = np.repeat(self.labels, np.diff(ends, prepend=0))
        return self.of(kept, np.append(0, ends)[self.bounds], self.classes)

    def tables(self, length: int) -> RunTables:
        """The prior for scoring fixed labels, in sequences of about this length."""
        classes, octaves = self.classes, int(np.log2(self.durations.max())) + 4
        counts = np.zeros((2 * classes + 2, max(classes, octaves)))
        inner = np.setdiff1d(np.arange(len(self.labels)), self.bounds[1:] - 1)
        np.add.at(counts, (self.labels[inner], self.labels[inner + 1]), 1)
        np.add.at(counts[classes], self.labels[self.bounds[:-1]], 1)
        np.add.at(counts[classes + 1], self.labels[self.bounds[1:] - 1], 1)
        spread = np.log2(_jittered(self.durations)).astype(int)
        np.add.at(counts, (classes + 2 + self.labels[:, None], spread), 1 / len(QUANTILES))
        # Each row is backed off by one run.
        counts[:classes, :classes] += (1 - np.eye(classes)) / (classes - 1)
        counts[classes : classes + 2, :classes] += self.shares
        counts[classes + 2 :] += 1 / counts.shape[1]
        counts /= counts.sum(axis=1, keepdims=True)
        log_probs = np.log(np.where(counts > 0, counts, 1))
        return RunTables(log_probs, self.shares, self.mean_duration, self._dispersion(length))

    def _dispersion(self, length: int) -> float:
        """Between the sequences, or their pieces of about this length."""
        labels, bounds = self.expanded()
        pieces = [
            piece
            for sequence in np.split(labels, bounds[1:-1])
            for piece in np.array_split(sequence, max(1, round(len(sequence) / length)))
        ]
        within = sum(len(piece) * entr(np.bincount(piece) / len(piece)).sum() for piece in pieces)
        return float(entr(self.shares).sum() - within / len(labels))

    def chain(self, contexts: int = 24, growth: float = 1.5) -> RunChain:
        """The prior for the kernels, with at most this many contexts beyond one for each class.

        Each phase covers ``growth`` times the ages of the one before. Every estimate backs off to
        that of the next shorter history, so nothing is impossible.
        """
        histories = self._histories(contexts)
        numbers = {history: number for number, history in enumerate(histories)}

        def context_of(history: History) -> int:
            return next(
                numbers[history[at:]] for at in range(len(history)) if history[at:] in numbers
            )

        labels = np.array([history[-1] for history in histories])
        successors = np.array(
            [[context_of((*history, c)) for c in range(self.classes)] for history in histories]
        )
        edges = _phase_edges(int(self.durations.max()), growth)
        follows, flows, ends = self._estimates(histories, edges)
        exposure = flows.sum(axis=0)
        stay, age, leave = flows / exposure

        # A sequence starts as the examples do, or else is an excerpt that starts anywhere.
        start, plain = np.zeros(exposure.shape), exposure[:, : self.classes]
        start[:, : self.classes] = plain / plain.sum(axis=0) * self.shares
        firsts = [context_of((START, int(c))) for c in self.labels[self.bounds[:-1]]]
        np.add.at(start[0], firsts, 1)
        return RunChain(labels, start / start.sum(), ends, stay, age, leave, follows, successors)

    @cached_property
    def _occurrences(self) -> dict[History, Ints]:
        """The runs at which each common history of up to four ends."""
        found: dict[History, list[int]] = {(c,): [] for c in range(self.classes)}
        for lo, hi in pairwise(self.bounds.tolist()):
            line = (START, *self.labels[lo:hi].tolist())
            for end in range(2, len(line) + 1):
                for begin in range(max(0, end - 4), end):
                    found.setdefault(line[begin:end], []).append(lo + end - 2)
        common = (h for h, runs in found.items() if len(h) == 1 or len(runs) >= LEAST_RUNS)
        return {history: np.array(found[history], int) for history in common}

    def _histories(self, most: int) -> list[History]:
        """The classes, then the commonest longer histories. A part of one is never rarer."""
        counts = Counter({h: len(runs) for h, runs in self._occurrences.items() if len(h) > 1})
        longer = sorted(counts, key=lambda history: (-counts[history], len(history)))[:most]
        return [(c,) for c in range(self.classes)] + sorted(longer, key=len)

    def _estimates(self, histories: list[History], edges: Ints) -> tuple[Floats, Floats, Floats]:
        """For each history: what follows it, its ``_flows``, and how apt sequences are to end."""
        is_last = np.isin(np.arange(len(self.labels)), self.bounds[1:] - 1)
        run_shares = np.bincount(self.labels, minlength=self.classes) + 1.0
        items_an_end = self.durations.sum() / is_last.sum()
        found: dict[History, tuple[Floats, Floats, float]] = {}
        for history in histories:
            runs = self._occurrences[history]
            durations = self.durations[runs]
            if history[1:]:
                trust, (follows, flows, ends) = BACKOFF, found[history[1:]]
            else:
                others = run_shares * (np.arange(self.classes) != history[0])
                mean = (durations.sum() + self.durations.mean()) / (len(runs) + 1)
                trust, follows, ends = 1.0, others / others.sum(), 1.0
                # A broad log-normal about the class's mean stands in for a shorter history.
                flows = _flows(mean * np.exp(1.5 * QUANTILES - 0.8), edges) / len(QUANTILES)
            follows = trust * follows + np.bincount(
                self.labels[runs[~is_last[runs]] + 1], minlength=self.classes
            )
            flows = (trust * flows + _flows(durations, edges)) / (trust + len(runs))
            ends = (ends + is_last[runs].sum()) / (1 + durations.sum() / items_an_end)
            found[history] = follows / follows.sum(), flows, ends
        follows, flows, endings = map(np.array, zip(*found.values(), strict=True))
        return follows, np.ascontiguousarray(np.moveaxis(flows, 0, -1)), endings


def sticky_chain(states: int, mean_duration: float) -> RunChain:
    """A chain that knows only that states last: it treats all of them alike."""
    each, leave = np.ones((1, states)), min(1 / mean_duration, 1 - 1 / states)
    return RunChain(
        labels=np.arange(states),
        start=each / states,
        end=each[0],
        stay=each * (1 - leave),
        age=each * 0,
        leave=each * leave,
        follows=(1 - np.eye(states)) / (states - 1),
        successors=np.tile(np.arange(states), (states, 1)),
    )


def _jittered(durations: Array) -> Floats:
    """Each duration as a row of likely ones."""
    return np.asarray(np.outer(durations, np.exp(JITTER * QUANTILES)).round().clip(min=1))


def _phase_edges(longest: int, growth: float) -> Ints:
    """The age at which each phase begins. The last has no end."""
    count = int(np.ceil(np.log(longest + 1) / np.log(growth)))
    return np.unique(np.ceil(growth ** np.arange(count) - 1e-9).astype(int))


def _flows(durations: Array, edges: Ints) -> Floats:
    """(3, phases): how often runs of these durations stay in each phase, age out of it and end."""
    values, counts = np.unique(durations, return_counts=True)
    spread = _jittered(values).reshape(-1, 1)
    widths = np.diff(edges, append=np.inf)
    steps = (spread - edges + 1).clip(0, widths)
    ages = spread >= edges + widths
    ends = (steps > 0) & ~ages
    weights = np.repeat(counts, len(QUANTILES)) / len(QUANTILES)
    flows = weights @ np.array([steps - (steps > 0), ages, ends])
    # A little of a run that ends at any age with the same small chance, so that all are possible.
    anywhere = [np.minimum(widths - 1, edges), np.isfinite(widths), np.full(len(edges), 0.5)]
    return np.asarray(flows + 1e-3 * np.array(anywhere))
