"""What can be measured of a map with no pairs, given two that were fitted to separate halves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.tasks.align.embeddings.spaces import unit
from unpaired.tasks.align.embeddings.transport import Cloud, Plan

PROBES = 1000  # top-1 accuracy is among so many
COMPARED = 2000  # points of each side
SHARPNESS = 20.0


class Half(NamedTuple):
    """Half of each side's points, in random order, and the known pairs' covariance."""

    source: Floats
    target: Floats
    known: Floats


class Checks(NamedTuple):
    agreement: float
    cycle: float
    overlap: float


def agreement(first: Floats, second: Floats, source: Floats) -> float:
    """Top-1 accuracy of one map, were the other the truth."""
    return _top_1(source[:PROBES] @ first, source[:PROBES] @ second)


def cycle_consistency(maps: Sequence[Floats], halves: Sequence[Half]) -> float:
    """How often a point comes home by one map from its nearest neighbour under the other.

    The neighbour is another item, so even perfect maps often miss. The figure is a share of how
    often a point comes home from its nearest neighbour in its own space.
    """
    across, within = [], []
    for there, back, unseen in zip(maps, maps[::-1], halves[::-1], strict=True):
        probes, others = np.split(unseen.source, [min(PROBES, len(unseen.source) // 2)])
        count = min(len(others), len(unseen.target))
        across.append(_top_1(_nearest(probes @ there, unseen.target[:count]) @ back.T, probes))
        within.append(_top_1(_nearest(probes, others[:count]), probes))
    return min(sum(across) / max(sum(within), 1e-9), 1.0)


def closeness(mapping: Floats, half: Half) -> float:
    """The score of the transport plan between a half's mapped source and its target."""
    clouds = (Cloud.of(side[:COMPARED]) for side in (half.source, half.target))
    return float(Plan(*clouds, mapping, SHARPNESS).score)


def overlap(maps: Sequence[Floats], halves: Sequence[Half], rng: np.random.Generator) -> float:
    """How well points that a map never saw lie on the target's.

    It is 0 for the same map with its axes flipped at random, and 1 for two samples of one space.
    """
    size = min(len(side) for half in halves for side in half[:2])
    halves = [Half(half.source[:size], half.target[:size], half.known) for half in halves]
    signs = rng.choice(np.float32([-1, 1]), (len(maps[0]), 1))
    fitted, flipped = (
        np.mean([closeness(by * each, half) for each, half in zip(maps, halves[::-1], strict=True)])
        for by in (1, signs)
    )
    own = [
        closeness(np.eye(a.shape[1], dtype=np.float32), Half(a, b, halves[0].known))
        for a, b in zip(halves[0][:2], halves[1][:2], strict=True)
    ]
    return float((fitted - flipped) / max(np.mean(own) - flipped, 0.01))


def _nearest(queries: Floats, points: Floats) -> Floats:
    return points[(queries @ points.T).argmax(axis=1)]


def _top_1(queries: Floats, answers: Floats) -> float:
    found = (queries @ unit(answers).T).argmax(axis=1)
    return float(np.mean(found == np.arange(len(queries))))
