import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_wine

import unpaired as up
from aligned import TRUTH, WORDS, babble, renamed, rows, shuffled
from unpaired.core import modelfile
from unpaired.engines.assignment import assign
from unpaired.tasks.align.column_costs import Profile, QuadraticAssignment


def fit(source, target, known=None, **settings):
    return up.Aligner(**settings).fit(source, target=target, known=known)


@pytest.fixture(scope="module")
def words():
    return fit(babble(0), renamed(babble(1)))


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_differ_only_in_their_correlations_are_found(seed):
    source, target = rows(seed), shuffled(rows(seed + 10))
    before = source.copy()
    model = fit(source, target)
    assert model.mapping_ == dict(enumerate(TRUTH))
    assert model.report_.verdict == "identified"
    assert np.array_equal(source, before)
    assert np.array_equal(model.transform(source), shuffled(source))
    assert np.array_equal(model.transform(source[0]), shuffled(source)[0])


def test_independent_columns_are_found_by_their_own_distributions():
    rng = np.random.default_rng(0)
    source, other = rng.normal(np.arange(12) // 3, 1 + np.arange(12) % 3, (2, 2000, 12))
    assert fit(source, shuffled(other)).mapping_ == dict(enumerate(TRUTH))


def test_a_column_with_two_modes_keeps_its_partner():
    # Its median is at one mode in one table, and between the two in the other.
    source, other = rows(0), rows(1)
    source[:, 0] = 255 * (source[:, 0] > 0.03) + source[:, 1]
    other[:, 0] = 255 * (other[:, 0] > -0.03) + other[:, 1]
    assert fit(source, shuffled(other)).mapping_ == dict(enumerate(TRUTH))


@pytest.mark.parametrize("seed", range(3))
def test_a_column_that_fits_loosely_is_not_ousted_by_a_spare_one(seed):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(30, 60))
    source, target = rng.normal(size=(2, 4000, 30)) @ mixing
    target[:, 0] += 0.25 * target[:, 1]
    source, target = source / source.std(axis=0), target / target.std(axis=0)
    source = np.column_stack([source, rng.normal(size=4000)])
    assert fit(source, target).mapping_ == {column: column for column in range(60)}


def test_data_frames_with_gaps_and_one_sided_columns():
    rng, frame = (
        np.random.default_rng(0),
        load_wine(as_frame=True).data.sample(frac=1, random_state=0),
    )
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    source = frame[:89].assign(batch=rng.uniform(5000, 6000, 89))
    target = frame[89:].iloc[:, ::-1].rename(columns=str.upper).assign(YEAR=rng.normal(-40, 1, 89))
    model = fit(source, target)
    assert model.mapping_ == {name: name.upper() for name in frame}
    assert "batch" in model.report_.uncertain
    result = model.transform(source[source.columns[::-1]])
    assert list(result) == list(target)
    assert result["HUE"].equals(source["hue"])
    assert result["YEAR"].isna().all()
    assert model.transform(source.iloc[3])["ASH"] == source["ash"].iloc[3]


def test_columns_in_other_units():
    source, target = rows(0), shuffled(rows(1) * np.geomspace(0.01, 100, 12) + np.arange(12))
    assert "--different-units" in str(fit(source, target).report_)
    model = fit(source, target, different_units=True)
    assert (model.mapping_, model.report_.verdict) == (dict(enumerate(TRUTH)), "identified")


def test_constant_duplicate_and_symmetric_columns_are_not_guessed():
    def table(seed):
        values, noise = rows(seed), np.random.default_rng(seed + 5).normal(size=(3000, 2))
        values[:, 0], values[:, 1], values[:, 3:5] = 7, values[:, 2], values[:, 5:6] + noise
        return values

    model = fit(table(0), shuffled(table(1)))
    assert model.mapping_ == {column: TRUTH[column] for column in range(5, 12)}
    assert model.report_.uncertain == [0, 1, 2, 3, 4]
    assert sorted(model.report_.interchangeable) == [[1, 2], [3, 4]]
    assert fit(table(0), shuffled(table(1)), {3: TRUTH[3]}).mapping_[4] == TRUTH[4]


def test_a_chain_that_reads_the_same_backwards_is_undecidable():
    lags = np.abs(np.subtract.outer(range(12), range(12)))
    source, other = np.random.default_rng(0).multivariate_normal([0] * 12, 0.8**lags, (2, 3000))
    model = fit(source, shuffled(other))
    assert (model.mapping_, model.report_.verdict) == ({}, "not_identified")


def test_unrelated_tables_are_not_identified():
    assert fit(rows(0), rows(1, source=5)).report_.verdict == "not_identified"
    cancer = load_breast_cancer().data[:, :13]
    assert fit(load_wine().data, cancer).report_.verdict == "not_identified"


def test_the_cost_of_a_trade_equals_that_of_the_traded_match():
    mine, theirs = (Profile.of(rows(seed)[:200, :5]) for seed in (0, 1))
    tables, order = QuadraticAssignment(mine, theirs, False, np.zeros((5, 5), bool)), np.arange(5)
    squares = tables.swap_residuals(order, order, logarithmic=False)
    for a, b in itertools.product(order, order):
        match = order.copy()
        match[[a, b]] = b, a
        gaps = mine.correlation[a] - theirs.correlation[b, match]
        assert squares[a, b] == pytest.approx((gaps**2).sum() / 4, abs=1e-5)


def test_spare_rows_are_left_unassigned():
    assert assign(np.array([[5.0, 1], [9, 9], [1, 5]])).tolist() == [1, -1, 0]


def test_a_word_cipher_is_solved(words):
    assert np.mean([words.mapping_[word] == renamed(word) for word in WORDS]) > 0.97
    assert words.report_.verdict == "identified"
    first, second = WORDS[:2]
    expected = f"{renamed(first).title()}, {renamed(second)} [zebra]!"
    assert words.transform(f"{first.title()}, {second} zebra!") == expected
    assert len(words.alternatives_[first]) == 3


def test_shuffled_words_are_not_identified_and_spelling_counts_only_when_asked():
    rng = np.random.default_rng(0)
    source, target = (" ".join(rng.permutation(babble(seed).split())) for seed in (0, 1))
    blind, sighted = fit(source, target), fit(source, target, spelling=True)
    assert blind.report_.verdict == "not_identified"
    assert np.mean([a == b for a, b in blind.mapping_.items()]) < 0.3
    assert np.mean([a == b for a, b in sighted.mapping_.items()]) > 0.7


def test_known_words_are_kept():
    model = fit(babble(0), renamed(babble(1)), {WORDS[0].upper(): renamed(WORDS[0]), "a": "b"})
    assert (model.mapping_["a"], model.confidence_[WORDS[0]]) == ("b", 1)


def test_a_saved_aligner_does_the_same(words, tmp_path):
    frame = pd.DataFrame(rows(0), columns=list("abcdefghijkl"))
    for model, given in (words, babble(2)[:200]), (fit(frame, shuffled(rows(1))), rows(2)):
        model.save(tmp_path / "m.model")
        loaded = up.load(tmp_path / "m.model")
        assert (loaded.mapping_, loaded.report_) == (model.mapping_, model.report_)
        assert np.array_equal(loaded.transform(given), model.transform(given))
        assert clone(loaded).get_params() == model.get_params()


def test_a_saved_match_that_points_past_the_targets_is_refused(words, tmp_path):
    words.save(path := tmp_path / "m.model")
    with modelfile.read(path) as saved:
        arrays = {**saved.arrays, "match": saved.arrays["match"] + 1000}
    modelfile.write(path, saved._replace(arrays=arrays))
    with pytest.raises(up.InputError, match="damaged"):
        up.load(path)


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (np.zeros((20, 5001)), {}, "past the limit of 5,000"),
        (np.ones((20, 12)), {}, "no column of the source varies"),
        (np.eye(4), {}, "at least 10"),
        (rows(0), {"known": {99: 1}}, "no column"),
        (rows(0), {"kind": "rows"}, "kind"),
        ("too few words", {}, "at least 100"),
        ("a b", {"vocabulary": 5001}, "past the limit of 5,000"),
    ],
)
def test_bad_input_is_refused(source, settings, message):
    with pytest.raises(up.InputError, match=message):
        fit(source, source if isinstance(source, str) else rows(1), **settings)
