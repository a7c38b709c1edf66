"""Evidence from the words that a glyph is in, whatever their language."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from unpaired.core.arrays import Array, Floats
from unpaired.engines.substitution.infill import NOTHING
from unpaired.tasks.repair.evidence.scene import Scene, Vote
from unpaired.tasks.repair.shapes.repertoire import LIKE_DIGITS

MOSTLY = 0.8  # of a glyph's places; a number may have a unit, and a word a footnote
IN_NUMBER = -20.0  # nats for an O or l that is only seen among digits
ODD = -4.0  # for another letter there, and for a digit that is only seen among letters
IN_WORD = 4.0  # for each word that a letter completes, shared among the letters that do
LEAST_WORD = 4  # letters; many letters complete a shorter word
MOST_WORDS = 8  # for each symbol, which bounds both the time and the nats


def numbers(scene: Scene) -> Floats:
    """A glyph among digits is no letter, and one among letters is seldom a digit."""
    tokens, guesses = scene.tokens, [guess or "" for guess in scene.reading.guesses]
    symbols, word = tokens.symbols, tokens.words
    _, kind, repeats = np.unique(word * len(guesses) + symbols, False, True, True)

    def others(are: list[bool]) -> Array:
        """At each place: how many other glyphs of its word are such."""
        is_such = np.array(are)[symbols]
        return np.asarray(np.bincount(word, is_such)[word] - is_such * repeats[kind])

    def mostly(holds: Array, among: Array) -> Array:
        times, out_of = (np.bincount(symbols, each, len(guesses)) for each in (holds, among))
        return np.asarray((times >= MOSTLY * out_of.clip(min=1))[scene.open, None])

    digits = others([guess.isdecimal() for guess in guesses])
    letters = others([guess.isalpha() and guess not in LIKE_DIGITS for guess in guesses])
    doubtful = others([guess in LIKE_DIGITS for guess in guesses])
    has_company = digits + letters + doubtful > 0
    in_numbers = mostly((digits > 0) & (letters == 0), has_company)
    # One digit and one letter may be a formula, as O2 is.
    is_long = (digits > 0) & (letters == 0) & (digits + doubtful + repeats[kind] > 2)
    in_long_numbers = (
        in_numbers & (np.bincount(symbols, is_long, len(guesses)) > 0)[scene.open, None]
    )
    in_words = mostly((letters > 1) & (digits == 0), has_company)
    options = np.array(scene.options)
    return np.asarray(
        ODD * (in_numbers & np.char.isalpha(options))
        + IN_NUMBER * (in_long_numbers & np.isin(options, list(LIKE_DIGITS)))
        + ODD * (in_words & np.char.isdecimal(options))
    )


def vocabulary(scene: Scene) -> Floats:
    """For a glyph that alone keeps a word from being one that the document has elsewhere."""
    sure = scene.reading.texts
    doubtful = np.array([text is None for text in sure])
    if not (scene.language and doubtful[scene.open].any()):
        return scene.nothing()
    letters = scene.tokens.only(np.array([(text or "").isalpha() for text in sure]) | doubtful)
    cuts = np.flatnonzero(letters.after != NOTHING) + 1
    symbols, known, blanked = letters.symbols.tolist(), set(), defaultdict(set)
    for word in {tuple(symbols[lo:hi]) for lo, hi in pairwise([0, *cuts.tolist()])}:
        spelled = "".join(sure[symbol] or "\0" for symbol in word)
        if not (missing := {symbol for symbol in word if doubtful[symbol]}):
            known.add(spelled)
        elif len(missing) == 1 and len(word) >= LEAST_WORD:
            blanked[missing.pop()].add(spelled)
    votes, options = list[Vote](), list(filter(str.isalpha, scene.options))
    for symbol in blanked.keys() & scene.rows:
        for pattern in sorted(blanked[symbol])[:MOST_WORDS]:
            fits = [option for option in options if pattern.replace("\0", option) in known]
            votes += [(symbol, option, IN_WORD / len(fits)) for option in fits]
    return scene.tally(votes)
