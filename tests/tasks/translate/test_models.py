import numpy as np
import pytest
import torch
from scipy.stats import norm
from sklearn.base import clone

import planted
import unpaired as up
from unpaired.tasks.translate.domains import LOSSES
from unpaired.tasks.translate.networks import XYHNetwork
from unpaired.tasks.translate.verdict import judge

TRUTH = np.random.default_rng(0).permutation(12)
QUICK = {"widths": (16, 16), "steps": 500, "learning_rate": 0.01}


def shuffled(rows):
    return rows[:, np.argsort(TRUTH)]


SOURCE, TARGET = planted.mixtures(4000, 1), shuffled(planted.mixtures(3000, 2))
FRESH = planted.mixtures(200, 3)


def judged(source, target, matches, rebuilt=1):
    rng = np.random.default_rng(0)
    return judge(np.cov(source.T), np.cov(target.T), np.array(matches), rebuilt, None, rng)


@pytest.fixture(scope="module")
def dual():
    return up.DualAutoencoder(**QUICK).fit(SOURCE, target=TARGET)


def test_a_planted_permutation_is_found_and_translated_both_ways(dual):
    assert dual.correspondence_.tolist() == TRUTH.tolist()
    assert dual.report_.verdict == "identified"
    assert np.abs(dual.transform(FRESH) - shuffled(FRESH)).mean() < 0.08
    assert np.abs(dual.inverse_transform(shuffled(FRESH)) - FRESH).mean() < 0.08


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "gaussian"},
        {"activation": "tanh"},
        {"activation": "relu"},
        {"loss": lambda outputs, rows: (outputs - rows).abs().sum(dim=1).mean()},
    ],
)
def test_other_losses_and_activations(settings):
    model = up.DualAutoencoder(**QUICK, **settings).fit(SOURCE, target=TARGET)
    assert model.correspondence_.tolist() == TRUTH.tolist()


def test_each_side_keeps_its_shape_and_units():
    target = (TARGET * 50 - 1000).reshape(-1, 3, 4)
    model = up.DualAutoencoder(**QUICK).fit(SOURCE, target=target)
    wanted = (shuffled(FRESH) * 50 - 1000).reshape(-1, 3, 4)
    assert np.abs(model.transform(FRESH) - wanted).mean() < 0.1 * 50


def test_unrelated_sides_are_not_identified():
    noise = np.random.default_rng(0).random((3000, 9))
    model = up.DualAutoencoder(**{**QUICK, "steps": 100}).fit(SOURCE, target=noise)
    assert model.report_.verdict == "not_identified"
    assert sorted(model.correspondence_) == [-1] * 3 + list(range(9))


def test_the_verdict_doubts_exactly_the_swapped_duplicate_and_constant_features():
    rows = np.hstack([SOURCE, SOURCE[:, :1], np.zeros((len(SOURCE), 1))])
    assert judged(rows, rows, range(14)).uncertain == [0, 12, 13]
    assert {1, 2} < set(judged(rows, rows, [0, 2, 1, *range(3, 14)]).uncertain)


@pytest.mark.parametrize("seed", range(5))
def test_a_matching_of_symmetric_data_is_only_partial(seed):
    covariance = 0.8 ** abs(np.subtract.outer(range(12), range(12)))
    halves = np.random.default_rng(seed).multivariate_normal(np.zeros(12), covariance, (2, 4000))
    assert judged(*halves, range(11, -1, -1)).verdict == "partial"


def test_unmatched_features_lower_the_verdict_and_vague_translations_are_told_of():
    assert judged(SOURCE, SOURCE, range(12)).verdict == "identified"
    assert "vague" in str(judged(SOURCE, SOURCE, range(12), rebuilt=0.1))
    assert judged(SOURCE, SOURCE[:, :4], [*range(4), *[-1] * 8]).verdict == "not_identified"


def test_the_xyh_model_needs_no_pairs_when_it_shares_its_layers():
    model = up.XYHModel(**QUICK, latent=4, loss="gaussian").fit(SOURCE, target=TARGET)
    assert model.correspondence_.tolist() == TRUTH.tolist()


def test_pairs_tie_a_continuous_side_to_a_discrete_one(tmp_path):
    rng, names = np.random.default_rng(0), np.array(["ant", "bee", "cat", "dog"])
    first, second, few = rng.integers(4, size=2000), rng.integers(4, size=2000), np.arange(40) % 4

    def points(labels):
        return np.eye(4)[labels] + rng.normal(0, 0.1, (len(labels), 4))

    model = up.XYHModel(**QUICK, latent=2, recipe="paper", activation="tanh")
    model.fit(points(first), target=names[second], pairs=(points(few), names[few]))
    model.save(tmp_path / "m")
    loaded = up.load(tmp_path / "m")
    assert (loaded.transform(points(first)) == names[first]).mean() > 0.95
    assert loaded.inverse_transform(names).argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert loaded.report_.verdict == "partial"


def test_the_xyh_cost_is_the_variational_bound():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = XYHNetwork((3, 3), (5,), "tanh", "paper", latent=1)
        row = torch.tensor([[1.0, 0, 1]])
        rows = row.expand(100_000, -1)
        cost = network.loss(0, rows, {0: rows}, [LOSSES["bernoulli"]]).item()
    with torch.no_grad():
        grid = torch.linspace(-8, 8, 2001)[:, None]
        logs = (
            torch.distributions.Bernoulli(logits=network.decode(0, grid)).log_prob(row).sum(dim=1)
        )
        mean, log_variance = (value.item() for value in network._posterior(0, row))
    posterior, h = norm(mean, np.exp(log_variance / 2)), grid[:, 0].numpy()
    terms = posterior.pdf(h) * (logs.numpy() + norm.logpdf(h) - posterior.logpdf(h))
    assert cost == pytest.approx(-terms.sum() * 16 / 2000, abs=0.005)


def test_saving_cloning_and_the_callers_state(dual, tmp_path):
    state = torch.get_rng_state()
    dual.save(tmp_path / "m")
    loaded = up.load(tmp_path / "m")
    assert np.array_equal(loaded.transform(FRESH), dual.transform(FRESH))
    assert (loaded.report_, *loaded.correspondence_) == (dual.report_, *dual.correspondence_)
    source = SOURCE.astype(np.float32)
    once, again = (clone(dual).set_params(steps=5).fit(source, target=TARGET) for _ in range(2))
    assert np.array_equal(once.transform(FRESH), again.transform(FRESH))
    assert np.array_equal(source, SOURCE.astype(np.float32))
    assert torch.equal(torch.get_rng_state(), state)
    up.save_report(dual, FRESH, tmp_path / "r.html")
    assert "200 rows, translated" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("settings", "given", "message"),
    [
        ({"widths": ()}, {}, "hidden layers"),
        ({"loss": torch.sub}, {}, "one number for a batch"),
        ({"loss": "hinge"}, {}, "no loss 'hinge'"),
        ({"loss": "categorical"}, {"target": -TARGET}, "target: .*negative"),
        ({"learning_rate": 1e30, "loss": "gaussian"}, {}, "diverged"),
        ({}, {"target": TARGET[:1]}, "target: one row"),
        ({}, {"target": np.zeros((2, 9000))}, "limit of 8,192"),
        ({}, {"pairs": (SOURCE[:3], TARGET[:4])}, "as many of each"),
        ({}, {"pairs": (SOURCE[:3], TARGET[:3, :5])}, "pairs: each item has shape"),
    ],
)
def test_bad_input_is_refused(settings, given, message):
    with pytest.raises(up.InputError, match=message):
        up.XYHModel(**{**QUICK, **settings}).fit(SOURCE, **{"target": TARGET, **given})
