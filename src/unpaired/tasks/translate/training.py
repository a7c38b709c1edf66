"""Training twin autoencoders, and reading from them which feature is which."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from unpaired.core.arrays import Floats, Ints
from unpaired.core.errors import InputError
from unpaired.core.items import Items
from unpaired.tasks.translate.domains import Cost, Domain
from unpaired.tasks.translate.networks import SIDES, Twins

UNMATCHED = -1
WEIGHT_DECAY = 0.3  # forgets the noise that would slowly part the two sides
PAIR_WEIGHT = 0.1  # a few pairs are seen at every step, and would be learned by heart
CURVE_POINTS = 20
SAMPLE_ROWS = 4000
COVARIANCE_VALUES = 1 << 25


class Side(NamedTuple):
    domain: Domain
    items: Items

    def take(self, indices: Ints, device: torch.device) -> Tensor:
        return self.domain.take(self.items, indices, device)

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
    plain: bool
    """Keep to one rate, with no weight decay."""


@torch.enable_grad()
def train(
    twins: Twins,
    sides: Sequence[Side],
    pairs: Sequence[Side],
    costs: list[Cost],
    schedule: Schedule,
    rng: np.random.Generator,
    tick: Callable[[], object],
) -> list[float]:
    """Lower both sides' costs, and return minus their sum as training went on.

    Row i of one side of ``pairs``, if there are any, belongs with row i of the other.
    """
    steps, size, rate, plain = schedule
    device = next(twins.parameters()).device
    fused = device.type in ("cpu", "cuda")
    decay = 0 if plain else WEIGHT_DECAY
    optimiser = torch.optim.AdamW(twins.parameters(), rate, weight_decay=decay, fused=fused)
    # Each side has an order of its own, so rows that happen to be aligned give nothing away.
    batches = [_epochs(len(side.items), size, rng) for side in sides]
    pair_batches = _epochs(len(pairs[0].items), size, rng) if pairs else None
    history = np.empty(steps)
    for step in range(steps):
        cost = torch.zeros((), device=device)
        for side in SIDES:
            rows = sides[side].take(next(batches[side]), device)
            cost = cost + twins.cost(side, rows, {side: rows}, costs)
        if pair_batches:
            chosen = next(pair_batches)
            both = {side: pairs[side].take(chosen, device) for side in SIDES}
            cost = cost + PAIR_WEIGHT * sum(twins.cost(s, both[s], both, costs) for s in SIDES)
        if cost.ndim:
            raise InputError("the loss must give one number for a batch; take its mean")
        history[step] = cost.item()
        if not np.isfinite(history[step]):
            raise InputError(f"training diverged at update {step + 1:,}; lower the learning rate")
        if not plain:
            optimiser.param_groups[0]["lr"] = rate * min(1, 3 * (1 - step / steps))
        optimiser.zero_grad()
        cost.backward()
        optimiser.step()
        tick()
    return [-float(part.mean()) for part in np.array_split(history, min(CURVE_POINTS, steps))]


def _epochs(count: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Batches that use every row equally often. Random draws would drown a rare feature."""
    while True:
        yield from np.array_split(rng.permutation(count), max(1, count // size))


@torch.no_grad()
def correspondence(twins: Twins, sides: Sequence[Side], rng: np.random.Generator) -> Ints:
    """The target feature of each source feature: the one that the same codes drive alike."""
    device = next(twins.parameters()).device
    samples = [side.sample(SAMPLE_ROWS, rng, device) for side in sides]
    codes = torch.cat([twins.encode(side, samples[side]) for side in SIDES])
    source, target = (sides[s].domain.comparable(twins.decode(s, codes)).T.double() for s in SIDES)
    return assign(torch.cdist(source, target).square().cpu().numpy())


@torch.no_grad()
def explained(twins: Twins, sides: Sequence[Side], across: bool, rng: np.random.Generator) -> float:
    """The lesser of the sides' shares of variance given back, from their own rows or ``across``."""
    device, shares = next(twins.parameters()).device, []
    for side in SIDES:
        origin = 1 - side if across else side
        chosen = np.sort(rng.permutation(len(sides[side].items))[:SAMPLE_ROWS])
        outputs = twins.decode(side, twins.encode(origin, sides[origin].take(chosen, device)))
        rows = sides[side].take(chosen, device)
        left = (sides[side].domain.expected(outputs) - rows).square().sum()
        shares.append(1 - float(left / (rows - rows.mean(dim=0)).square().sum().clamp(min=1e-9)))
    return max(0.0, min(shares))


def assign(distances: Floats) -> Ints:
    """The column of each row in the cheapest matching, or ``UNMATCHED`` if none is left."""
    if not np.isfinite(distances).all():
        raise InputError("training diverged; lower the learning rate")
    matches = np.full(len(distances), UNMATCHED)
    rows, columns = linear_sum_assignment(distances)
    matches[rows] = columns
    return matches
