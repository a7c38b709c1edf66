"""Evidence from the words that a glyph is in, whatever their language."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from unpaired.core.arrays import Array, Floats
from unpaired.engines.substitution.infill import NOTHING
from unpaired.tasks.repair.evidence.scene import Scene, Vote
from unpaired.tasks.repair.shapes.repertoire import LIKE_DIGITS

MOSTLY = 0.8  # of a glyph's places; a number may have a unit, and a word a footnote
OFTEN = 0.2  # more than a capital follows a small letter, as in McCoy
IN_NUMBER = -20.0  # nats for an O or l that is only seen in numbers
ODD = -4.0  # for any other text that is of another kind than its neighbours
LEAST_NUMBER = 3  # glyphs; a digit and a letter may be a formula, as O2 is
IN_WORD = 4.0  # for each word that a letter completes, shared among the letters that do
LEAST_WORD = 4  # letters; many letters complete a shorter word
MOST_WORDS = 8  # for each symbol, which bounds both the time and the nats


class _Neighbours:
    """The letters and digits of the text, with the glyph before and after each in its word."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.guesses = scene, [guess or "" for guess in scene.reading.guesses]
        is_mark = np.array([bool(guess) and not guess.isalnum() for guess in self.guesses])
        places = ~is_mark[scene.tokens.symbols]
        self.symbols, self.words = scene.tokens.symbols[places], scene.tokens.words[places]
        self._touches = np.diff(np.flatnonzero(places), prepend=-2) == 1

    def are(self, kind: Callable[[str], bool]) -> Array:
        return np.asarray(np.array(list(map(kind, self.guesses)))[self.symbols])

    def before(self, holds: Array) -> Array:
        return np.asarray(np.roll(holds, 1) & (np.diff(self.words, prepend=-1) == 0))

    def beside(self, holds: Array) -> Array:
        """With no mark between."""
        is_before = self.before(holds) & self._touches
        return np.asarray(is_before | (self.after(holds) & np.roll(self._touches, -1)))

    def after(self, holds: Array) -> Array:
        return np.asarray(np.roll(holds, -1) & (np.diff(self.words, append=-1) == 0))

    def mostly(self, holds: Array, share: float = MOSTLY) -> Array:
        """(open, 1): whether it does at this share of each code's places that have a neighbour."""
        everywhere = np.ones(len(holds), bool)
        counted = self.before(everywhere) | self.after(everywhere)
        times, out_of = (
            np.bincount(self.symbols, at, len(self.guesses)) for at in (holds, counted)
        )
        return np.asarray((times >= share * out_of.clip(min=1))[self.scene.open, None])


def numbers(scene: Scene) -> Floats:
    """A glyph among digits is no letter, and one among letters is seldom a digit."""
    text, options = _Neighbours(scene), np.array(scene.options)
    is_letter = text.are(lambda guess: guess.isalpha() and guess not in LIKE_DIGITS)
    by_letter = text.beside(is_letter)
    # Each stretch of a word that has no such letter may be a number.
    stretch = np.cumsum(~text.before(~is_letter) | is_letter)
    is_digit = text.are(str.isdecimal)
    _, same, repeats = np.unique(stretch * len(text.guesses) + text.symbols, False, True, True)
    other_digits = np.bincount(stretch, is_digit)[stretch] - is_digit * repeats[same]
    in_number = (other_digits > 0) & ~by_letter
    in_long_number = in_number & (np.bincount(stretch)[stretch] >= LEAST_NUMBER)
    is_long = np.bincount(text.symbols, in_long_number, len(text.guesses))[scene.open, None] > 0
    in_word = by_letter & (np.bincount(text.words, is_digit)[text.words] == is_digit)
    is_lone = np.bincount(text.symbols, text.beside(text.are(str.isalpha)), len(text.guesses)) == 0
    is_numeral = (text.mostly(in_number) & is_long) | _in_font_of_digits(scene)
    return np.asarray(
        ODD * (text.mostly(in_number) & np.char.isalpha(options))
        + IN_NUMBER * (is_numeral & np.isin(options, list(LIKE_DIGITS)))
        + ODD * (is_lone[scene.open, None] & (options == "l"))  # unlike I and O, it is no word
        + ODD * (text.mostly(in_word) & np.char.isdecimal(options))
    )


def _in_font_of_digits(scene: Scene) -> Array:
    """(open, 1): whether the code's font has several digits, and no letter unlike one."""
    found = np.zeros((len(scene.open), 1), bool)
    for own in scene.fonts.values():
        guesses = {scene.reading.guesses[at] or "" for at in own} - LIKE_DIGITS
        has_digits = sum(map(str.isdecimal, guesses)) >= LEAST_NUMBER
        found[np.isin(scene.open, own)] = has_digits and not any(map(str.isalpha, guesses))
    return found


def case(scene: Scene) -> Floats:
    """A capital seldom follows a small letter, nor does a small one stand between capitals."""
    text, options = _Neighbours(scene), np.array(scene.options)
    is_capital = text.are(str.isupper)
    after_capital, after_small = text.before(is_capital), text.before(text.are(str.islower))
    in_capitals = after_capital & (text.after(is_capital) | text.before(after_capital))
    return np.asarray(
        ODD * (text.mostly(after_small, OFTEN) & np.char.isupper(options))
        + ODD * (text.mostly(in_capitals) & np.char.islower(options))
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
