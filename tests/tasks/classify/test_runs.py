"""Labels that come in runs."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import softmax

import planted
import unpaired as up
from unpaired.priors import ngram

SEQUENCES = planted.runs(6, 0)
TRUTH, LENGTHS = np.concatenate(SEQUENCES), list(map(len, SEQUENCES))
PRIOR = up.NGramPrior().fit(planted.runs(12, 1))


def fit(items, prior=PRIOR, lengths=LENGTHS, **settings):
    return planted.fit(items, prior, lengths=lengths, **settings)


def accuracy(model, items, truth=TRUTH, lengths=LENGTHS, **given):
    return (model.predict(items, lengths=lengths, **given) == truth).mean()


@pytest.fixture(scope="module")
def model():
    return fit(planted.vectors(TRUTH, noise=0.3))


def test_they_are_named_by_their_order_and_lengths_with_no_accuracy_figure(model):
    new = planted.runs(1, 7)[0]
    items = planted.vectors(new, 1, noise=0.4)
    assert (
        accuracy(model, items, new, None)
        > 0.97
        > accuracy(model, items, new, None, independent=True)
    )
    assert model.report_.verdict == "identified"
    assert not any("accuracy" in name for name in model.report_.figures)
    assert model.report_.curve[-1] > model.report_.curve[0]


def test_a_saved_model_and_a_saved_prior_keep_the_runs(model, tmp_path):
    items = planted.vectors(TRUTH, 2, noise=0.5)
    model.save(tmp_path / "model")
    PRIOR.save(tmp_path / "prior")
    assert (up.load(tmp_path / "model").predict_proba(items) == model.predict_proba(items)).all()
    labels, _ = ngram.runs_of(up.load(tmp_path / "prior")).expanded()
    assert (labels == np.concatenate(planted.runs(12, 1))).all()


def test_a_prior_that_kept_no_runs_still_serves():
    old = ngram.from_tables({ngram.VERBATIM: ngram.table_of(PRIOR)}, ngram.VERBATIM)
    items = planted.vectors(TRUTH)
    assert accuracy(fit(items, old), items) > 0.97


def test_long_runs_are_found_in_noise_that_hides_single_items():
    prior = up.NGramPrior().fit([labels.repeat(12) for labels in planted.runs(12, 1)])
    truth, lengths = TRUTH.repeat(12), 12 * np.array(LENGTHS)
    items = planted.vectors(truth, noise=0.7)
    assert accuracy(fit(items, prior, lengths), items, truth, lengths) > 0.95


def test_differences_between_groups_are_removed_even_for_a_new_group():
    rng, people = np.random.default_rng(0), np.array(["ann", "bo", "cy"]).repeat(2)
    gains, offsets = rng.uniform(0.5, 2, (4, 6)), rng.normal(0, 2, (4, 6))
    who = np.repeat(np.arange(6) // 2, LENGTHS)
    items = (np.eye(6)[TRUTH] + rng.normal(0, 0.15, (len(TRUTH), 6))) * gains[who] + offsets[who]
    model = fit(items, groups=people)
    assert accuracy(model, items, groups=people) > 0.97
    new = planted.runs(1, 7)[0]
    items = (np.eye(6)[new] + rng.normal(0, 0.15, (len(new), 6))) * gains[3] + offsets[3]
    assert accuracy(model, items, new, None) > 0.95


@pytest.mark.parametrize("memory", [0, 0.97], ids=["white", "drifting"])
def test_noise_is_not_identified(memory):
    noise = lfilter(
        [1], [1, -memory], np.random.default_rng(0).normal(size=(len(TRUTH), 4)), axis=0
    )
    assert fit(noise).report_.verdict == "not_identified"


def test_identical_items_are_not_identified():
    assert fit(np.ones((len(TRUTH), 3)), steps=8).report_.verdict == "not_identified"


def test_names_that_nothing_tells_apart_are_reported_and_a_few_labels_settle_them():
    def alternating(count, seed):
        sequences = planted.runs(count, seed, 1 - np.eye(2), np.array([9, 9]))
        return [labels ^ (i % 2) for i, labels in enumerate(sequences)]

    prior, truth = up.NGramPrior().fit(alternating(12, 1)), alternating(6, 0)
    lengths, truth = list(map(len, truth)), np.concatenate(truth)
    report = fit(items := planted.vectors(truth), prior, lengths).report_
    assert (report.verdict, report.interchangeable) == ("not_identified", [[0, 1]])
    model = fit(items, prior, lengths, labels={i: truth[i] for i in range(0, 1000, 50)})
    assert accuracy(model, items, truth, lengths) > 0.97
    assert model.report_.verdict == "identified"


def test_another_models_probabilities_are_improved():
    items = planted.vectors(TRUTH, noise=0.5)
    initial = softmax(
        2 * np.eye(4)[TRUTH] + np.random.default_rng(0).normal(0, 1.2, (len(TRUTH), 4)), 1
    )
    assert (initial.argmax(axis=1) == TRUTH).mean() < 0.8
    model = fit(items, initial=initial)
    assert accuracy(model, items) > 0.93
    certain = np.eye(4)[TRUTH]
    assert accuracy(model, items, initial=certain) > accuracy(model, items)
