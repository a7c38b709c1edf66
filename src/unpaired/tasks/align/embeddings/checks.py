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
SHARED_AXES = 32
MIRRORED_AXES = 3


class Half(NamedTuple):
    """Half of each side's points, in random order, and the known pairs' covariance."""

    source: Floats
    target: Floats
    known: Floats


class Checks(NamedTuple):
    agreement: float
    cycle: float
    mixing: float
    rival_mixing: float
    """Under the best maps that are nothing like them."""
    asymmetry: float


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


def closeness(mapping: Floats, source: Floats, target: Floats) -> float:
    """The score of the transport plan between the mapped source and the target."""
    a, b = Cloud.of(source[:COMPARED]), Cloud.of(target[:COMPARED])
    return float(Plan(a, b, mapping, SHARPNESS).score)


def mixing(maps: Sequence[Floats], halves: Sequence[Half]) -> float:
    """How well points that a map never saw mingle with the target's, on the axes that matter most.

    It is twice the share of their nearest neighbours that are from the other side: 1 for two
    samples of one space, and 0 for clouds that lie apart.
    """
    shares = []
    for mapping, unseen in zip(maps, halves[::-1], strict=True):
        count = min(len(unseen.source), len(unseen.target), COMPARED)
        left, _, right = np.linalg.svd(mapping, full_matrices=False)
        sides = unseen.source[:count] @ left, unseen.target[:count] @ right.T
        points = unit(np.vstack(sides)[:, :SHARED_AXES])
        np.fill_diagonal(cosines := points @ points.T, -1)
        shares.append(np.mean((cosines.argmax(axis=1) < count) != (np.arange(2 * count) < count)))
    return min(float(np.sum(shares)), 1.0)


def asymmetry(maps: Sequence[Floats], halves: Sequence[Half]) -> float:
    """Standard errors by which points lie nearer the target than their best mirror image does.

    A cloud of a few dimensions may have so few symmetries that two searches take the same by luck.
    """
    size, leads = len(maps[0]), []
    mirrors = [-np.ones(size, "f4"), *(1 - 2 * np.eye(size, dtype="f4")[:MIRRORED_AXES])]
    for mapping, unseen in zip(maps, halves[::-1], strict=True):
        probes, target = unseen.source[:PROBES], unseen.target[:COMPARED]
        own, *others = (
            (unit((probes * signs) @ mapping) @ target.T).max(axis=1) for signs in [1, *mirrors]
        )
        leads.append(own - np.array(others))
    lead = np.hstack(leads)
    return float(np.min(lead.mean(axis=1) / (lead.std(axis=1) + 1e-9)) * np.sqrt(lead.shape[1]))


def _nearest(queries: Floats, points: Floats) -> Floats:
    return np.asarray(points[(queries @ points.T).argmax(axis=1)])


def _top_1(queries: Floats, answers: Floats) -> float:
    found = (queries @ unit(answers).T).argmax(axis=1)
    return float(np.mean(found == np.arange(len(queries))))
