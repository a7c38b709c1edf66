"""Whether the verdict on a fit holds for new items: they must be like its own, in like order."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.metrics import pairwise_distances_argmin_min

from unpaired.core.arrays import Floats
from unpaired.core.items import Items
from unpaired.core.report import Finding, Report, grade
from unpaired.core.scaling import centre_and_spread, sample_of, sizes_of
from unpaired.engines import clustering

OTHER_UNITS = 3  # the factor by which most items must lie outside the training items' sizes
PROTOTYPES = 32
VALUES = 1024  # of an item, evenly spaced, that are compared; more would only swell the model
SAMPLE = 2000  # items
USUAL = 0.98  # the share of the training items that count as near a prototype
FAR = (0.25, 0.5)  # shares of new items that are not, for `partial` and `not_identified`
GAIN = (0.5, 0.15)  # shares of the fit's gain from context, below which the same follow
TESTABLE_NATS = 30  # that the new items should gain in all, for a shortfall to mean anything


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The centres of clusters of the training items, and how near nearly all lie to one."""

    spread: Floats
    centres: Floats
    radius: float

    @classmethod
    def fit(cls, items: Items, rng: np.random.Generator) -> Self:
        sample = sample_of(items, np.arange(len(items)), rng, SAMPLE)
        spread = _thinned(np.broadcast_to(centre_and_spread(sample)[1], sample.shape)[:1])[0]
        points = rng.permutation(_thinned(sample) / spread)
        fitted, others = np.array_split(points, 2)
        clusters = clustering.cluster(fitted, min(PROTOTYPES, len(fitted) // 5), rng)
        centres = np.stack([fitted[clusters == c].mean(axis=0) for c in np.unique(clusters)])
        return cls(spread, centres, float(np.quantile(_distances(others, centres), USUAL)))

    def share_far(self, items: Items) -> float:
        sample = sample_of(items, np.arange(len(items)), np.random.default_rng(0), SAMPLE)
        distances = _distances(_thinned(sample) / self.spread, self.centres)
        return float((distances > 1.1 * self.radius + 1e-3).mean())


def units(items: Items, sizes: tuple[float, float]) -> list[Finding]:
    size, (low, high) = np.median(sizes_of(items)), sizes
    if low / OTHER_UNITS <= size <= high * OTHER_UNITS:
        return []
    text = (
        f"These items' values are about {size:.2g} in size, but those in training were "
        f"{low:.2g} to {high:.2g}. Give them in the same units."
    )
    return [Finding("not_identified", text)]


def likeness(items: Items, prototypes: Prototypes | None) -> list[Finding]:
    if prototypes is None or (far := prototypes.share_far(items)) < FAR[0]:
        return []
    text = (
        f"{far:.0%} of these items are unlike any in training. They may be from another source, "
        "or prepared otherwise; if so, fit a model on them."
    )
    return [Finding(grade(False, far < FAR[1]), text)]


def order(gains: Floats, fit: Report) -> list[Finding]:
    expected = fit.figures.get("held_out_gain", fit.figures.get("context_gain", 0))
    if expected * len(gains) < TESTABLE_NATS or (gain := gains.mean()) >= GAIN[0] * expected:
        return []
    text = (
        f"These items' labels follow the prior by {gain:.3f} nats an item, against {expected:.3f} "
        "in training. If the items are not a sequence, say that they are independent."
    )
    return [Finding(grade(False, gain >= GAIN[1] * expected), text)]


def _thinned(batch: Floats) -> Floats:
    rows = batch.reshape(len(batch), -1)
    return rows[:, :: math.ceil(rows.shape[1] / VALUES)].astype(float)


def _distances(points: Floats, centres: Floats) -> Floats:
    return np.asarray(pairwise_distances_argmin_min(points, centres)[1])
