import random

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import planted
import unpaired as up

NEW = planted.walk(1000, 7)


def accuracy(model, items, independent=True):
    return (model.predict(items, independent=independent) == NEW).mean()


def test_vectors_are_learned_with_no_labels(model):
    assert accuracy(model, planted.vectors(NEW, 1)) > 0.98
    assert model.report_.verdict == "identified"
    assert model.report_.uncertain == []


@pytest.mark.parametrize(
    "draw",
    [
        planted.images,
        lambda labels, seed: planted.images(labels, seed, colour=True),
        lambda labels, seed: np.moveaxis(planted.images(labels, seed, colour=True), -1, 1),
        lambda labels, seed: labels + np.random.default_rng(seed).normal(0, 0.1, len(labels)),
    ],
    ids=["grey", "channels-last", "channels-first", "scalars"],
)
def test_other_kinds_of_item_are_learned(draw, truth):
    assert accuracy(planted.fit(draw(truth, 0)), draw(NEW, 1)) > 0.98


def test_large_images_are_learned(truth):
    def draw(labels):
        return planted.images(labels).repeat(7, axis=1).repeat(6, axis=2)

    assert accuracy(planted.fit(draw(truth[:500]), steps=32), draw(NEW)) > 0.98


def test_labels_come_back_as_the_priors_own_symbols(truth):
    names = np.array(["walk", "run", "sit", "lie"])
    model = planted.fit(planted.vectors(truth), up.NGramPrior(2).fit(names[planted.walk(9000, 3)]))
    assert (model.predict(planted.vectors(NEW)) == names[NEW]).mean() > 0.98


def test_many_sequences_as_a_list_or_with_lengths(truth):
    items, lengths = planted.vectors(truth), [1, 19, *[20] * 99]
    parts = np.split(items, np.cumsum(lengths)[:-1])
    listed, joined = planted.fit(parts).predict(parts), planted.fit(items, lengths=lengths)
    assert list(map(len, listed)) == lengths
    assert (np.concatenate(listed) == joined.predict(items, lengths=lengths)).all()
    assert (np.concatenate(listed) == truth).mean() > 0.98


def test_context_corrects_noisy_items(truth):
    model, items = (
        planted.fit(planted.vectors(truth, noise=0.4)),
        planted.vectors(NEW, 1, noise=0.4),
    )
    assert accuracy(model, items, independent=False) > accuracy(model, items) + 0.01


def test_an_item_judged_alone_does_not_depend_on_the_others(model):
    items = planted.vectors(NEW, noise=0.5)
    every = model.predict_proba(items, independent=True)
    np.testing.assert_allclose(every.sum(axis=1), 1)
    np.testing.assert_allclose(
        model.predict_proba(items[5:6], independent=True), every[5:6], atol=1e-5
    )


def test_context_is_dropped_when_the_order_contradicts_the_prior(model):
    items = np.random.default_rng(0).permutation(planted.vectors(NEW))
    assert (model.predict_proba(items) == model.predict_proba(items, independent=True)).all()


def test_another_models_probabilities_name_what_the_prior_cannot_and_are_improved():
    cycle = 0.05 + 0.8 * np.roll(np.eye(4), 1, axis=1)
    rng, labels = np.random.default_rng(0), planted.walk(2000, 0, cycle)
    guesses = np.where(rng.random(2000) < 0.3, rng.permutation(labels), labels)
    initial = 0.1 + 0.6 * np.eye(4)[guesses]
    model = planted.fit(planted.vectors(labels), planted.prior(cycle), initial=initial)
    assert accuracy(model, planted.vectors(NEW, 1)) > 0.98


def test_groups_are_standardised_where_that_helps(truth):
    lengths, groups = [100] * 20, np.arange(20)
    offsets = np.random.default_rng(0).normal(0, 2, (20, 6)).repeat(100, axis=0)
    items = np.eye(6)[truth] + np.random.default_rng(1).normal(0, 0.1, (2000, 6)) + offsets
    model = planted.fit(items, lengths=lengths, groups=groups)
    assert (model.predict(items, lengths=lengths, groups=groups) == truth).mean() > 0.97


def test_a_seed_fixes_the_result_and_nothing_of_the_callers_changes(model, truth):
    def state():
        return random.getstate(), torch.get_rng_state().tolist(), torch.get_num_threads()

    items, before = planted.vectors(truth), state()
    items.flags.writeable = False
    again, other = clone(model).fit(items), clone(model).set_params(seed=1, jobs=1).fit(items)
    assert (again.predict_proba(items) == model.predict_proba(items)).all()
    assert again.report_ == model.report_ != other.report_
    assert state() == before


def test_a_users_network_and_augmentation_are_used_and_the_original_is_untouched(truth, tmp_path):
    def network():
        return torch.nn.Sequential(
            torch.nn.Flatten(), torch.nn.BatchNorm1d(120), torch.nn.Linear(120, 4)
        )

    own, batches, items = network(), [], planted.images(NEW, 1)
    weights = own[2].weight.clone()
    model = planted.fit(
        planted.images(truth), network=own, augment=lambda x: batches.append(x) or x
    )
    assert accuracy(model, items) > 0.98
    assert len(batches) == planted.STEPS
    assert own.training
    assert torch.equal(own[2].weight, weights)

    model.save(tmp_path / "own")
    loaded = up.load(tmp_path / "own", network=network())
    assert (loaded.predict_proba(items) == model.predict_proba(items)).all()
    with pytest.raises(up.InputError, match="network=YourNetwork"):
        up.load(tmp_path / "own")
    with pytest.raises(up.InputError, match="like the one that was saved"):
        up.load(tmp_path / "own", network=torch.nn.Linear(2, 2))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_is_chosen_and_repeatable(truth):
    first, second = (planted.fit(planted.images(truth)) for _ in range(2))
    assert next(first.network_.parameters()).is_cuda
    assert accuracy(first, planted.images(NEW, 1)) > 0.98
    assert first.report_ == second.report_


def test_the_callers_torch_settings_do_not_matter(truth, tmp_path):
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            model = planted.fit(planted.images(truth), seed=np.int64(0))
    finally:
        torch.set_default_dtype(torch.float32)
    model.save(tmp_path / "model")
    assert accuracy(up.load(tmp_path / "model"), planted.images(NEW, 1)) > 0.98


def with_nan():
    items = np.ones((100, 3))
    items[41, 2] = np.nan
    return items


@pytest.mark.parametrize(
    ("items", "settings", "message"),
    [
        (with_nan(), {}, "item 41 .* NaN"),
        (np.full((100, 3), 1e300), {}, "infinity"),
        ([[1, 2], [3]], {}, "differ in shape"),
        ([np.ones((60, 2)), np.ones((60, 3))], {}, "sequence 1"),
        (np.ones((0, 3)), {}, "no items"),
        ([], {}, "no items"),
        ([np.ones((8, 8))] * 100, {}, "may be images or sequences"),
        (1.7e9 + np.eye(100), {}, "float32 cannot hold"),
        (np.ones((100, 3), dtype=object), {}, "Python objects"),
        (np.ones((100, 3), dtype=complex), {}, "real numbers"),
        (np.ones((12, 3)), {}, "too few"),
        (np.ones((100, 3)), {"lengths": [50, 49]}, "add up to 99"),
        (np.ones((100, 3)), {"lengths": [1] * 100}, "no order"),
        (np.ones((100, 3)), {"labels": {100: 1}}, "no item 100"),
        (np.ones((100, 3)), {"labels": {0: 9}}, "9 is not among"),
        (np.ones((100, 3)), {"labels": [0, 1]}, "100 labels"),
        (np.ones((100, 3)), {"groups": [1, 2]}, "one entry for each sequence"),
        (np.ones((100, 3)), {"initial": np.ones((100, 3)) / 3}, "each of the 4 classes"),
        (np.ones((100, 3)), {"initial": np.ones((99, 4)) / 4}, "each of the 100 items"),
        (np.ones((100, 3)), {"initial": np.eye(4)[[0] * 100] - 0.5}, "softmax"),
        (np.ones((100, 3)), {"network": torch.nn.Linear(3, 5)}, "4 logits"),
        (np.ones((100, 3)), {"network": torch.nn.Linear(7, 4)}, "fails on"),
        (np.ones((100, 3)), {"device": "cuda:99"}, "no device"),
        (np.ones((100, 3)), {"steps": 0}, "steps"),
        (np.ones((100, 3)), {"given": [0, 1, 0]}, "load_prior"),
        (np.ones((100, 3)), {"given": up.NGramPrior(2).fit(np.arange(300))}, "limit of 256"),
    ],
)
def test_bad_input_is_refused_before_any_training(items, settings, message, monkeypatch):
    monkeypatch.delattr("unpaired.engines.clustering.embed")
    with pytest.raises(up.InputError, match=message):
        planted.fit(items, **settings)


def test_prediction_needs_a_fit_and_the_same_shape(model):
    with pytest.raises(NotFittedError):
        clone(model).predict(np.ones((3, 6)))
    with pytest.raises(up.InputError, match=r"fitted on \(6,\)"):
        model.predict(np.ones((3, 7)))
