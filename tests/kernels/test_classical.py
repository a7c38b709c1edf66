"""The kernels of periodic and transposition ciphers, against the textbook and enumeration."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import enciphering as e
import unpaired as up
from enciphered import LETTERS
from unpaired.kernels import transposition
from unpaired.priors.cache import compile_table
from unpaired.priors.ngram import table_of
from unpaired.tasks.decipher.fluency import log_probs_of
from unpaired.tasks.decipher.nulls import NULL_SHARE, with_null


def undone(cipher, route, width, key):
    text = e.numbers(cipher).astype(np.uint8)
    return e.spelled(transposition.rearranged(text, route, width, np.array([key]), len(text))[0])


@pytest.mark.parametrize("length", [1, 3, 12, 13, 29])
def test_each_route_undoes_the_textbook_cipher(length):
    plain = LETTERS[:length]
    for key in permutations(range(4)):
        assert undone(e.columnar(plain, key), transposition.COLUMNS, 4, key) == plain
        assert undone(e.blocks(plain, key), transposition.BLOCKS, 4, key) == plain
        assert undone(e.downwards(plain, key), transposition.DOWNWARDS, 4, np.argsort(key)) == plain
        whole = length // 4 * 4
        cipher = e.blocks(plain[:whole], key) + plain[whole:]
        assert undone(cipher, transposition.WHOLE_BLOCKS, 4, key) == plain
    for offset in range(8):
        assert undone(e.rail_fence(plain, 5, offset), transposition.RAILS, 5, [offset]) == plain


def test_repeats_are_counted():
    def pairs(size):
        counts = Counter(LETTERS[at : at + size] for at in range(len(LETTERS) - 2))
        return sum(count * (count - 1) // 2 for count in counts.values())

    seen = np.zeros((27, 26, 26), np.uint16)
    found = transposition.repeats(e.numbers(LETTERS).astype(np.uint8), seen)
    assert found == pairs(2) + transposition.TRIGRAM_WEIGHT * pairs(3)
    assert not seen.any()


@pytest.mark.parametrize("size", [5, 32])
def test_a_null_costs_its_share_and_leaves_the_context_alone(size):
    rng = np.random.default_rng(size)
    prior = up.NGramPrior(3, alphabet=list(e.ALPHABET + "ABCDEF")[:size])
    prior.fit("".join(rng.choice(prior.alphabet, 3000)))
    compiled, text = compile_table(table_of(prior)), rng.integers(size + 1, size=200)
    letters = text[text < size]
    expected = prior.log_prob("".join(compiled.alphabet.array[letters]))
    expected += len(letters) * np.log(1 - NULL_SHARE) + (text == size).sum() * np.log(NULL_SHARE)
    found = log_probs_of(with_null(compiled), text[None].astype(np.uint8)).sum()
    assert found == pytest.approx(expected, abs=1e-2)
