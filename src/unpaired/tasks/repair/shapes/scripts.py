"""Which script each glyph is of. Its words tell, where its shape is shared, as that of A is."""

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.repair.coded import CodedText
from unpaired.tasks.repair.shapes.repertoire import SCRIPTS

STRAY = 3e-4  # the chance of a letter of another script in a word, as in µm
HEAD_START = np.array([1.0] + [0.003] * (len(SCRIPTS) - 1))  # glyphs that each starts with
ROUNDS = 4  # of EM, whose weights settle at once, as most words leave no doubt


def script_shares(text: CodedText, chances: Floats) -> Floats:
    """(codes, SCRIPTS): what the rest of each code's words, and of its font, make of its script.

    ``chances`` is what each glyph's own shape does. Each font is a mixture of scripts, whose
    weights lean on those of the document, and each word is of one.
    """
    font = text.font_numbers
    own = np.log(chances + STRAY)[text.symbols]
    whole = _summed(text.words, own)[text.words]
    weights = np.tile(HEAD_START, (font.max() + 1, 1))
    for _ in range(ROUNDS):
        posteriors = softmax(whole + np.log(weights)[font[text.symbols]], axis=1)
        in_fonts = _summed(font[text.symbols], posteriors)
        in_all = in_fonts.sum(axis=0) + HEAD_START
        weights = in_fonts + in_all / in_all.sum()
    by_others = softmax(whole - own + np.log(weights)[font[text.symbols]], axis=1)
    return np.asarray(_summed(text.symbols, by_others) / text.counts[:, None])


def _summed(groups: Ints, rows: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in rows.T])
