from itertools import product

import numpy as np
import pytest
import torch

import planted
import unpaired as up

LOSSES = [up.NGramLoss, up.LikelihoodLoss]
LENGTHS = [5, 2, 0, 4]


@pytest.fixture(scope="module")
def prior():
    return up.NGramPrior(4).fit("abcabbacbbcaacabcbabacca")


@pytest.fixture
def logits():
    return torch.tensor(np.random.default_rng(0).normal(size=(4, 5, 3)), requires_grad=True)


def sequences(length):
    return map(list, product(range(3), repeat=length))


def chance(prior, classes):
    return np.exp(prior.log_prob(prior.symbols_[classes]))


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_ngram_loss_equals_enumeration(prior, logits, order):
    q = logits.softmax(-1).detach().numpy()
    windows = [q[b, t : t + order] for b, n in enumerate(LENGTHS) for t in range(n - order + 1)]
    expected = 0
    for gram in sequences(order):
        predicted = np.mean([window[range(order), gram].prod() for window in windows])
        expected += chance(prior, gram) * np.log(chance(prior, gram) / predicted)
    assert up.NGramLoss(prior, order)(logits, LENGTHS).item() == pytest.approx(expected)


@pytest.mark.parametrize("generative", [False, True])
def test_likelihood_and_decoding_equal_enumeration(logits, generative):
    prior = up.NGramPrior(3).fit("abcabbacbbcaacabcbabacca")
    emissions = (logits.exp() if generative else logits.softmax(-1)).detach().numpy()
    real = [emissions[b, :n] for b, n in enumerate(LENGTHS)]
    scale = 1 if generative else np.concatenate(real).mean(axis=0)
    loss, expected = up.LikelihoodLoss(prior, generative=generative), 0
    for rows, best in zip(real, loss.decode(logits, LENGTHS), strict=True):
        weights = {
            tuple(path): sum(chance(prior, before + path) for before in sequences(2))
            * (rows / scale)[range(len(rows)), path].prod()
            for path in sequences(len(rows))
        }
        expected -= np.log(sum(weights.values())) / sum(LENGTHS)
        assert tuple(best.tolist()) == max(weights, key=weights.get)
    assert loss(logits, LENGTHS).item() == pytest.approx(expected)


@pytest.mark.parametrize("loss", LOSSES)
def test_gradients_equal_finite_differences(loss, prior, logits):
    assert torch.autograd.gradcheck(lambda x: loss(prior)(x, torch.tensor(LENGTHS)), logits)


@pytest.mark.parametrize("loss", LOSSES)
def test_padding_has_no_effect_even_if_it_is_nan(loss, prior, logits):
    padding = torch.arange(5) >= torch.tensor(LENGTHS)[:, None]
    spoiled = logits.detach().masked_fill(padding[..., None], torch.nan).requires_grad_()
    value = loss(prior)(spoiled, lengths=LENGTHS)
    value.backward()
    assert value == loss(prior)(logits, LENGTHS)
    assert spoiled.grad.isfinite().all()
    assert not spoiled.grad[padding].any()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_saturated_and_masked_logits_stay_finite(loss, dtype, prior, logits):
    extreme = (1000 * logits.detach()).to(dtype).requires_grad_()
    value = loss(prior)(extreme.index_fill(2, torch.tensor(0), -torch.inf))
    value.backward()
    assert value.isfinite()
    assert extreme.grad.isfinite().all()


@pytest.mark.parametrize("kind", LOSSES)
def test_a_loss_alone_trains_a_network_with_no_labels(kind, truth):
    items, loss = torch.eye(4)[truth].view(10, -1, 4), kind(planted.prior())

    def restart(seed):
        weights = (
            torch.randn(4, 4, generator=torch.Generator().manual_seed(seed))
            .mul(0.1)
            .requires_grad_()
        )
        optimiser = torch.optim.Adam([weights], 0.2)
        for _ in range(60):
            optimiser.zero_grad()
            (value := loss(items @ weights)).backward()
            optimiser.step()
        return value.item(), weights.argmax(1).tolist()

    assert min(map(restart, range(8)))[1] == [0, 1, 2, 3]


@pytest.mark.parametrize("loss", LOSSES)
def test_bad_input_is_explained(loss, prior, logits):
    with pytest.raises(up.InputError, match=r"needs \(batch, time, 3\)"):
        loss(prior)(logits.transpose(1, 2))
    with pytest.raises(up.InputError, match="from 0 to 5"):
        loss(prior)(logits, [6, 1, 1, 1])
    with pytest.raises(up.InputError, match="above the prior's"):
        loss(prior, order=5)
    with pytest.raises(up.InputError, match="cells"):
        loss(up.NGramPrior(4).fit(np.arange(100)), order=4)
