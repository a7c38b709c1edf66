"""A first map between two spaces, by an evolutionary search on their clusters.

Wasserstein Procrustes stops at the nearest optimum, and most of those are wrong. But a map that is
partly right pairs some clusters rightly, and a few right pairs lead to the whole map. So each
generation grows its maps anew, from a few pairs that one of the best maps so far is sure of.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.embeddings.spaces import unit
from unpaired.tasks.align.embeddings.transport import Cloud, Plan, procrustes

CLUSTERS = 200  # a round costs their square; with 100 the right map no longer stands out
CLUSTER_SIZE = 5  # points at least, on average
CLUSTER_AXES = 96
CLUSTERINGS = 8  # each round takes any of them, and that noise frees a map from shallow optima
KMEANS_STEPS = 6
SHARPNESS = 10.0
POWER = 0.4
# A map starts on a few axes and gains the others slowly (ZoomOut, Melzi et al. 2019).
AXES = 48  # on fewer, wrong maps score as well as the right one; on more, a map cannot move
FROM_NOTHING = np.geomspace(2, AXES, 80).round().astype(int)
FROM_PAIRS = np.geomspace(16, AXES, 40).round().astype(int)
FREE_ROUNDS = 4  # at the end, without the two priors below
RANK_PRIOR = 0.5  # against mapping an axis to one of a very different rank
BREADTH_PRIOR = 0.3  # against pairing a cluster that is like many with one that is like few
POPULATION = 32
PARENTS = 6
SEED_PAIRS = 6  # few enough that all are often right
GENERATIONS = 10
PATIENCE = 3  # generations without a gain
MIN_GAIN = 1e-3
ALIKE = 0.8  # the cosine of two maps that count as one
UNLIKE = 0.2  # and that of two which share nothing

_RANKS = np.log(np.arange(AXES, dtype=np.float32) + 3)
_BAND = np.exp(-RANK_PRIOR * (_RANKS[:, None] - _RANKS) ** 2)


class Found(NamedTuple):
    best: Floats
    rival: Floats
    """The best map that is nothing like it."""
    curve: list[float]


class Search:
    def __init__(
        self, source: Floats, target: Floats, known: Floats, rng: np.random.Generator
    ) -> None:
        """``known`` is what the known pairs add to every covariance."""
        self.rng, self.known = rng, known[:AXES, :AXES]
        self.sources, self.targets = (
            [spherical_kmeans(unit(points[:, :CLUSTER_AXES]), rng) for _ in range(CLUSTERINGS)]
            for points in (source, target)
        )
        self.breadths = [list(map(_breadths, side)) for side in (self.sources, self.targets)]

    def run(self) -> Found:
        first = np.minimum(FROM_NOTHING[0], self.known.shape)
        maps = self._grown(self.rng.standard_normal((POPULATION, *first), "f4"), FROM_NOTHING)
        if self.known.any():
            maps = np.vstack([maps, self._grown(self.known[None], FROM_PAIRS)])
        scores = self._scores(maps)
        curve = [float(scores.max())]
        for _ in range(GENERATIONS):
            parents = maps[_fittest(maps, scores)]
            seeds = [self._seed(parents[at % PARENTS]) for at in range(POPULATION)]
            young = self._grown(np.array(seeds), FROM_PAIRS)
            maps, scores = np.vstack([maps, young]), np.concatenate([scores, self._scores(young)])
            curve.append(float(scores.max()))
            if len(curve) > PATIENCE and np.ptp(curve[-PATIENCE - 1 :]) < MIN_GAIN:
                break
        cosines = _cosines(maps)[scores.argmax()]
        unlike = cosines <= max(UNLIKE, cosines.min())
        return Found(maps[scores.argmax()], maps[unlike][scores[unlike].argmax()], curve)

    def _scores(self, maps: Floats) -> Floats:
        pairs = zip(self.sources, self.targets, strict=True)
        scores = np.mean([Plan(*pair, maps, SHARPNESS).score for pair in pairs], axis=0)
        return np.asarray(scores + (procrustes(maps) * self.known).sum(axis=(1, 2)))

    def _grown(self, covariances: Floats, sizes: Ints) -> Floats:
        maps = procrustes(covariances[:, : sizes[0], : sizes[0]], POWER)
        for at, size in enumerate([*sizes, *[AXES] * FREE_ROUNDS]):
            i, j = self.rng.integers(CLUSTERINGS, size=2)
            source, target, is_free = self.sources[i], self.targets[j], at >= len(sizes)
            gaps = self.breadths[0][i][:, None] - self.breadths[1][j]
            odds = None if is_free else np.exp(-BREADTH_PRIOR * gaps**2)
            plan = Plan(source, target, maps, SHARPNESS, odds)
            covariances = plan.covariance(source.points[:, :size], target.points[:, :size])
            covariances += self.known[:size, :size]
            rows, columns = covariances.shape[1:]
            maps = procrustes(covariances * (1 if is_free else _BAND[:rows, :columns]), POWER)
        return maps

    def _seed(self, parent: Floats) -> Floats:
        """The covariance of a few pairs, from the half of them that the parent fits best."""
        i, j = self.rng.integers(CLUSTERINGS, size=2)
        source, target = self.sources[i].points[:, :AXES], self.targets[j].points[:, :AXES]
        cosines = unit(source @ parent) @ unit(target).T
        surest = np.argsort(-cosines.max(axis=1))[: (len(source) + 1) // 2]
        rows = self.rng.permutation(surest)[:SEED_PAIRS]
        return np.asarray(source[rows].T @ target[cosines[rows].argmax(axis=1)])


def spherical_kmeans(points: Floats, rng: np.random.Generator) -> Cloud:
    """The clusters' directions, and their shares of the points."""
    count, places = min(CLUSTERS, len(points) // CLUSTER_SIZE), np.arange(len(points))
    centres = points[rng.choice(places, count, replace=False)]
    for _ in range(KMEANS_STEPS):
        labels = np.unique((points @ centres.T).argmax(axis=1), return_inverse=True)[1]
        centres = unit(csr_array((np.ones(len(points), np.float32), (labels, places))) @ points)
    return Cloud(centres, (np.bincount(labels) / len(points)).astype(np.float32))


def _breadths(clusters: Cloud) -> Floats:
    """How far the cloud spreads along each cluster's direction, as z-scores. No turn alters it."""
    logs = np.log((clusters.points @ clusters.points.T) ** 2 @ clusters.weights + 1e-9)
    return np.asarray((logs - logs.mean()) / (logs.std() + 1e-6))


def _fittest(maps: Floats, scores: Floats) -> Ints:
    """Those that repeat a better one come last, or one family would soon be all that is left."""
    order = np.argsort(-scores, kind="stable")
    is_repeat = np.triu(_cosines(maps[order]), 1).max(axis=0) > ALIKE
    return order[np.argsort(is_repeat, kind="stable")[:PARENTS]]


def _cosines(maps: Floats) -> Floats:
    flat = unit(maps.reshape(len(maps), -1))
    return flat @ flat.T
