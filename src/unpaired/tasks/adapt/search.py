"""Equation 12: for each image y alone, the x and the channel θ that maximise Pθ(y | x) P(x)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from unpaired.priors.rows import RowModel
from unpaired.tasks.adapt.channels import Channels

EACH_IMAGE = (1, 2, 3)
MNIST_VALUES = 784  # the size of image for which the penalties are given
CURVE_POINTS = 25  # enough to draw in the report


class Adapted(NamedTuple):
    """Each field has a row for each image, and is of its best restart."""

    images: Tensor
    cost: Tensor
    prior_cost: Tensor
    explained: Tensor
    """The share of y's variance that the channel gives back from x."""
    disagreement: Tensor
    """The mean squared difference from the next best restart, over x's variance."""
    curve: Tensor


class Search(nn.Module, ABC):
    """The unknowns for a batch of images and restarts. A subclass is a recipe."""

    STEPS: int
    RESTARTS: int
    LOCALITY: float
    PENALTY: float

    def __init__(self, observed: Tensor, start: Tensor, restarts: int, seed: int) -> None:
        super().__init__()
        self.observed = observed.repeat_interleave(restarts, dim=0)
        self.x = nn.Parameter(start.expand_as(self.observed).clone())
        self.channels = Channels(len(observed), restarts, observed.shape[1], self.LOCALITY, seed)
        self.to(observed.device, observed.dtype)

    @abstractmethod
    def images(self) -> Tensor: ...

    @abstractmethod
    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """−log Pθ(y | x), and the share of y's variance that is left over."""

    @abstractmethod
    def update(self, progress: float) -> None: ...

    def penalty(self) -> Tensor:
        """It grows with a large image, whose pixels would otherwise outvote it."""
        size = max(1, self.observed[0].numel() / MNIST_VALUES)
        return self.PENALTY * size * self.channels.squared_norm()


class Stable(Search):
    """Gaussian noise of a fitted size on y standardised, so brightness and contrast are free.

    x starts as the prior's mean image and waits while the channel learns how y relates to that.
    """

    STEPS = 50  # time grows in proportion, for every image
    RESTARTS = 2  # the fewest that the verdict can compare
    LOCALITY = 10.0  # keeps the channel from shifting x, yet lets it blur
    PENALTY = 2.0  # a freer channel would explain y from any x
    MIN_NOISE = 0.02  # of y's variance; a closer fit earns little
    WAIT = 0.1  # of the steps; a random channel's gradients would only spoil x
    IMAGE_RATE = 0.12  # high, as a pixel must cross from 0 to 1 in few steps
    CHANNEL_RATE = 0.1  # and a tap must be able to change its sign
    BETA_1 = 0.8  # Adam's usual memory is too long for so short a search
    BETA_2 = 0.95
    DECAY = 0.5  # the share of the steps over which the rates fall to 0, so that x settles

    def __init__(self, observed: Tensor, mean: Tensor, restarts: int, seed: int) -> None:
        centred = observed - observed.mean(dim=(2, 3), keepdim=True)
        spread = centred.square().mean(dim=EACH_IMAGE, keepdim=True).sqrt()
        varies = observed.amax(dim=(2, 3), keepdim=True) > observed.amin(dim=(2, 3), keepdim=True)
        super().__init__(torch.where(varies, centred / spread, 0), mean, restarts, seed)
        groups = [{"params": [self.x]}, {"params": list(self.channels.parameters())}]
        self._optimiser = torch.optim.Adam(groups, betas=(self.BETA_1, self.BETA_2))

    def images(self) -> Tensor:
        return self.x

    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        errors = self.channels(images) - self.observed
        residual = (errors - errors.mean(dim=(2, 3), keepdim=True)).square().mean(dim=EACH_IMAGE)
        cost = images[0].numel() * (residual + self.MIN_NOISE).log() / 2
        return cost, residual / self.observed.square().mean(dim=EACH_IMAGE)

    def update(self, progress: float) -> None:
        for_x, for_channels = self._optimiser.param_groups
        decay = min(1, (1 - progress) / self.DECAY)
        for_x["lr"] = self.IMAGE_RATE * decay if progress >= self.WAIT else 0.0
        for_channels["lr"] = self.CHANNEL_RATE * decay
        self._optimiser.step()
        self.x.data.clamp_(0, 1)


class Paper(Search):
    """Cross-entropy, plain L2 and Adagrad. The paper gives neither the start nor the weights."""

    STEPS = 10_000  # the paper's
    RESTARTS = 5  # likewise
    LOCALITY = 0.0  # its L2 is even
    PENALTY = 3.0  # a freer channel would explain y from any x
    START = -3  # the logit of a nearly blank x, where the sigmoid still has a slope
    IMAGE_RATE = 1.0  # logits have further to go than taps
    CHANNEL_RATE = 0.1

    def __init__(self, observed: Tensor, mean: Tensor, restarts: int, seed: int) -> None:
        super().__init__(observed.clamp(0, 1), torch.full_like(mean, self.START), restarts, seed)
        self.bias = nn.Parameter(self.observed.mean(dim=(2, 3), keepdim=True).logit(eps=0.01))
        image = {"params": [self.x], "lr": self.IMAGE_RATE}
        channel = {"params": [self.bias, *self.channels.parameters()], "lr": self.CHANNEL_RATE}
        self._optimiser = torch.optim.Adagrad([image, channel])

    def images(self) -> Tensor:
        return self.x.sigmoid()

    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.channels(images) + self.bias
        errors = functional.binary_cross_entropy_with_logits(
            logits, self.observed, reduction="none"
        )
        residual = (logits.sigmoid() - self.observed).square().mean(dim=EACH_IMAGE)
        return errors.sum(dim=EACH_IMAGE), residual / self.observed.var(dim=EACH_IMAGE)

    def update(self, progress: float) -> None:
        self._optimiser.step()


RECIPES: dict[str, type[Search]] = {"stable": Stable, "paper": Paper}


@torch.enable_grad()
def map_estimate(
    search: Search, prior: RowModel, steps: int, restarts: int, tick: Callable[[], object]
) -> Adapted:
    curve = []
    for step in range(steps + 1):
        images = search.images()
        prior_cost, (channel_cost, residual) = prior(images), search.costs(images)
        cost = prior_cost + channel_cost + search.penalty()
        if step % math.ceil(steps / CURVE_POINTS) == 0:
            curve.append(-cost.detach() / images[0].numel())
        if step < steps:
            search.zero_grad()
            cost.sum().backward()
            search.update(step / steps)
            tick()
    ranks = cost.view(-1, restarts).argsort(dim=1)
    ranks += restarts * torch.arange(len(ranks), device=ranks.device)[:, None]
    best, second = ranks[:, 0], ranks[:, min(1, restarts - 1)]
    apart = (images[best] - images[second]).square().mean(dim=EACH_IMAGE)
    explained = (1 - residual[best]).nan_to_num(0).clamp(min=0)
    disagreement = apart / images[best].var(dim=EACH_IMAGE).clamp(min=1e-6)
    curves = torch.stack(curve, dim=1)
    fields = images[best], cost[best], prior_cost[best], explained, disagreement, curves[best]
    return Adapted(*(field.detach().cpu() for field in fields))
