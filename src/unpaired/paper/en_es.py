"""Section 4.1.1: the dual autoencoder on English and Spanish, where the paper's failed."""

import numpy as np

from unpaired.errors import InputError
from unpaired.paper.bags import bags_of, numbered, words_of
from unpaired.paper.downloads import LEXICON, QUIJOTE, QUIXOTE
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.tasks.dual import DualAutoencoder

WORDS = 1000


def run(setup: Setup) -> Result:
    rng, lexicon, rows = np.random.default_rng(setup.seed), setup.data.lexicon(), []
    (source, english), (target, spanish) = (
        numbered(words_of(setup.data.book(name))[: setup.amount(None, 20_000)], WORDS, rng)
        for name in (QUIXOTE, QUIJOTE)
    )
    right = np.array([[(word, palabra) in lexicon for palabra in spanish] for word in english])
    scored = np.flatnonzero(right.any(axis=1))  # the words whose translation is there to find
    if not len(scored):
        raise InputError(f"{LEXICON} pairs none of the books' common words; give a fuller one")
    for recipe in setup.recipes:
        model = DualAutoencoder((100, 100), recipe=recipe.name, steps=setup.steps, **setup.means)
        model.fit(bags_of(source, WORDS), target=bags_of(target, WORDS))
        precision = float(right[scored, model.correspondence_[scored]].mean())
        row = Row("precision_at_1", "precision at 1", precision, "fails", model.report_.verdict)
        rows.append(recipe.mark(row))
    return Result([*rows, Row("scored_words", "words scored", len(scored), layout="{:.0f}")])
