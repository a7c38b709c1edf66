"""Classes that the prior lacks: finding their items, and giving them a class of their own.

A likelihood cannot find them, since it gains by putting every kind of item to use. But with the
right kinds of item left out, the labels of the rest misfit the prior far less than any labelling of
all the items does.
"""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from unpaired.core.alphabet import DOUBT, Alphabet, Symbol
from unpaired.core.arrays import Floats, Ints, bounds_of
from unpaired.core.parallel import run_each
from unpaired.kernels import merging, trie
from unpaired.priors import ngram
from unpaired.priors.ngram import NGramPrior
from unpaired.priors.runs import Runs
from unpaired.priors.table import CountTable
from unpaired.tasks.classify.fitting import Fitting
from unpaired.tasks.classify.runs import search
from unpaired.tasks.classify.runs.hsmm import HSMM
from unpaired.tasks.classify.runs.views import views
from unpaired.tasks.classify.runs.windows import Windows

FEW_CLASSES = 12  # with more, the search is slow and seldom succeeds, so it runs only on request
TRIALS = 20  # since most start with a state that straddles two classes
WINDOWS = 4000  # a class that matters shows in so many
BETTER = 0.75  # leaving items out is believed if at most this share of the misfit remains
MARGIN = 0.25  # and the score gains this much; under complete priors it gains up to 0.1
# On the labels' entropy. Cutting through a class could make its parts fit any prior.
DOUBT_COST = 1
SOMEWHAT_BETTER = 0.9  # suffices alone where there are other signs of a missing class
LEAST_SHARE = 0.03  # of the items; fewer may be outliers
SAMPLE = (20_000, 500_000)  # symbols drawn from a prior to count again: about as many as it saw


class Strangers(NamedTuple):
    """A labelling with one class more than the prior has, which is the last."""

    indices: Ints
    posteriors: Floats

    @property
    def share(self) -> float:
        return float(self.posteriors[:, -1].mean())


class _Merging(NamedTuple):
    score: float
    misfit: float
    posteriors: Floats


def find(given: Fitting, suspected: bool) -> Strangers | None:
    """The items of kinds that the prior lacks, if there is good evidence of any.

    If they are ``suspected`` on other grounds, less evidence will do.
    """
    table, runs = ngram.table_of(given.prior), ngram.runs_of(given.prior)
    prior = runs or Runs.of(*_sample(table, given.rng), len(table.alphabet))
    windows = Windows.of(given.items.bounds, prior, given.rng, WINDOWS)
    models = list(views(given, prior, windows))
    if not runs:  # n-grams know nothing of how sequences start and end
        models = [replace(model, bounds=model.bounds[[0, -1]]) for model in models]
    trials = [partial(_trial, model) for model in islice(cycle(models), TRIALS)]
    results = zip(*run_each(trials, given.rng, given.jobs), strict=True)
    whole, part = (max(each, key=lambda found: found.score) for each in results)
    strangers = Strangers(windows.blocks.indices, windows.spread(part.posteriors))
    left, margin = (SOMEWHAT_BETTER, 0) if suspected else (BETTER, MARGIN)
    better = part.misfit <= left * whole.misfit and part.score > whole.score + margin
    return strangers if better and strangers.share >= LEAST_SHARE else None


def with_class_for(strangers: Strangers, given: Fitting) -> Fitting:
    """The fit to make: under a prior with the unknown class, from the labelling that found it."""
    prior = _widened(given.prior, strangers.share, given.rng)
    initial = np.tile(ngram.table_of(prior).joint(1), (len(given.items), 1))
    initial[strangers.indices] = strangers.posteriors
    if given.initial is not None:
        initial[:, :-1] = given.initial * (1 - initial[:, -1:])
    return replace(given, prior=prior, initial=initial, has_unknown=True)


def _trial(model: HSMM, rng: np.random.Generator) -> list[_Merging]:
    """The best merging of some states with all of them kept, and with any left out."""
    classes = model.prior.classes
    states = search.sticky_states(model, int(rng.integers(classes + 1, 3 * classes + 1)), rng)
    path, found = model.path(states), []
    for leave_out in (False, True):
        labels = search.annealed(model, path, states.shape[1], rng, leave_out)
        fit = merging.measure(path, labels, model.tables)
        posteriors = states @ np.eye(classes + 1)[labels]
        doubt = entr(posteriors).sum(axis=1).mean()
        score = merging.objective(fit, model.tables) - DOUBT_COST * doubt
        found.append(_Merging(score, fit.misfit, posteriors))
    return found


def _sample(table: CountTable, rng: np.random.Generator) -> tuple[Ints, Ints]:
    draws = rng.random(np.clip(table.trie.counts[0], *SAMPLE))
    return trie.sample(table.trie, table.smoothing, draws).astype(int), bounds_of([len(draws)])


def _spare_symbol(alphabet: Alphabet) -> Symbol:
    symbols: dict[str, Symbol] = {"integers": -1, "characters": DOUBT, "tokens": "unknown"}
    symbol = symbols[alphabet.unit]
    while symbol in alphabet.symbols:
        symbol = symbol - 1 if isinstance(symbol, int) else f"{symbol}?"
    return symbol


def _widened(prior: NGramPrior, share: float, rng: np.random.Generator) -> NGramPrior:
    """The prior of the same sequences with unknown items, or runs of them, put in at random."""
    table, runs = ngram.table_of(prior), ngram.runs_of(prior)
    classes = len(table.alphabet)
    if runs:
        runs = _with_unknown_runs(runs, share, rng)
        labels, bounds = runs.expanded()
    else:
        labels, _ = _sample(table, rng)
        places = rng.integers(len(labels), size=round(len(labels) * share / (1 - share)))
        labels = np.insert(labels, places, classes)
        bounds = bounds_of([len(labels)])
    spare = _spare_symbol(table.alphabet)
    counts = trie.count_ngrams(labels, bounds, classes + 1, table.order)
    table = CountTable(Alphabet((*table.alphabet.symbols, spare)), counts)
    return ngram.from_tables({ngram.VERBATIM: table}, ngram.VERBATIM, runs)


def _with_unknown_runs(runs: Runs, share: float, rng: np.random.Generator) -> Runs:
    """Between the other runs, and as long as any of them. Several copies even out the chance."""
    copies = 1 + 3000 // len(runs.labels)
    labels, durations = np.tile(runs.labels, copies), np.tile(runs.durations, copies)
    bounds = bounds_of(np.tile(np.diff(runs.bounds), copies).tolist())
    count = round(len(labels) * share / (1 - share))
    places = np.sort(rng.choice(len(labels), min(count, len(labels)), replace=False))
    return Runs(
        runs.classes + 1,
        np.insert(labels, places, runs.classes),
        np.insert(durations, places, rng.choice(durations, len(places))),
        bounds + np.searchsorted(places, bounds),
    )
