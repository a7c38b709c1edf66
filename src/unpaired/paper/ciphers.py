"""Section 4.1.1: a dual autoencoder solves a cipher of characters, and one of words."""

from collections.abc import Sequence

import numpy as np

from unpaired.paper.bags import bags_of, numbered, words_of
from unpaired.paper.downloads import ORIGIN
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.paper.spelling import alternating_blocks
from unpaired.tasks.translate.dual import DualAutoencoder

BLOCK = 500  # symbols; long beside a bag, and short beside a chapter


def run_characters(setup: Setup) -> Result:
    return _run(setup, " ".join(setup.data.book(ORIGIN).split()), size=100, widths=(25, 25))


def run_words(setup: Setup) -> Result:
    return _run(setup, words_of(setup.data.book(ORIGIN)), size=1000, widths=(100, 100))


def _run(setup: Setup, symbols: Sequence[str], size: int, widths: tuple[int, int]) -> Result:
    rng, rows = np.random.default_rng(setup.seed), []
    text, _ = numbered(symbols[: setup.amount(None, 10_000)], size, rng)
    truth = rng.permutation(size)
    cases = [
        ("recovered", "one text coded twice", "100%", (text, text)),
        ("recovered_disjoint", "disjoint halves", "", alternating_blocks(text, BLOCK)),
    ]
    for recipe in setup.recipes:
        for key, case, reported, (plain, other) in cases:
            model = DualAutoencoder(widths, recipe=recipe.name, steps=setup.steps, **setup.means)
            model.fit(bags_of(plain, size), target=bags_of(truth[other], size))
            share = float((model.correspondence_ == truth)[np.intersect1d(plain, other)].mean())
            row = Row(key, f"symbols recovered, {case}", share, reported, model.report_.verdict)
            rows.append(recipe.mark(row))
    return Result(rows)
