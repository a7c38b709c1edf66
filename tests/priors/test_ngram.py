from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.stats import chisquare
from sklearn.base import clone

import unpaired as up
from unpaired.core.arrays import bounds_of
from unpaired.kernels import trie
from unpaired.priors.forms import in_form
from unpaired.priors.ngram import table_of

TEXTS = ["abracadabra", "cadabra", "barbara"]


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_a_counter(seed, monkeypatch):
    monkeypatch.setattr(trie, "CHUNK", 17)
    rng = np.random.default_rng(seed)
    sequences = [rng.integers(3, size=length) for length in rng.integers(1, 40, size=6)]
    counted = trie.count_ngrams(
        np.concatenate(sequences), bounds_of(map(len, sequences)), 3, 5, jobs=2
    )
    ngrams = [()]
    for key in counted.keys[1:]:
        ngrams.append((*ngrams[key // 3], key % 3))
    expected = Counter(
        tuple(s[i : i + n]) for s in sequences for n in range(1, 6) for i in range(len(s) - n + 1)
    )
    assert dict(zip(ngrams[1:], counted.counts[1:], strict=True)) == expected


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_all_sequences_of_a_length_sum_to_one_and_none_is_impossible(order):
    prior = up.NGramPrior(order, alphabet="abcdrz").fit(TEXTS)
    chances = np.exp([prior.log_prob("".join(s)) for s in product("abcdrz", repeat=4)])
    assert chances.sum() == pytest.approx(1)
    assert chances.min() > 0


def test_smoothing_equals_kneser_ney_worked_on_paper():
    # Discounts are 0.5, 1 and 1.5. "a" is seen 3 times of 6; "ab" twice and "ac" once;
    # b follows 1 kind of thing, c 1, and a 2: b and the start.
    first = (3 - 1.5) / 6 + (1.5 + 1 + 0.5) / 6 / 3
    continuation = (1 - 0.5) / 4 + (1 + 0.5 + 0.5) / 4 / 3
    second = (2 - 1) / 3 + (1 + 0.5) / 3 * continuation
    assert up.NGramPrior(2).fit("ababac").log_prob("ab") == pytest.approx(np.log(first * second))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_dense_tables_equal_log_prob(order):
    prior = up.NGramPrior(4).fit(TEXTS)
    expected = [prior.log_prob("".join(s)) for s in product(prior.symbols_, repeat=order)]
    np.testing.assert_allclose(np.log(table_of(prior).joint(order)), expected)


def test_samples_follow_log_prob():
    prior = up.NGramPrior(3).fit("aabbabaaabbbabaab")
    strings = ["".join(s) for s in product("ab", repeat=5)]
    seen = Counter(prior.sample(5, seed) for seed in range(5000))
    expected = 5000 * np.exp([prior.log_prob(s) for s in strings])
    assert chisquare([seen[s] for s in strings], expected).pvalue > 0.001


@pytest.mark.parametrize(
    ("outputs", "symbols"),
    [
        ("a b", [" ", "a", "b"]),
        (["ab", "ca"], ["a", "b", "c"]),
        ([7, -2, 7, 30], [-2, 7, 30]),
        (np.array([[1.0, 2.0], [2.0, 3.0]]), [1, 2, 3]),
        ([np.array([1, 2]), [], [3]], [1, 2, 3]),
        ([["walk", "run"], ["sit"]], ["run", "sit", "walk"]),
        (np.array(["walk", "run"], dtype=object), ["run", "walk"]),
    ],
)
def test_every_kind_of_output_fits_samples_and_saves(outputs, symbols, tmp_path):
    prior = up.NGramPrior(3).fit(outputs)
    prior.save(tmp_path / "saved")
    for other in up.load_prior(tmp_path / "saved"), up.load(tmp_path / "saved"), clone(prior):
        assert other.symbols_.tolist() == symbols
        assert other.log_prob(outputs) == prior.log_prob(outputs)
        assert list(other.sample(50, seed=1)) == list(prior.sample(50, seed=1))


def test_memory_follows_the_ngrams_seen():
    tokens = np.random.default_rng(0).integers(50_000, size=20_000)
    prior = up.NGramPrior(8).fit(tokens)
    assert len(table_of(prior).trie.keys) <= 8 * len(tokens)
    assert prior.log_prob(tokens[:50]) > prior.log_prob(tokens[:50][::-1])


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("Straße, Œuvre & año 12!", "letters", "strasseoeuvreano"),
        ("L'e\u0301te\u0301 -- ﬁni", "spaced", "l ete fini"),
        ("Ёлка, мой!", "spaced", "елка мой "),
        ("Ye\u0301s,\r\n  12.", "text", "Yés, 12."),
    ],
)
def test_forms(text, form, expected):
    assert in_form(text, form) == expected


def test_a_prior_from_prose_keeps_all_its_forms(tmp_path):
    up.NGramPrior(2, form="spaced").fit("Ab, ab.").save(tmp_path / "saved")
    prior = up.load_prior(tmp_path / "saved")
    assert "".join(prior.symbols_) == " ab"
    assert "".join(prior.with_form("letters").symbols_) == "ab"
    assert "".join(prior.with_form("text").symbols_) == " ,.Aab"


@pytest.mark.parametrize("seed", range(3))
def test_a_sum_of_tables_counts_both_texts(seed):
    rng = np.random.default_rng(seed)
    first, second = ([rng.integers(k, size=rng.integers(1, 40)) for _ in range(4)] for k in (3, 5))
    one, other, both = (
        table_of(up.NGramPrior(4, alphabet=list(range(6))).fit(sequences))
        for sequences in (first, second, first + second)
    )
    assert all(map(np.array_equal, (one + other).trie, both.trie))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: up.NGramPrior().fit(""), "no outputs"),
        (lambda: up.NGramPrior().fit("aaa"), "two different"),
        (lambda: up.NGramPrior().fit([0.5, 1.0]), "whole numbers"),
        (lambda: up.NGramPrior().fit([0.0, np.nan]), "whole numbers"),
        (lambda: up.NGramPrior().fit(None), "1-D array"),
        (lambda: up.NGramPrior().fit([[1, 2], "ab"]), "one kind"),
        (lambda: up.NGramPrior(0).fit("ab"), "at least 1"),
        (lambda: up.NGramPrior(99).fit("ab"), "limit"),
        (lambda: up.NGramPrior(form="words").fit("ab"), "no form"),
        (lambda: up.NGramPrior().sample(3), "not fitted"),
        (lambda: up.NGramPrior().fit("ab").log_prob("abc"), "'c' is not among"),
        (lambda: up.NGramPrior().fit("ab").with_form("text"), "no form"),
        (lambda: up.load_prior("xx"), "bundled language"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(up.InputError, match=message):
        call()
