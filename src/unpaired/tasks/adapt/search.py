"""Equation 12: for each image y alone, the x and the channel θ that maximise Pθ(y | x) P(x)."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from unpaired.priors.rows import RowModel
from unpaired.tasks.adapt.channels import Channels

EACH_IMAGE = (1, 2, 3)
SMALL_IMAGE = 784  # values
CURVE_POINTS = 25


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


class Search(nn.Module):
    """The unknowns for a batch of images and restarts. A subclass is a recipe."""

    STEPS: int
    RESTARTS: int
    LOCALITY: float
    PENALTY: float

    def __init__(self, seen: Tensor, start: Tensor, restarts: int, seed: int) -> None:
        super().__init__()
        self.seen = seen.repeat_interleave(restarts, dim=0)
        self.x = nn.Parameter(start.expand_as(self.seen).clone())
        self.channels = Channels(len(seen), restarts, seen.shape[1], self.LOCALITY, seed)
        self.to(seen.device, seen.dtype)

    def images(self) -> Tensor:
        raise NotImplementedError

    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """−log Pθ(y | x), and the share of y's variance that is left over."""
        raise NotImplementedError

    def update(self, progress: float) -> None:
        raise NotImplementedError

    def penalty(self) -> Tensor:
        """It grows with a large image, whose pixels would otherwise outvote it."""
        return self.PENALTY * max(1, self.seen[0].numel() / SMALL_IMAGE) * self.channels.size()


class Stable(Search):
    """Gaussian noise of a fitted size on y standardised, so brightness and contrast are free.

    x starts as the prior's mean image and waits while the channel learns how y relates to that.
    """

    STEPS, RESTARTS, LOCALITY = 50, 2, 10.0
    PENALTY = 2.0
    LEAST_NOISE = 0.02  # of y's variance; a closer fit earns little
    WAIT = 0.1

    def __init__(self, seen: Tensor, mean: Tensor, restarts: int, seed: int) -> None:
        centred = seen - seen.mean(dim=(2, 3), keepdim=True)
        spread = centred.square().mean(dim=EACH_IMAGE, keepdim=True).sqrt()
        varies = seen.amax(dim=(2, 3), keepdim=True) > seen.amin(dim=(2, 3), keepdim=True)
        super().__init__(torch.where(varies, centred / spread, 0), mean, restarts, seed)
        groups = [{"params": [self.x]}, {"params": self.channels.parameters()}]
        self._optimiser = torch.optim.Adam(groups, betas=(0.8, 0.95))  # type: ignore[arg-type]

    def images(self) -> Tensor:
        return self.x

    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        errors = self.channels(images) - self.seen
        left = (errors - errors.mean(dim=(2, 3), keepdim=True)).square().mean(dim=EACH_IMAGE)
        cost = images[0].numel() * (left + self.LEAST_NOISE).log() / 2
        return cost, left / self.seen.square().mean(dim=EACH_IMAGE)

    def update(self, progress: float) -> None:
        decay, (for_x, for_channels) = min(1, 2 * (1 - progress)), self._optimiser.param_groups
        for_x["lr"], for_channels["lr"] = 0.12 * decay * (progress >= self.WAIT), 0.1 * decay
        self._optimiser.step()
        self.x.data.clamp_(0, 1)


class Paper(Search):
    """Cross-entropy, plain L2 and Adagrad. The paper gives neither the start nor the weights."""

    STEPS, RESTARTS, LOCALITY = 10_000, 5, 0.0
    PENALTY = 3.0

    def __init__(self, seen: Tensor, mean: Tensor, restarts: int, seed: int) -> None:
        super().__init__(seen.clamp(0, 1), torch.full_like(mean, -3), restarts, seed)
        self.bias = nn.Parameter(self.seen.mean(dim=(2, 3), keepdim=True).logit(eps=0.01))
        groups = [{"params": [self.x], "lr": 1.0}, {"params": [self.bias]}]
        groups.append({"params": list(self.channels.parameters())})
        self._optimiser = torch.optim.Adagrad(groups, 0.1)  # type: ignore[arg-type]

    def images(self) -> Tensor:
        return self.x.sigmoid()

    def costs(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.channels(images) + self.bias
        errors = functional.binary_cross_entropy_with_logits(logits, self.seen, reduction="none")
        left = (logits.sigmoid() - self.seen).square().mean(dim=EACH_IMAGE)
        return errors.sum(dim=EACH_IMAGE), left / self.seen.var(dim=EACH_IMAGE)

    def update(self, progress: float) -> None:
        self._optimiser.step()


RECIPES: dict[str, type[Search]] = {"stable": Stable, "paper": Paper}


@torch.enable_grad()
def adapt(
    search: Search, prior: RowModel, steps: int, restarts: int, tick: Callable[[], object]
) -> Adapted:
    curve = []
    for step in range(steps + 1):
        images = search.images()
        prior_cost, (channel_cost, left) = prior(images), search.costs(images)
        cost = prior_cost + channel_cost + search.penalty()
        if step % -(-steps // CURVE_POINTS) == 0:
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
    fields = (
        images[best],
        cost[best],
        prior_cost[best],
        (1 - left[best]).nan_to_num(0).clamp(min=0),
        apart / images[best].var(dim=EACH_IMAGE).clamp(min=1e-6),
        torch.stack(curve, dim=1)[best],
    )
    return Adapted(*(field.detach().cpu() for field in fields))
