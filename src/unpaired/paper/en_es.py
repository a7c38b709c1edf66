"""Section 4.1.1: the dual autoencoder on English and Spanish, where the paper's failed."""

import zlib
from typing import cast

import numpy as np

from unpaired.core.errors import InputError
from unpaired.paper.bags import bags_of, numbered, words_of
from unpaired.paper.downloads import LEXICON, QUIJOTE, QUIXOTE
from unpaired.paper.experiment import Result, Row, Setup
from unpaired.tasks.align.alignment import Alignment
from unpaired.tasks.align.model import Aligner, alignment_of
from unpaired.tasks.translate.dual import DualAutoencoder

WORDS = 1000  # as for the word cipher


def run(setup: Setup) -> Result:
    rng, lexicon, rows = np.random.default_rng(setup.seed), setup.data.lexicon(), []
    books = [setup.data.book(name)[: setup.amount(None, 100_000)] for name in (QUIXOTE, QUIJOTE)]
    (source, english), (target, spanish) = (numbered(words_of(b), WORDS, rng) for b in books)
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
    rows.append(Row("scored_words", "words scored", len(scored), layout="{:.0f}"))
    aligner = Aligner(vocabulary=WORDS, seed=setup.seed, jobs=setup.jobs, progress=setup.progress)
    marks = list(marked(aligner.fit(books[0], target=books[1]), lexicon).values())
    precision, verdict = sum(marks) / max(len(marks), 1), aligner.report_.verdict
    rows.append(Row("aligner_precision_at_1", "the aligner's, held out", precision, "", verdict))
    return Result(rows)


def marked(model: Aligner, lexicon: set[tuple[str, str]], held_out: bool = True) -> dict[str, bool]:
    """Whether each word is right, of those whose translation is there to find."""
    targets = set(cast(Alignment, alignment_of(model)).targets)
    findable = {a for a, b in lexicon if b in targets and is_held_out(a) == held_out}
    return {str(a): (a, b) in lexicon for a, b in model.mapping_.items() if a in findable}


def is_held_out(word: str) -> bool:
    """Half of the lexicon chose the aligner's defaults, and the other half is held out."""
    return zlib.crc32(word.encode()) % 2 == 1
