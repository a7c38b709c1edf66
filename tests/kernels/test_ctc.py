import itertools

import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp

import unpaired as up
from unpaired.kernels.ctc import BLANK, MID_WORD, Channel, beam_search
from unpaired.kernels.decoding import END, letter_log_probs
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.ngram import table_of

PRIOR = CompiledPrior.of(table_of(up.NGramPrior(2).fit("ab ba aab abba b ab bb aab " * 3)))
FRAMES, WEIGHT = 5, 0.7
# After the blank, the classes are the prior's space, a and b, each with the one spelling.
LETTERS = np.array([[0, END, END], [1, END, END], [2, END, END]])
CHANNEL = Channel(
    first=np.array([0, 0, 1, 2, 3]),
    letters=LETTERS,
    log_probs=np.zeros(3),
    own=np.zeros(4, int),
    case=np.zeros(4, int),
    case_log_probs=np.zeros((9, 3)),
    space=1,
)


def paths(log_probs, bonus):
    """Every path, from a word's start and from inside one: its score, and what starts where."""
    for path, before in itertools.product(itertools.product(range(4), repeat=FRAMES), ([0], [])):
        starts = [(t, c) for t, c in enumerate(path) if c != BLANK and path[t - 1 : t] != (c,)]
        text = np.array([*before, *(c - 1 for _, c in starts), 0])
        *inside, ending = letter_log_probs(PRIOR.automaton, text)[len(before) :]
        language = sum(inside) + np.logaddexp(ending, MID_WORD) + (0 if before else MID_WORD)
        ink = log_probs[range(FRAMES), path].sum() + sum(bonus[c] for _, c in starts)
        yield ink + WEIGHT * language, starts


@pytest.mark.parametrize("seed", range(4))
def test_the_search_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    log_probs = log_softmax(rng.normal(size=(FRAMES, 4)), axis=1).astype(np.float32)
    bonus = rng.uniform(0, 1, 4)
    scores, starts = zip(*paths(log_probs, bonus), strict=True)
    expected = np.zeros((FRAMES, 4))
    for chance, own in zip(np.exp(scores - logsumexp(scores)), starts, strict=True):
        for place in own:
            expected[place] += chance
    models = PRIOR.automaton, PRIOR.automaton, 0.0, WEIGHT
    spellings, frames, onsets, total = beam_search(log_probs, bonus, *models, CHANNEL)
    assert list(zip(frames, spellings + 1, strict=True)) == starts[np.argmax(scores)]
    assert total == pytest.approx(logsumexp(scores), abs=0.01)
    np.testing.assert_allclose(onsets[:, 1:], expected[:, 1:], atol=0.01)
