"""How well a reading of the codes fits a language, and which language it fits best."""

from collections.abc import Sequence

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.engines.substitution.infill import InfillScorer, Labels, Tokens
from unpaired.priors.folds import fold
from unpaired.priors.language import Language
from unpaired.priors.shortlist import shortlist
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.direction import as_read, in_reading_order

CERTAIN_FIT = 0.7  # no other language is tried past this, as each takes time to load
GOOD_FIT = 0.55  # prose fits about 1, but documents have headings, names and tables too
SOME_FIT = 0.3  # below this a reading is too near letters in no order to be taken for language


def fit_of(text: CodedText, labels: Labels, language: Language, codes: Ints | None = None) -> float:
    """Of the text in these ``codes``, or in all. What is not named counts as fitting 0."""
    if not len((tokens := _ink(text, labels, codes)).symbols):
        return 0.0
    bare = [label and "".join(fold(c, "bare") for c in label) for label in labels]
    named = np.array([label is not None for label in labels])[tokens.symbols].mean()
    scorer = InfillScorer(in_reading_order(tokens, language), bare, language.in_fold("bare"))
    return float(scorer.fit() * named)


def likeliest(
    text: CodedText, labels: Labels, languages: Sequence[Language], codes: Ints | None = None
) -> tuple[Language, float]:
    """The language that fits best, and its fit."""
    tokens = _ink(text, labels, codes)
    texts = np.array([label or " " for label in labels], object)[tokens.symbols]
    pieces = np.column_stack([texts, np.array(["", " ", "\n"], object)[tokens.after]])
    fits: dict[Language, float] = {}
    for language in shortlist(languages, as_read(pieces.ravel().tolist())):
        if max(fits.values(), default=0) < CERTAIN_FIT:
            fits[language] = fit_of(text, labels, language, codes)
    return max(fits.items(), key=lambda pair: pair[1])


def _ink(text: CodedText, labels: Labels, codes: Ints | None) -> Tokens:
    kept = np.array([label != " " for label in labels])
    kept &= codes is None or np.isin(np.arange(len(labels)), codes)
    return text.tokens.only(kept) if kept.any() else Tokens(*np.zeros((2, 0), np.int64))
