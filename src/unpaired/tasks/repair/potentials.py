"""What the numbering of a font's glyphs, and the document's own words, say of a doubtful glyph."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from unpaired.core.arrays import Array
from unpaired.engines.substitution.infill import NOTHING, Labels, Tokens
from unpaired.priors.folds import script_of

UnaryPotential = tuple[int, str, float]
"""A symbol, a text, and the nats in favour."""

BETWEEN = 12.0  # nats, where the glyphs on both sides give the same character
BESIDE = 3.0  # where only one side does, as a subset may skip characters
COUNTED = 7.0  # for a digit's place among ten in a row
IN_WORD = 4.0  # for each word that a letter completes, shared among the letters that do
IN_SCRIPT = 20.0  # enough to outweigh the prior's doubt of another script
LEAST_PAIRS = 6  # of neighbouring glyphs; fewer may be in order by chance
ORDERLY = 0.7  # the share of those that must be
LEAST_WORD = 4  # letters; many letters complete a shorter word
MOST_WORDS = 8  # for each symbol, which bounds both the time and the nats


def by_order(
    places: Mapping[int, int], sure: Labels, are_digits: Array
) -> Iterator[UnaryPotential]:
    """For one font, if its glyphs' ``places`` (by symbol) run as the characters' codes do."""
    known = sorted(
        (place, ord(text) - place, symbol)
        for symbol, place in places.items()
        if (text := sure[symbol]) and len(text) == 1
    )
    steps = [a[1] == b[1] for a, b in pairwise(known) if b[0] - a[0] == 1]
    if len(steps) < LEAST_PAIRS or np.mean(steps) < ORDERLY:
        return
    for symbol, place in places.items():
        below = [(at, shift) for at, shift, _ in known if at < place][-1:]
        above = [(at, shift) for at, shift, _ in known if at > place][:1]
        agree = bool(below and above and below[0][1] == above[0][1])
        for at, shift in below if agree else below + above:
            if (agree or abs(at - place) <= 3) and 32 <= place + shift < 0xD800:
                yield symbol, chr(place + shift), BETWEEN if agree else BESIDE
    digits = sorted((place, symbol) for symbol, place in places.items() if are_digits[symbol])
    if len(digits) >= 8 and digits[-1][0] - digits[0][0] == 9:
        yield from ((symbol, str(place - digits[0][0]), COUNTED) for place, symbol in digits)


def by_script(tokens: Tokens, guesses: Labels, options: Sequence[str]) -> Iterator[UnaryPotential]:
    """For a symbol whose words are in a script that the text has little of, as a Greek A's are."""
    names, script = np.unique(list(map(script_of, guesses)), return_inverse=True)
    word = tokens.words
    usual = (np.bincount(script[tokens.symbols], minlength=len(names)) * (names != "")).argmax()
    for other in set(np.flatnonzero(names != "").tolist()) - {usual}:
        is_other = script[tokens.symbols] == other
        among = np.bincount(word, is_other)[word] - is_other >= 2
        share = np.bincount(tokens.symbols, among) / np.bincount(tokens.symbols).clip(min=1)
        fitting = [option for option in options if script_of(option) == names[other]]
        for symbol in np.flatnonzero(share > 0.9).tolist():
            yield from ((symbol, option, IN_SCRIPT) for option in fitting)


def by_words(
    tokens: Tokens, sure: Labels, doubtful: Array, options: Sequence[str]
) -> Iterator[UnaryPotential]:
    """For a symbol that alone keeps a word from being one that the document has elsewhere."""
    is_letter = np.array([(text or "").isalpha() for text in sure]) | doubtful
    letters = tokens.only(is_letter)
    cuts = np.flatnonzero(letters.after != NOTHING) + 1
    symbols, vocabulary, blanked = letters.symbols.tolist(), set(), defaultdict(set)
    for word in {tuple(symbols[lo:hi]) for lo, hi in pairwise([0, *cuts.tolist()])}:
        spelled = "".join("\0" if doubtful[symbol] else sure[symbol] or "" for symbol in word)
        if not (missing := {symbol for symbol in word if doubtful[symbol]}):
            vocabulary.add(spelled)
        elif len(missing) == 1 and len(word) >= LEAST_WORD:
            blanked[missing.pop()].add(spelled)
    for symbol, words in blanked.items():
        for pattern in sorted(words)[:MOST_WORDS]:
            fits = [o for o in options if o.isalpha() and pattern.replace("\0", o) in vocabulary]
            yield from ((symbol, option, IN_WORD / len(fits)) for option in fits)
