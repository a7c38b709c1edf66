import itertools

import numpy as np
import pytest

import unpaired as up
from unpaired.kernels.decoding import (
    GlyphTable,
    Lattice,
    beam_search,
    infill_log_probs,
    letter_log_probs,
)
from unpaired.kernels.shapes import nearest_kinds
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import fold, fold_table
from unpaired.priors.ngram import table_of

TEXT = "Ab ba, “AAB” 12 abba. B a-b bb é aab " * 3
PRIOR = up.NGramPrior(3).fit("ab ba aab abba b ab bb aab " * 3)
COMPILED = CompiledPrior.of(table_of(PRIOR))


@pytest.mark.parametrize("name", ["bare", "folded"])
def test_a_folded_table_has_the_counts_of_the_folded_text(name):
    folded = fold_table(table_of(up.NGramPrior(4).fit(TEXT)), name)
    counted = table_of(up.NGramPrior(4).fit("".join(fold(c, name) for c in TEXT)))
    assert folded.alphabet == counted.alphabet
    for mine, theirs in zip(folded.trie, counted.trie, strict=True):
        np.testing.assert_array_equal(mine, theirs)


def test_filling_a_blank_ranks_as_the_whole_text_does():
    text, options = np.array([1, 2, 0, 2, 1, 1, 0, 1]), np.array([[0, -2], [1, -2], [2, 1]])
    scores = infill_log_probs(COMPILED.automaton, text, np.array([[3, 4]]), options)[0]
    wholes = [np.concatenate([text[:3], row[row >= 0], text[4:]]) for row in options]
    totals = np.array([letter_log_probs(COMPILED.automaton, whole).sum() for whole in wholes])
    np.testing.assert_allclose(scores - scores[0], totals - totals[0], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_the_best_of_all(seed):
    """Four atoms, whose gaps say nothing of spaces."""
    spans = [(a, b) for a in range(4) for b in range(a + 1, min(a + 2, 4) + 1)]
    start, end = np.array(spans).T.copy()
    costs = np.random.default_rng(seed).uniform(0, 3, (len(spans), 2))
    sides, groups = np.column_stack([start, end - 0.5]), np.tile([0, 1], (len(spans), 1))
    lattice = Lattice(start, end, 0 * start, sides, groups, costs)
    table = GlyphTable(np.array([[1], [2]]), np.zeros((2, 2)), 0.5, 0, 0)

    def paths(atom):
        yield from [[]] * int(atom == 4)
        options = np.flatnonzero(start == atom), (0, 1), range(1 + (atom > 0))
        for step in itertools.product(*options):
            yield from ([list(step), *rest] for rest in paths(end[step[0]]))

    def score(path):
        text = [0, *(x for _, group, spaced in path for x in [0] * spaced + [group + 1])]
        paid = sum(costs[segment, group] for segment, group, _ in path)
        return letter_log_probs(COMPILED.automaton, np.array(text)).sum() - paid

    assert beam_search(COMPILED.automaton, lattice, table)[:, :3].tolist() == max(
        paths(0), key=score
    )


def test_the_nearest_kinds_are_those_of_sorting():
    rng = np.random.default_rng(0)
    distances, kind = rng.random((50, 30), np.float32), rng.integers(8, size=30)
    for row, found in zip(distances, nearest_kinds(distances, kind, 4)[0], strict=True):
        firsts = {kind[column]: column for column in np.argsort(-row)}
        assert found.tolist() == sorted(firsts.values(), key=row.__getitem__)[:4]
