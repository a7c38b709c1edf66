import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import gammaln
from scipy.stats import dirichlet_multinomial

from aligned import babble
from unpaired.tasks.align.cooccurrence import Corpus, Similarity
from unpaired.tasks.align.reranking import WEIGHTS, Reranking
from unpaired.tasks.align.word_evidence import log_bayes_factors


def test_bayes_factors_equal_those_of_scipy():
    rng = np.random.default_rng(0)
    a, b = rng.poisson(0.8, (2, 6, 9))
    candidates, totals = rng.integers(6, size=(6, 3)), (a + b).sum(axis=0)

    def in_one_order(counts):
        orders = gammaln(counts.sum() + 1) - gammaln(counts + 1).sum()
        return (
            dirichlet_multinomial.logpmf(counts, 5 * totals / totals.sum(), counts.sum()) - orders
        )

    found = log_bayes_factors(csr_array(1.0 * a), csr_array(1.0 * b), candidates, 5)
    for (row, rank), column in np.ndenumerate(candidates):
        apart = in_one_order(a[row]) + in_one_order(b[column])
        assert found[row, rank] == pytest.approx(in_one_order(a[row] + b[column]) - apart)


def reranking_of(target_words, noise):
    """From the planted answer, blurred. With the share of words that are right at any time."""
    rng = np.random.default_rng(0)
    source, target = (Corpus.of(text, 1000, rng) for text in (babble(0).split(), target_words))
    truth = np.equal.outer(source.words, target.words)
    cosines = np.float32(0.1 * truth + rng.normal(0, noise, truth.shape))
    state = Reranking(source, target, Similarity(source, target, 0 * cosines), cosines)
    return state, lambda: truth[range(len(truth)), state.plan.argmax(axis=1)].mean()


def test_reranking_mends_a_blurred_lexicon():
    state, right = reranking_of(babble(1).split(), noise=0.04)
    assert right() < 0.85
    state.improve()
    assert right() > 0.95


def test_phrases_count_only_where_the_word_order_is_shared():
    words = babble(1).split()
    (found, same), (_, other) = (reranking_of(w, 0.001)[0].evidence() for w in (words, words[::-1]))
    assert list(found) == list(WEIGHTS)
    assert other < 0.2 < 0.8 < same
