"""A language's full text, with the distinctions folded away that a reader settles later.

``bare`` has unaccented letters, the space and one mark for all else: small enough to anneal.
``folded`` has accents and punctuation, but one case, one digit and one quote of each weight.
``cased`` is the text as it is, with short n-grams.
"""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import bounds_of
from unpaired.kernels.trie import ABSENT, Trie
from unpaired.priors.forms import in_form
from unpaired.priors.table import CountTable

FOLDS = ("bare", "folded", "cased")
CASED_ORDER = 5  # case depends on little context, and the full alphabet's table is the largest
MARK = "."  # what ``bare`` makes of all that is neither a letter nor a space
DIGIT = "0"  # what ``folded`` makes of every digit
QUOTES = {'"': "“”„«»", "'": "‘’‚‹›"}
_PLAIN = {mark: plain for plain, marks in (QUOTES | {"—": "–―"}).items() for mark in marks}


def fold(character: str, name: str) -> str:
    if name == "cased":
        return character
    if character.isspace():
        return " "
    if name == "bare":
        return in_form(character, "letters")[:1] or MARK
    if unicodedata.category(character) == "Nd":
        return DIGIT
    return _PLAIN.get(character, character.lower()[0])


def folded(texts: Iterable[str | None]) -> list[str | None]:
    return [text and "".join(fold(character, "folded") for character in text) for text in texts]


def script_of(text: str | None) -> str:
    """As Unicode names it, such as ``LATIN``; empty for anything but letters."""
    return unicodedata.name(text[0], "?").split()[0] if text and text.isalpha() else ""


def fold_alphabet(alphabet: Alphabet, name: str) -> Alphabet:
    return Alphabet(tuple(sorted({fold(str(symbol), name) for symbol in alphabet.symbols})))


def fold_table(table: CountTable, name: str) -> CountTable:
    """The counts that the folded text would have given."""
    table = table.truncated(CASED_ORDER) if name == "cased" else table
    alphabet, (size, keys, counts, levels) = fold_alphabet(table.alphabet, name), table.trie
    image = alphabet.encode(np.array([fold(str(s), name) for s in table.alphabet.symbols]))
    node = np.zeros(len(keys), np.int64)  # what each becomes
    new_keys, new_counts = [np.array([ABSENT])], [counts[:1]]
    for lo, hi in pairwise(levels[1:]):
        parents, symbols = np.divmod(keys[lo:hi], size)
        folded_keys = node[parents] * len(alphabet) + image[symbols]
        level, which = np.unique(folded_keys, return_inverse=True)
        node[lo:hi] = sum(map(len, new_keys)) + which
        new_keys.append(level)
        new_counts.append(np.bincount(which, counts[lo:hi]).astype(np.int64))
    arrays = np.concatenate(new_keys), np.concatenate(new_counts), bounds_of(map(len, new_keys))
    return CountTable(alphabet, Trie(len(alphabet), *arrays))
