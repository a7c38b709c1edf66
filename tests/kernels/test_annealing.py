"""The cipher kernels, against enumeration and the prior's own arithmetic."""

from itertools import permutations, product

import numpy as np
import pytest
from scipy.special import softmax, xlogy

import unpaired as up
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.kernels.annealing import NATS_A_UNIT, anneal, rows_of, windows_of
from unpaired.kernels.automaton import (
    GAP,
    IMPOSSIBLE,
    best_key,
    hill_climb,
    passages_of,
    segment_words,
)
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.ngram import table_of


def random_prior(size, order, rng):
    steps = rng.dirichlet(np.full(size, 0.3), size)
    text = [0]
    for _ in range(1500):
        text.append(rng.choice(size, p=steps[text[-1]]))
    prior = up.NGramPrior(order, alphabet=range(size)).fit(np.array(text))
    return prior, CompiledPrior.of(table_of(prior))


def exact_score(prior, passages, key):
    text = np.concatenate(passages)
    symbols, letters = np.bincount(text), np.bincount(key[text])
    channel = xlogy(symbols, symbols).sum() - xlogy(letters, letters).sum()
    return prior.log_prob([key[passage].astype(int) for passage in passages]) + channel


@pytest.mark.parametrize("one_to_one", [False, True])
@pytest.mark.parametrize(("size", "order"), [(5, 2), (6, 3), (7, 6), (40, 4)])
def test_refining_ends_where_no_single_change_helps(size, order, one_to_one):
    rng = np.random.default_rng(size)
    prior, compiled = random_prior(size, order, rng)
    passages = [np.arange(4), rng.integers(4, size=12), rng.integers(4, size=2)]
    joined = passages_of(np.concatenate([np.append(p, GAP) for p in passages]), 4)
    key, deltas = np.zeros(4, np.uint8), np.zeros((4, size))
    terms = np.zeros((4, 64), np.float32), np.arange(4, dtype=np.uint64), key, one_to_one
    score = hill_climb(
        compiled.automaton, joined, np.zeros(4, np.uint8), *terms, np.ones((4, size), bool), deltas
    )
    assert score == pytest.approx(exact_score(prior, passages, key), abs=1e-4)
    assert not one_to_one or len(set(key)) == 4
    for symbol, letter in product(range(4), range(size)):
        changed = np.where((key == letter) & one_to_one, key[symbol], key)
        changed[symbol] = letter
        gain = exact_score(prior, passages, changed) - score
        assert gain < 1e-4
        assert deltas[symbol, letter] == IMPOSSIBLE or deltas[symbol, letter] == pytest.approx(
            gain, abs=1e-4
        )


@pytest.mark.parametrize(("size", "order", "copies"), [(5, 4, 1), (40, 3, 1), (5, 2, 300)])
def test_a_symbol_is_drawn_from_its_conditional_distribution(size, order, copies):
    rng = np.random.default_rng(0)
    logs = -rng.integers(60, size=(size,) * order) * NATS_A_UNIT
    text, key = np.tile([1, 2, 3, 0, 3, 1, 2], copies), np.array([0, 1, 2, 2], np.uint8)
    ngrams = np.lib.stride_tricks.sliding_window_view(text, order)
    mass = np.bincount(ngrams.ravel()) / order
    scores = []
    for key[0] in range(size):
        totals = np.bincount(key, mass)
        scores.append(logs[*key[ngrams].T].sum() - xlogy(totals, totals).sum())
    rows, draws = rows_of(logs), np.zeros((4, size), np.float32)
    bias = np.full((4, rows.shape[2]), IMPOSSIBLE, np.float32)
    bias[:, :size] = 0
    heat, free = np.full(20_000, 2.0 * copies, np.float32), np.zeros(1, np.uint64)
    trail = anneal(
        rows,
        size,
        *windows_of(ngrams, 4),
        np.zeros(4, np.uint8),
        np.zeros((0, 0), np.float32),
        bias,
        free,
        key,
        heat,
        1,
        draws,
    )
    assert draws[0] / len(heat) == pytest.approx(softmax(np.array(scores) / heat[0]), abs=0.03)
    assert np.bincount(trail[:, 0], minlength=size).tolist() == draws[0].tolist()


def test_the_likeliest_of_all_keys():
    rng = np.random.default_rng(1)
    prior, compiled = random_prior(5, 3, rng)
    text, keys = rng.integers(5, size=15), np.array(list(permutations(range(5))), np.uint8)
    scores = [prior.log_prob(key[text]) for key in keys]
    assert best_key(compiled.automaton, text, keys, 5, 4.0) == np.argmax(scores)


def test_spaces_go_where_enumeration_puts_them():
    prior, letters = up.load_prior("en:spaced"), "anicecoldhour"
    compiled = CompiledPrior.of(table_of(prior))

    def spaced(starts):
        return "".join(
            " " * int(start) + letter for start, letter in zip(starts, letters, strict=True)
        )

    choices = [spaced((0, *starts)) for starts in product((0, 1), repeat=len(letters) - 1)]
    codes = compiled.alphabet.encode(np.array(list(letters))).astype(np.uint8)
    found = spaced(segment_words(compiled.automaton, codes, compiled.space))
    assert found == max(choices, key=lambda text: prior.log_prob(" " + text))


def test_a_long_text_is_cut_down_to_a_fixed_size_that_keeps_its_rarest_symbol():
    rng, sizes = np.random.default_rng(0), []
    for length in (20_000, 400_000):
        text = rng.choice(5, length, p=[0.5, 0.25, 0.15, 0.05, 0.05])
        text[-1] = 5
        counts = CipherCounts(text, 6)
        entries = np.diff(counts.windows(4).starts)
        assert entries / entries.sum() == pytest.approx(counts.unigrams / length, abs=0.01)
        assert counts.passage_counts[5] == 1
        sizes.append((entries.sum(), counts.scored))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.05)
