"""Simulated annealing over the ways to merge an HMM's states into named classes.

The path through the states is fixed, so a merging is scored from its runs alone, in microseconds.
"""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.runtime import kernel

# A likelihood alone prefers whatever changes class least often. Misfit does not, so it counts more.
MISFIT_WEIGHT = 10.0
SHARE_WEIGHT = 2.0  # other people spend their time otherwise, so shares count for less
DISPERSION_WEIGHT = 1.5  # at 1 it would just cancel the gain from telling the sequences apart
LEAVING_OUT = 0.3  # nats for each item, or the hard ones would all be left out
RENAMING = 0.3  # of the steps; the others move one state
SHUFFLING = 0.3  # of those: no chain of good exchanges leads out of a rotated cycle
HOTTEST = 0.5  # nats an item, about the cost of two wrong names
COLDEST = 0.002  # about the cost of a small state in the wrong class
LEFT_OUT = -1  # in a merging: a state of no class, whose neighbours close up


class Path(NamedTuple):
    """States, run-length encoded. Sequence i has the runs ``bounds[i]:bounds[i + 1]``."""

    states: Ints
    durations: Ints
    bounds: Ints


class RunTables(NamedTuple):
    """What a prior expects of runs."""

    log_probs: Floats
    """Rows of distributions, padded with zeros. For each class, the class of the next run; then
    the class of a first run and of a last; then for each class, ⌊log₂ duration⌋."""
    shares: Floats
    mean_duration: float
    dispersion: float
    """The mutual information between an item's class and which sequence it is in."""


class Fit(NamedTuple):
    """How well labels suit a prior, in nats an item."""

    gain: float
    """How much better the prior predicts them than their own frequencies do."""
    misfit: float
    """How much better still their own statistics of runs would."""
    divergence: float
    """Kullback–Leibler, of their class shares from the prior's."""
    dispersion: float
    """As in ``RunTables``. It is high where classes stand for people or days."""


@kernel
def measure(path: Path, merging: Ints, tables: RunTables) -> Fit:
    """The fit of the labels ``merging[path.states]``, less the items that are ``LEFT_OUT``."""
    classes = len(tables.shares)
    counts, items = np.zeros(tables.log_probs.shape), np.zeros((len(path.bounds) - 1, classes))
    octaves = 0
    for i in range(len(items)):
        label, duration = classes, 0  # the row after the classes' is that of first runs
        for run in range(path.bounds[i], path.bounds[i + 1]):
            following = merging[path.states[run]]
            if following == LEFT_OUT:
                continue
            if following != label:
                counts[label, following] += 1
                octaves += _count_run(counts, items[i], label, duration)
                label, duration = following, 0
            duration += path.durations[run]
        if duration:
            counts[classes + 1, label] += 1
            octaves += _count_run(counts, items[i], label, duration)
    if not items.any():
        return Fit(-np.inf, 0.0, 0.0, 0.0)
    length, shares = items.sum(), (items.sum(axis=0) + 0.5) / (items.sum() + classes / 2)
    entropy, expected = -(shares * np.log(shares)).sum(), (counts * tables.log_probs).sum()
    # Labels with too few runs would have little to misfit, so they count as having enough.
    span = min(length, counts[classes + 2 :].sum() * tables.mean_duration)
    left_out = 1 - length / path.durations.sum()
    return Fit(
        entropy + (expected - octaves * np.log(2)) / length - LEAVING_OUT * left_out,
        (_own_log_likelihood(counts) - expected) / span,
        (tables.shares * np.log(tables.shares / shares)).sum(),
        entropy + _own_log_likelihood(items) / length,
    )


@kernel
def objective(fit: Fit, tables: RunTables) -> float:
    excess = max(0.0, fit.dispersion - tables.dispersion)
    penalty = MISFIT_WEIGHT * fit.misfit + SHARE_WEIGHT * fit.divergence
    return fit.gain - penalty - DISPERSION_WEIGHT * excess


@kernel
def _count_run(counts: Floats, items: Floats, label: int, duration: int) -> int:
    """Returns ⌊log₂ duration⌋."""
    if not duration:
        return 0
    octave = 0
    while duration >> octave > 1:
        octave += 1
    items[label] += duration
    counts[len(items) + 2 + label, min(octave, counts.shape[1] - 1)] += 1
    return octave


@kernel
def _own_log_likelihood(counts: Floats) -> float:
    """Of each row of counts under its own frequencies."""
    result = 0.0
    for row in counts:
        total = row.sum()
        for count in row:
            if count > 0:
                result += count * np.log(count / total)
    return result


@kernel
def anneal(path: Path, merging: Ints, tables: RunTables, draws: Floats, leave_out: bool) -> Ints:
    """The best merging met on a walk from this one. ``draws`` has four uniform numbers a step.

    A step moves one state to another class, exchanges two names or shuffles them all.
    """
    classes = len(tables.shares)
    now = best = objective(measure(path, merging, tables), tables)
    winner = merging
    for step in range(len(draws)):
        state = int(draws[step, 0] * len(merging))
        new = int(draws[step, 1] * (classes - 1 + leave_out)) - leave_out
        old, trial = merging[state], merging.copy()
        new += new >= old
        trial[state] = new
        if draws[step, 2] < RENAMING:
            names = np.arange(classes)
            if draws[step, 2] < RENAMING * SHUFFLING and step + classes <= len(draws):
                names = np.argsort(draws[step : step + classes, 1])
            elif min(old, new) != LEFT_OUT:
                names[old], names[new] = new, old
            trial = np.where(merging == LEFT_OUT, LEFT_OUT, names[merging])
        score = objective(measure(path, trial, tables), tables)
        temperature = HOTTEST * (COLDEST / HOTTEST) ** (step / len(draws))
        if score - now > temperature * np.log(draws[step, 3]):
            merging, now = trial, score
            if now > best:
                winner, best = merging, now
    return winner
