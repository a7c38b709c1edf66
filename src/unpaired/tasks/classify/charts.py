"""The report's charts of label sequences."""

import math
from itertools import pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from unpaired.core.alphabet import Alphabet, Symbol, show
from unpaired.core.arrays import Floats, Ints
from unpaired.priors.ngram import NGramPrior, runs_of, table_of
from unpaired.priors.runs import Runs
from unpaired.ui.html import chart

SEQUENCES = 60  # rows of the timeline; more would be too thin to read
COLUMNS = 3000  # of the timeline, more than a screen has pixels
CLASSES = 12  # the commonest, whose runs are drawn
LEGEND = 30  # classes; more colours cannot be told apart


def timeline(labels: Ints, confidence: Floats, bounds: Ints, alphabet: Alphabet) -> str:
    bounds = np.unique(bounds)[: SEQUENCES + 1]
    rows, longest = len(bounds) - 1, np.diff(bounds).max()
    colours, step = _colours(len(alphabet)), math.ceil(longest / COLUMNS)
    figure = Figure(figsize=(9, 1.2 + min(0.45 * rows, 3 + 0.12 * rows)), layout="constrained")
    axes = figure.subplots()
    for row, (lo, hi) in enumerate(pairwise(bounds)):
        shown = np.arange(lo, hi, step)
        extent = (0, hi - lo, row + 1.15, row + 0.6)
        axes.imshow(
            colours[labels[shown]][None], aspect="auto", extent=extent, interpolation="nearest"
        )
        doubt = 1 - np.minimum.reduceat(confidence[lo:hi], shown - lo)
        edges = np.append(shown, hi) - lo
        axes.stairs(row + 1.5 - 0.35 * doubt, edges, baseline=row + 1.5, fill=True, color="0.35")
    axes.set(xlim=(0, longest), ylim=(rows + 0.6, 0.5), xlabel="item", ylabel="sequence")
    axes.set_yticks(range(1, rows + 1, math.ceil(rows / 20)))
    axes.spines[["top", "right"]].set_visible(False)
    if len(alphabet) <= LEGEND:
        patches = [Patch(color=colour) for colour in colours]
        names = list(map(_plain, alphabet.symbols))
        figure.legend(patches, names, loc="outside upper center", ncols=10, frameon=False)
    return chart(figure)


def run_lengths(labels: Ints, bounds: Ints, prior: NGramPrior) -> str:
    table = table_of(prior)
    if (expected := runs_of(prior)) is None:
        sample = table.alphabet.encode(np.array(list(prior.sample(20_000, seed=0))))
        expected = Runs.of(sample, np.array([0, len(sample)]), len(table.alphabet))
    found, colours = Runs.of(labels, bounds, expected.classes), _colours(expected.classes)
    classes = np.sort(np.argsort(-expected.shares)[:CLASSES])
    columns = min(len(classes), 6)
    rows = math.ceil(len(classes) / columns)
    figure = Figure(figsize=(9, 0.6 + 1.6 * rows), layout="constrained")
    for place, label in enumerate(classes, 1):
        axes = figure.add_subplot(rows, columns, place)
        for runs, colour, style in (expected, "0.3", "--"), (found, colours[label], "-"):
            lengths, counts = np.unique(runs.durations[runs.labels == label], return_counts=True)
            shares = np.append(counts[::-1].cumsum()[::-1] / max(counts.sum(), 1), 0)
            axes.step(np.append(1, lengths + 1), shares, style, where="post", color=colour)
        axes.set(
            xscale="log", ylim=(0, 1.05), yticks=[0, 1], title=_plain(table.alphabet.symbols[label])
        )
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter="")
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("items; dashed: the prior", fontsize="medium")
    return chart(figure)


def _colours(classes: int) -> Floats:
    palette = colormaps["tab10" if classes <= 10 else "tab20"]
    return np.asarray(palette(np.arange(classes) % palette.N))


def _plain(symbol: Symbol) -> str:
    """Between dollar signs, matplotlib would read a name as a formula."""
    return show(symbol).replace("$", r"\$")
