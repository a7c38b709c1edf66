import copy

import numpy as np
import torch
from torch.nn import functional

import unpaired as up
from unpaired.paper import gan_mnist
from unpaired.paper.data import Data, Digits
from unpaired.paper.experiment import Setup


def test_the_papers_settings_equal_a_plain_gan(monkeypatch):
    """Each side has just one window to draw, so no chance is left but the starting weights."""
    rng, trained, starting = np.random.default_rng(0), [], []
    images, real = rng.integers(256, size=(21, 28, 28), dtype=np.uint8), rng.integers(10, size=20)
    prior = up.NGramPrior(2, alphabet=range(10)).fit(real)
    task = gan_mnist.Task(images, real, prior, [(3, 7), (20, 1)], Digits(images, np.zeros(21)))

    def initialise(module, gain, original=gan_mnist.initialise):
        trained.append(original(module, gain))
        starting.append(copy.deepcopy(module))
        return module

    monkeypatch.setattr(gan_mnist, "WINDOWS", 4)
    monkeypatch.setattr(gan_mnist, "initialise", initialise)
    monkeypatch.setattr("unpaired.losses.adversarial.initialise", initialise)
    gan_mnist.literal(task, 2, Setup(Data(), quick=True, device="cpu"))

    critic, network = starting
    pixels, one_hot = torch.tensor(images).float(), torch.eye(10)

    def descend(module, cost):
        module.zero_grad()
        cost.backward()
        torch.optim.SGD(module.parameters(), 1).step()

    def log_d(window, sign=1):
        return functional.logsigmoid(sign * critic(window[None]))

    for rate in 0.1, 0.03, 0.01:
        fake = network(pixels[:20])
        descend(critic, -0.005 * (log_d(one_hot[real]) + log_d(fake.detach(), -1)))
        squared = (network(pixels[[3, 20]]) - one_hot[[7, 1]]).square().sum(dim=1).mean()
        descend(network, -rate * log_d(fake) + 0.005 * squared)
    for ours, plain in zip(trained, starting, strict=True):
        torch.testing.assert_close(ours.state_dict(), plain.state_dict(), rtol=0, atol=1e-6)
