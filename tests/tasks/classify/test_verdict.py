import numpy as np
import pytest
from scipy.signal import lfilter

import planted
import unpaired as up
from unpaired.core.arrays import bounds_of
from unpaired.priors.ngram import table_of
from unpaired.tasks.classify.checks import estimate_accuracy
from unpaired.tasks.classify.decoding import DensePrior


def fit_chain(chain, **settings):
    labels = planted.walk(2000, 0, chain)
    return planted.fit(planted.vectors(labels), planted.prior(chain), **settings), labels


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_items_are_not_identified(truth, seed):
    report = planted.fit(planted.vectors(np.random.default_rng(seed).permutation(truth))).report_
    assert report.verdict == "not_identified"
    assert "shuffled" in report.evidence[0].text


@pytest.mark.parametrize("order", [1, 4])
def test_outputs_with_no_structure_are_not_identified(truth, order):
    prior = up.NGramPrior(order).fit(np.random.default_rng(0).permutation(planted.walk(5000, 1)))
    report = planted.fit(planted.vectors(truth), prior).report_
    assert report.verdict == "not_identified"
    assert "no sequential structure" in str(report)


@pytest.mark.parametrize("items", [np.ones((300, 5)), np.zeros((300, 6, 6), bool)])
def test_identical_items_are_not_identified(items):
    assert planted.fit(items, steps=16).report_.verdict == "not_identified"


# Classes 2 and 3 have the same neighbours in the first; in the second they only mirror each other.
TWINS = np.array(
    [[0.1, 0.7, 0.1, 0.1], [0.1, 0.1, 0.4, 0.4], [0.7, 0.2, 0.05, 0.05], [0.7, 0.2, 0.05, 0.05]]
)
MIRRORED = np.array(
    [[0.1, 0.7, 0.1, 0.1], [0.3, 0.1, 0.3, 0.3], [0.4, 0.1, 0.5, 0.0], [0.4, 0.1, 0.0, 0.5]]
)
CYCLE = 0.05 + 0.8 * np.roll(np.eye(4), 1, axis=1)


@pytest.mark.parametrize("chain", [TWINS, MIRRORED], ids=["twins", "mirrored"])
def test_classes_that_the_prior_cannot_tell_apart_are_named(chain):
    report = fit_chain(chain)[0].report_
    assert report.verdict == "partial"
    assert report.interchangeable == [[2, 3]]
    assert report.uncertain == [2, 3]
    assert "cannot tell these classes apart here: 2, 3" in str(report)


def test_a_rotation_is_found_though_no_exchange_fits():
    report = fit_chain(CYCLE)[0].report_
    assert report.verdict == "not_identified"
    assert report.interchangeable == [[0, 1, 2, 3]]


@pytest.mark.parametrize("chain", [CYCLE, MIRRORED], ids=["cycle", "mirrored"])
def test_a_few_labels_break_a_symmetry(chain):
    labels = planted.walk(2000, 0, chain)
    given = {int(i): 2 for i in np.flatnonzero(labels == 2)[:2]}
    model, _ = fit_chain(chain, labels=given)
    assert (model.predict(planted.vectors(labels, 1), independent=True) == labels).mean() > 0.98
    assert model.report_.verdict == "identified"


def test_labels_may_be_an_array_with_blanks_and_a_third_are_kept_as_a_check(truth):
    blanked = np.where(np.arange(len(truth)) < 40, truth, -1)
    held = (np.bincount(truth[:40]) // 3).sum()
    report = planted.fit(planted.vectors(truth), labels=blanked).report_
    assert f"{held} of {held} given labels that were kept from it" in str(report)


def test_given_labels_that_were_not_trained_on_can_refute_a_fit(truth):
    given = {}
    for label in range(4):  # right where they teach, and wrong where they check
        for turn in range(12):
            among = truth[100 * turn : 100 * turn + 100] == (label + (turn % 3 == 2)) % 4
            given[100 * turn + int(among.argmax())] = label
    report = planted.fit(planted.vectors(truth), labels=given).report_
    assert report.verdict == "not_identified"
    assert "0 of 16 given labels" in str(report)
    assert "estimated_accuracy" not in report.figures


def test_a_class_that_never_occurs_is_named(truth):
    examples = planted.walk(20_000, 1)
    examples[np.flatnonzero(examples == 3)[::100]] = 4
    report = planted.fit(planted.vectors(truth), up.NGramPrior(3).fit(examples)).report_
    assert (report.verdict, report.uncertain) == ("identified", [4])


def test_a_stray_symbol_in_the_examples_spoils_no_other_class(truth):
    examples = planted.walk(20_000, 1)
    examples[777] = 4
    report = planted.fit(planted.vectors(truth), up.NGramPrior(3).fit(examples)).report_
    assert (report.verdict, report.uncertain) == ("identified", [4])


@pytest.mark.parametrize("length", [2, 3])
def test_sequences_shorter_than_the_order_are_enough(length):
    labels, prior = (
        planted.walk(6000, 0),
        up.NGramPrior(4).fit(planted.walk(30_000, 1).reshape(-1, length)),
    )
    model = planted.fit(planted.vectors(labels), prior, lengths=[length] * (6000 // length))
    assert (model.predict(planted.vectors(labels, 1), independent=True) == labels).mean() > 0.98
    assert model.report_.verdict == "identified"


def test_enough_labels_separate_twins():
    labels = planted.walk(2000, 0, TWINS)
    model, _ = fit_chain(TWINS, labels=dict(enumerate(labels[:120])))
    assert (model.predict(planted.vectors(labels, 1), independent=True) == labels).mean() > 0.95
    assert model.report_.verdict == "identified"


@pytest.mark.parametrize("replaced", [0, 0.2, 0.5])
def test_accuracy_is_estimated_without_the_truth(replaced):
    rng, truth = np.random.default_rng(1), planted.walk(5000, 0)
    labels = np.where(rng.random(len(truth)) < replaced, rng.permutation(truth), truth)
    prior = DensePrior.of(table_of(planted.prior()))
    _, estimate, _ = estimate_accuracy(labels, bounds_of([len(labels)]), prior, 1)
    assert estimate == pytest.approx((labels == truth).mean(), abs=0.04)


def test_the_curve_rises_as_the_network_learns(model):
    assert model.report_.curve[0] < 0.2 * model.report_.curve[-1]


def test_slow_drift_gets_no_verdict_or_estimate_from_a_prior_with_repeats():
    sticky = 0.5 * np.eye(4) + 0.5 * planted.CHAIN
    drift = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(2000, 3)), axis=0)
    report = planted.fit(drift, planted.prior(sticky)).report_
    assert report.verdict == "not_identified"
    assert "estimated_accuracy" not in report.figures
    assert fit_chain(sticky)[0].report_.verdict == "identified"
