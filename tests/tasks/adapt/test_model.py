import json

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from scipy.signal import correlate2d
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import planted
import unpaired as up
from unpaired.cli import main
from unpaired.tasks.adapt.channels import Channels

CLEAN = planted.strokes(12, seed=1)


def trained(images):
    return up.LSTMPrior(hidden=24, layers=1, steps=200).fit(images)


@pytest.fixture(scope="module")
def prior():
    return trained(planted.strokes(500))


def test_each_channel_is_two_convolutions_of_its_own():
    channels = Channels(images=1, restarts=2, colours=3, locality=2, seed=0)
    images = torch.rand(2, 3, 6, 7, generator=torch.Generator().manual_seed(0))
    first, second = ((w * channels.taper).detach()[1] for w in (channels.first, channels.second))
    padded = np.pad(images[1], [(0, 0), (4, 4), (4, 4)], "edge")
    hidden = [
        np.tanh(sum(correlate2d(*pair, "valid") for pair in zip(padded, taps, strict=True)))
        for taps in first
    ]
    wanted = [
        sum(correlate2d(hidden[f], second[f, c], "valid") for f in range(5)) for c in range(3)
    ]
    assert channels(images)[1].detach().numpy() == pytest.approx(np.array(wanted), abs=1e-5)


def test_the_prior_sums_to_one_over_a_last_row(prior):
    # Only a model that cannot see the row it predicts is normalised over it.
    images = np.repeat(CLEAN[:1], 1 << 12, axis=0)
    images[:, -1] = 250 * (np.arange(1 << 12)[:, None] >> np.arange(12) & 1)
    other = images.copy()
    other[:, -1] = 250 - other[:, -1]
    logs = prior.log_prob(images)
    assert np.ptp(logs + prior.log_prob(other)) < 1e-2  # the pixels are independent given the rest
    assert np.exp(logs.astype(float)).sum() <= 1
    assert prior.log_prob(CLEAN).min() > prior.log_prob(250 - CLEAN).max()


@pytest.mark.parametrize(
    "shift",
    [lambda x: x, lambda x: 250 - x, lambda x: 0.5 - x / 5000],
    ids=["none", "over", "faint"],
)
def test_shifted_images_come_back_on_the_priors_scale(prior, shift):
    adapter = up.Adapter(prior)
    assert np.abs(adapter.transform(shift(CLEAN)) - CLEAN).mean() < 12
    assert adapter.report_.verdict == "identified"


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)], ids=["last", "first"])
def test_colour(axes):
    clean = planted.strokes(6, 1, colour=True).transpose(axes)
    prior = trained(planted.strokes(500, colour=True).transpose(axes))
    assert np.abs(up.Adapter(prior).transform(255 - clean) - clean).mean() < 20


def test_an_image_is_adapted_alone(prior):
    state, adapter = torch.get_rng_state(), up.Adapter(prior, steps=10)
    together = adapter.transform(list(250 - CLEAN))
    assert adapter.transform(250 - CLEAN[5]) == pytest.approx(together[5], abs=0.5)
    assert torch.equal(torch.get_rng_state(), state)


def test_noise_and_blanks_are_not_identified(prior):
    adapter = up.Adapter(prior)
    adapter.transform(np.random.default_rng(0).random(CLEAN.shape))
    assert adapter.report_.verdict == "not_identified"
    assert np.isfinite(adapter.transform([CLEAN[0], np.full((10, 12), 7.7), CLEAN[1]])).all()
    assert adapter.report_.uncertain == [1]


def test_a_move_is_beyond_it_and_it_says_so(prior):
    adapter = up.Adapter(prior)
    with torch.inference_mode():
        adapter.transform(np.roll(CLEAN, -1, axis=2))
    assert adapter.report_.verdict != "identified"
    assert "upright and centred" in str(adapter.report_)


@pytest.mark.parametrize(
    ("count", "restarts", "skipped"), [(6, 2, "turned or off centre"), (12, 1, "restarts agree")]
)
def test_a_skipped_check_allows_only_partial(prior, count, restarts, skipped):
    adapter = up.Adapter(prior, restarts=restarts)
    adapter.transform(250 - CLEAN[:count])
    [doubt] = [finding for finding in adapter.report_.evidence if finding.allows != "identified"]
    assert adapter.report_.verdict == "partial"
    assert skipped in doubt.text
    assert ("agreed" in adapter.report_.figures) == (restarts > 1)


def test_the_papers_recipe_lowers_its_cost(prior):
    adapter = up.Adapter(prior, recipe="paper", steps=30, restarts=2)
    adapter.transform(250 - CLEAN[:2])
    assert adapter.report_.curve[-1] > adapter.report_.curve[0]


def test_in_a_pipeline_with_any_classifier(prior):
    flatten = FunctionTransformer(lambda images: images.reshape(len(images), -1))
    labels = np.unique(CLEAN, axis=0, return_inverse=True)[1].ravel()
    pipeline = clone(make_pipeline(up.Adapter(prior), flatten, KNeighborsClassifier(1)))
    assert pipeline.fit(CLEAN, labels).score(250 - CLEAN, labels) == 1


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda prior: up.Adapter(prior).transform(np.zeros((3, 12, 10))), r"prior.*\(10, 12\)"),
        (lambda prior: up.Adapter(prior, restarts=0).transform(CLEAN), "restarts"),
        (lambda _: up.Adapter(up.LSTMPrior()).transform(CLEAN), "not fitted"),
        (lambda _: up.Adapter(up.load_prior("en")).transform(CLEAN), "must be an LSTMPrior"),
        (lambda _: up.LSTMPrior().fit(np.ones((50, 30))), "no image"),
        (lambda _: up.LSTMPrior().fit(CLEAN), "too few"),
        (lambda _: up.LSTMPrior().fit(np.ones((50, 8, 8))), "same value"),
    ],
)
def test_bad_input_is_refused(prior, action, message):
    with pytest.raises(up.InputError, match=message):
        action(prior)


def test_the_commands(prior, tmp_path, monkeypatch):
    def run(command, status=0):
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    monkeypatch.chdir(tmp_path)
    np.save("clean.npy", planted.strokes(100))
    np.save("shifted.npy", 250 - CLEAN)
    np.save("wide.npy", np.zeros((2, 10, 14)))
    run("prior build clean.npy clean.npy --kind lstm --steps 3 -o new.prior")
    assert json.loads(run("prior show new.prior --json").stdout)["shape"] == [10, 12]
    assert "3 layers of 48" in run("prior show new.prior").stdout

    prior.save("p.prior")
    assert np.array_equal(up.load_prior("p.prior").log_prob(CLEAN), prior.log_prob(CLEAN))
    printed = run("adapt shifted.npy --prior p.prior -o a.npy --save m --report r.html --json")
    assert json.loads(printed.stdout)["verdict"] == "identified"
    assert np.abs(np.load("a.npy") - CLEAN).mean() < 12
    assert (tmp_path / "r.html").read_text().count("<figure>") == len(CLEAN)
    run("apply m shifted.npy -o b.npy")
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))

    said = run("adapt shifted.npy --prior p.prior -o b.npy --encoding cp1252").stderr
    assert "--encoding has no effect" in said
    np.savetxt("shifted.csv", (250 - CLEAN).reshape(len(CLEAN), -1), delimiter=",")
    said = run("adapt shifted.csv --prior p.prior -o b.npy --encoding cp1252").stderr
    assert "no effect" not in said

    np.save("one.npy", 250 - CLEAN[0])
    run("apply m one.npy -o b.npy --report r.html")
    assert np.load("b.npy").shape == (10, 12)
    assert (tmp_path / "r.html").read_text().count("<figure>") == 1

    assert "-o FILE.npy" in run("adapt shifted.npy --prior p.prior", 2).stderr
    for source in ("p.prior", "clean.npy"):
        said = run(f"adapt wide.npy --prior {source} -o c.npy", 2).stderr
        assert "wide.npy" in said
        assert ": each item" in said
    assert "must be an NGramPrior" in run("classify shifted.npy --prior p.prior", 2).stderr
    assert not (tmp_path / "c.npy").exists()
