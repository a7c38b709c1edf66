"""Training tied autoencoders, and reading from them which feature is which."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import Items
from unpaired.engines.assignment import assign
from unpaired.tasks.translate.domains import Domain, LossFunction
from unpaired.tasks.translate.networks import SIDES, TiedAutoencoders

WEIGHT_DECAY = 0.3  # forgets the noise that would slowly part the two sides
PAIR_WEIGHT = 0.1  # a few pairs are seen at every step, and would be learned by heart
DECAY_SLOPE = 3  # the rate falls to 0 over the last third, so that the batches' noise dies away
CURVE_POINTS = 20  # enough to draw in the report
SAMPLE_ROWS = 4000  # for matching and judging, which hold all their outputs at once
COVARIANCE_VALUES = 1 << 25  # 128 MB of float32


class Side(NamedTuple):
    domain: Domain
    items: Items

    def take(self, indices: Ints, device: torch.device) -> Tensor:
        """(indices, width): these rows as the network sees them."""
        rows = torch.from_numpy(self.items.take(indices)).flatten(1).to(device)
        if self.domain.symbols:
            return torch.nn.functional.one_hot(rows[:, 0].long(), self.domain.width).float()
        return rows.sub_(self.domain.offset).div_(self.domain.scale)

    def sample(self, most: int, rng: np.random.Generator, device: torch.device) -> Tensor:
        return self.take(np.sort(rng.permutation(len(self.items))[:most]), device)

    def covariance(self, rng: np.random.Generator) -> Floats:
        """Of the features, from a sample that fits in memory."""
        most = COVARIANCE_VALUES // self.domain.width
        rows = self.sample(most, rng, torch.device("cpu"))
        rows -= rows.mean(dim=0)
        return (rows.T @ rows / len(rows)).numpy()


class Schedule(NamedTuple):
    steps: int
    batch_size: int
    learning_rate: float
    constant: bool
    """Keep to one rate, with no weight decay."""


@torch.enable_grad()
def train(
    network: TiedAutoencoders,
    sides: Sequence[Side],
    pairs: Sequence[Side],
    losses: list[LossFunction],
    schedule: Schedule,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> list[float]:
    """Lower both sides' losses, and return minus their sum as training went on.

    Row i of one side of ``pairs``, if there are any, belongs with row i of the other.
    """
    steps, size, rate, constant = schedule
    device = next(network.parameters()).device
    fused = device.type in ("cpu", "cuda")
    decay = 0 if constant else WEIGHT_DECAY
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=fused)
    # Each side has an order of its own, so rows that happen to be aligned give nothing away.
    batches = [_epochs(len(side.items), size, rng) for side in sides]
    pair_batches = _epochs(len(pairs[0].items), size, rng) if pairs else None
    history = np.empty(steps)
    for step in range(steps):
        loss = torch.zeros((), device=device)
        for side in SIDES:
            rows = sides[side].take(next(batches[side]), device)
            loss = loss + network.loss(side, rows, {side: rows}, losses)
        if pair_batches:
            chosen = next(pair_batches)
            both = {side: pairs[side].take(chosen, device) for side in SIDES}
            loss = loss + PAIR_WEIGHT * sum(network.loss(s, both[s], both, losses) for s in SIDES)
        if loss.ndim:
            raise InputError("the loss must give one number for a batch; take its mean")
        history[step] = loss.item()
        if not np.isfinite(history[step]):
            raise InputError(f"training diverged at update {step + 1:,}; lower the learning rate")
        if not constant:
            optimiser.param_groups[0]["lr"] = rate * min(1, DECAY_SLOPE * (1 - step / steps))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        tick()
    return [-float(part.mean()) for part in np.array_split(history, min(CURVE_POINTS, steps))]


def _epochs(count: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Batches that use every row equally often. Random draws would drown a rare feature."""
    while True:
        yield from np.array_split(rng.permutation(count), max(1, count // size))


@torch.no_grad()
def correspondence(
    network: TiedAutoencoders, sides: Sequence[Side], rng: np.random.Generator
) -> Ints:
    """The target feature of each source feature: the one that the same codes drive alike."""
    device = next(network.parameters()).device
    samples = [side.sample(SAMPLE_ROWS, rng, device) for side in sides]
    codes = torch.cat([network.encode(side, samples[side]) for side in SIDES])
    outputs = (sides[side].domain.comparable(network.decode(side, codes)) for side in SIDES)
    source, target = (each.T.double() for each in outputs)
    distances = torch.cdist(source, target).square().cpu().numpy()
    if not np.isfinite(distances).all():
        raise InputError("training diverged; lower the learning rate")
    return assign(distances)


@torch.no_grad()
def explained_variance(
    network: TiedAutoencoders, sides: Sequence[Side], across: bool, rng: np.random.Generator
) -> float:
    """The lesser of the sides' shares of variance given back, from their own rows or ``across``."""
    device, shares = next(network.parameters()).device, []
    for side in SIDES:
        origin = 1 - side if across else side
        chosen = np.sort(rng.permutation(len(sides[side].items))[:SAMPLE_ROWS])
        outputs = network.decode(side, network.encode(origin, sides[origin].take(chosen, device)))
        rows = sides[side].take(chosen, device)
        residual = (sides[side].domain.expected(outputs) - rows).square().sum()
        variance = (rows - rows.mean(dim=0)).square().sum().clamp(min=1e-9)
        shares.append(1 - float(residual / variance))
    return max(0.0, min(shares))
