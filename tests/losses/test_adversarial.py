import itertools

import numpy as np
import pytest
import torch

import planted
import unpaired as up
from unpaired.losses import adversarial
from unpaired.tasks.classify.blocks import Blocks


@pytest.fixture(scope="module")
def prior():
    return planted.prior()


def sure_logits(labels):
    return 20 * torch.eye(4)[labels].view(-1, 20, 4)


def test_the_critic_learns_the_true_odds(prior):
    loss = up.AdversarialLoss(prior, order=2)
    for _ in range(250):
        loss(torch.zeros(20, 20, 4))
    pairs = torch.tensor(list(itertools.product(range(4), repeat=2)))
    frequencies = np.linalg.matrix_power(planted.CHAIN, 50)[0]
    wanted = np.log(16 * frequencies[:, None] * planted.CHAIN).ravel()
    odds = loss.critic(torch.eye(4)[pairs]).detach().numpy()
    assert np.abs(odds - wanted).mean() < 0.2


def test_the_gradient_is_that_of_the_enumerated_cost(prior, monkeypatch):
    loss = up.AdversarialLoss(prior, order=2)
    for _ in range(60):
        loss(torch.zeros(500, 2, 4))
    monkeypatch.setattr(adversarial, "DRAWS", 4000)
    monkeypatch.setattr(adversarial, "ENTROPY", 0)
    logits = torch.tensor([[0.5, 0, -1, 0], [0, 1, 0, -0.5]], requires_grad=True)
    drawn = loss.eval()(logits)
    pairs = torch.tensor(list(itertools.product(range(4), repeat=2)))
    first, second = logits.softmax(dim=1)
    exact = -(first @ loss.critic(torch.eye(4)[pairs]).exp().view(4, 4) @ second).log()
    assert drawn.item() == pytest.approx(exact.item(), abs=0.06)
    ours, theirs = (torch.autograd.grad(cost, logits)[0] for cost in (drawn, exact))
    assert theirs.abs().max() > 0.1
    assert (ours - theirs).abs().max() < 0.03


@pytest.mark.parametrize("recipe", ["stable", "paper"])
def test_only_a_training_call_changes_the_critic(prior, recipe):
    state = torch.get_rng_state()
    loss = up.AdversarialLoss(prior, recipe=recipe)
    logits = sure_logits(planted.walk(100, 0)).requires_grad_()

    def weights():
        return torch.nn.utils.parameters_to_vector(loss.parameters())

    before = weights()
    with torch.no_grad():
        loss(logits)
    loss.eval()(logits)
    assert torch.equal(weights(), before)
    (loss.train()(logits) + loss(logits)).backward()
    assert not torch.equal(weights(), before)
    assert all(parameter.grad is None for parameter in loss.parameters())
    assert logits.grad.isfinite().all()
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("recipe", ["stable", "paper"])
def test_padding_has_no_effect(prior, recipe):
    logits = torch.randn(2, 45, 4, generator=torch.Generator().manual_seed(0))
    spoiled = logits.clone()
    spoiled[1, 22:] = torch.nan
    clean, other = (
        up.AdversarialLoss(prior, recipe=recipe)(each, [45, 22]) for each in (logits, spoiled)
    )
    assert clean == other


def test_the_critic_follows_its_input_to_another_type(prior):
    loss, logits = up.AdversarialLoss(prior), torch.zeros(2, 20, 4, requires_grad=True)
    loss(logits)
    with torch.inference_mode():
        loss(logits.double())
    loss(logits.double()).backward()
    assert loss.requires_grad_(False)(logits).isfinite()
    assert logits.grad.any()


def test_the_papers_critic_has_the_papers_layers_and_start():
    prior = up.NGramPrior(2).fit(np.arange(100) % 10)
    critic = up.AdversarialLoss(prior, recipe="paper", examples=np.arange(100) % 10).critic
    matrices = [p for p in critic.parameters() if p.ndim > 1]
    assert [tuple(p.shape) for p in matrices] == [(200, 10, 7), (200, 200, 7), (200, 200), (1, 200)]
    assert matrices[2].std().item() == pytest.approx(1 / 20, rel=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recipe": "best"}, "choose from stable, paper"),
        ({"recipe": "paper", "order": 5}, "at least 13"),
        ({"examples": [0, 1, 7]}, "examples: 7 is not among"),
        ({"examples": [0, 1]}, "examples: no sequence has 3 items"),
    ],
)
def test_bad_settings_are_refused(prior, settings, message):
    with pytest.raises(up.InputError, match=message):
        up.AdversarialLoss(prior, **settings)


def test_windows_stay_within_their_blocks():
    rng = np.random.default_rng(0)
    blocks = Blocks.shuffled(np.array([0, 3, 3, 50, 51]), 25, rng)
    windows, lengths = blocks.windows(2000, 20, rng)
    block_of = np.searchsorted([3, 28, 50], windows, "right")
    assert (block_of == block_of[:, :1]).all()
    assert (windows[:, -1] - windows[:, 0] + 1 == lengths).all()
    assert set(windows.ravel()) == set(range(51))


@pytest.mark.parametrize(
    ("method", "start"),
    [
        ("adversarial", "random"),
        ("adversarial", "clusters"),
        ("ngram", "random"),
        ("ngram", "clusters"),
        ("likelihood", "random"),
    ],
)
def test_every_method_finds_the_planted_classes(truth, method, start, tmp_path):
    items = planted.vectors(truth)
    network = torch.nn.Sequential(torch.nn.BatchNorm1d(6), torch.nn.Linear(6, 4))
    settings = {"steps": 240, "learning_rate": 0.03, "network": network}
    model = planted.fit(items, method=method, start=start, **settings)
    assert (model.predict(items, independent=True) == truth).mean() > 0.97
    assert model.report_.verdict != "not_identified"
    model.save(tmp_path / "m")
    assert up.load(tmp_path / "m", network=network).get_params()["method"] == method


def test_a_race_on_shuffled_items_is_not_identified(truth):
    items = np.random.default_rng(0).permutation(planted.vectors(truth))
    model = planted.fit(items, method="adversarial", start="random", steps=24)
    assert model.report_.verdict == "not_identified"


def test_a_diverging_run_is_an_error(truth):
    with pytest.raises(up.InputError, match="lower the learning rate"):
        planted.fit(planted.vectors(truth), method="ngram", start="random", learning_rate=1e30)
