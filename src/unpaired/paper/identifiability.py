"""Section 6.1, which the paper argues and does not measure: order is what fixes the map.

The outputs are a Markov chain over ten equally common digits. With some probability, the
strength, a digit's successor is drawn from a sparse random table, and otherwise at random.
"""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from unpaired.core.arrays import Floats, Ints
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.paper.spelling import spell
from unpaired.priors.ngram import NGramPrior
from unpaired.tasks.classify.model import SequenceClassifier

STRENGTHS = (1.0, 0.6, 0.4, 0.3, 0.2, 0.1, 0.0)  # closest together where the order runs out
SUCCESSORS = (0.6, 0.3, 0.1)  # the chances of a digit's three successors in the table
MARKS = {
    "identified": ("o", "#17703a"),
    "partial": ("s", "#9a5b00"),
    "not_identified": ("X", "#b3261e"),
}


def run(setup: Setup) -> Result:
    rng, rows = np.random.default_rng(setup.seed), []
    train, test = setup.data.mnist("train"), setup.data.mnist("t10k")
    # A mix of permutations keeps the digits equally common, so frequency gives nothing away.
    table = np.tensordot(SUCCESSORS, [rng.permutation(np.eye(10)) for _ in SUCCESSORS], 1)
    strengths = setup.amount(STRENGTHS, (1.0, 0.0))
    for strength in strengths:
        transitions = strength * table + (1 - strength) / 10
        labels, examples = (_walk(transitions, n, rng) for n in (setup.amount(8000, 500), 100_000))
        prior = NGramPrior(order=2).fit(examples)
        model = SequenceClassifier(prior, steps=setup.amount(300, 4), **setup.means)
        model.fit(train.images[spell(labels, train.labels, rng)])
        guesses = model.predict(test.images[: setup.amount(None, 200)], independent=True)
        accuracy = float((guesses == test.labels[: len(guesses)]).mean())
        key = "recovered" if strength == 1 else f"recovered_at_{strength:g}"
        label = f"test digits right, order of strength {strength:g}"
        claim = {1.0: "should succeed", 0.0: "cannot"}.get(strength, "")
        rows.append(Row(key, label, accuracy, claim, model.report_.verdict))
    return Result(rows, plot(strengths, [rows]))


def plot(strengths: tuple[float, ...], runs: list[list[Row]]) -> Figure:
    """A line for each run, with each point marked by its verdict."""
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for rows in runs:
        axes.plot(strengths, [row.value for row in rows], color="0.75", zorder=1)
    points = [pair for rows in runs for pair in zip(strengths, rows, strict=True)]
    for verdict, (marker, colour) in MARKS.items():
        marked = np.reshape([(at, r.value) for at, r in points if r.verdict == verdict], (-1, 2))
        axes.scatter(*marked.T, marker=marker, color=colour, label=verdict)
    axes.set(xlabel="strength of the order (0: independent)", ylabel="test digits right")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(title="verdict", loc="lower right", frameon=False)
    return figure


def _walk(transitions: Floats, length: int, rng: np.random.Generator) -> Ints:
    limits, walk = transitions.cumsum(axis=1)[:, :-1], [0]
    for draw in rng.random(length):
        walk.append(int(limits[walk[-1]].searchsorted(draw)))
    return np.array(walk[1:])
