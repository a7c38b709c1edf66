"""Two autoencoders with one core: the dual autoencoder (3.2) and the xyh model (3.1).

Why sharing aligns them: if the two sides differ only in the order of their features and their
own layers start at zero, then each gets the other's gradients in that order, and they stay
copies of each other. All that can part them is the noise of the batches and of the start.

Saved models hold weights under the layers' names, so those never change.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from unpaired.nn.weights import initialise
from unpaired.tasks.translate.domains import LossFunction

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
}
CORE_GAIN = 4.0  # makes up for a sigmoid's slope of a quarter
PAPER_GAIN = 0.003  # the paper's tiny start, which leaves the sides nearly alike
SIDES = (0, 1)


class TiedAutoencoders(nn.Module, ABC):
    """Each side has its own first and last layer. A subclass says what lies between."""

    def __init__(self, features: Sequence[int], first: int, last: int) -> None:
        super().__init__()
        self.entries = nn.ModuleList(nn.Linear(count, first) for count in features)
        self.exits = nn.ModuleList(nn.Linear(last, count) for count in features)

    @abstractmethod
    def encode(self, side: int, rows: Tensor) -> Tensor: ...

    @abstractmethod
    def decode(self, side: int, codes: Tensor) -> Tensor: ...

    def loss(
        self, side: int, rows: Tensor, targets: dict[int, Tensor], losses: list[LossFunction]
    ) -> Tensor:
        """Of reconstructing each side's ``targets`` from the codes of ``rows``."""
        codes, total = self._codes_and_divergence(side, rows)
        for to, truth in targets.items():
            total = total + losses[to](self.decode(to, codes), truth)
        return total

    def _codes_and_divergence(self, side: int, rows: Tensor) -> tuple[Tensor, Tensor]:
        return self.encode(side, rows), rows.new_zeros(())

    def _initialise_alike(self, activation: str) -> None:
        initialise(self, CORE_GAIN if activation == "sigmoid" else 1.0)
        for own in (self.entries, self.exits):
            initialise(own, 0.0)
        # With no bias a tanh would give zeros and a ReLU no gradient, and nothing would start.
        if activation != "sigmoid":
            bias = torch.empty_like(self.get_parameter("entries.0.bias")).uniform_(0, 1)
            for side in SIDES:
                self.get_parameter(f"entries.{side}.bias").data.copy_(bias)


class DualNetwork(TiedAutoencoders):
    """Equations 8 and 9: B are the entries, W the core and A the exits."""

    def __init__(
        self, features: Sequence[int], widths: Sequence[int], activation: str, recipe: str
    ) -> None:
        super().__init__(features, widths[0], widths[-1])
        self.core = _layers(widths, activation)
        if recipe == "paper":
            initialise(self, PAPER_GAIN)
        else:
            self._initialise_alike(activation)

    def encode(self, side: int, rows: Tensor) -> Tensor:
        codes: Tensor = self.core(self.entries[side](rows))
        return codes

    def decode(self, side: int, codes: Tensor) -> Tensor:
        outputs: Tensor = self.exits[side](codes)
        return outputs


class XYHNetwork(TiedAutoencoders):
    """Equations 5 and 6 as a variational autoencoder, with a Gaussian code of ``latent`` values.

    In the paper's recipe that code is h and the sides share nothing else. In the stable one they
    also share the hidden layers, so h is the last of those and has a learned prior.
    """

    def __init__(
        self,
        features: Sequence[int],
        widths: Sequence[int],
        activation: str,
        recipe: str,
        latent: int,
    ) -> None:
        super().__init__(features, widths[0], widths[0])
        copies = range(2 if recipe == "paper" else 1)
        self.down = nn.ModuleList(
            _layers(widths, activation).append(nn.Linear(widths[-1], 2 * latent)) for _ in copies
        )
        self.up = nn.ModuleList(
            _layers(widths[::-1], activation).insert(0, nn.Linear(latent, widths[-1]))
            for _ in copies
        )
        if recipe != "paper":
            self._initialise_alike(activation)

    def encode(self, side: int, rows: Tensor) -> Tensor:
        return self._posterior(side, rows)[0]

    def decode(self, side: int, codes: Tensor) -> Tensor:
        outputs: Tensor = self.exits[side](self.up[side % len(self.up)](codes))
        return outputs

    def _posterior(self, side: int, rows: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_variance = self.down[side % len(self.down)](self.entries[side](rows)).chunk(2, 1)
        return mean, log_variance

    def _codes_and_divergence(self, side: int, rows: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_variance = self._posterior(side, rows)
        codes = mean + (log_variance / 2).exp() * torch.randn_like(mean)
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum(dim=1) / 2
        return codes, divergence.mean()


def _layers(widths: Sequence[int], activation: str) -> nn.Sequential:
    layers = nn.Sequential(ACTIVATIONS[activation]())
    for inputs, outputs in pairwise(widths):
        layers.extend([nn.Linear(inputs, outputs), ACTIVATIONS[activation]()])
    return layers
