"""How wide a word space is, and how much room each glyph keeps beside it."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.substitution.infill import NOTHING, SPACE

PSEUDO_GAPS = 3  # imagined gaps of the usual width, which steady a rare group's bearings
SPACE_SHARE = 0.3  # of the usual space makes one, as a justified line may be set tight


def otsu_threshold(gaps: Floats) -> float:
    """The gap that best divides them into two kinds, with wide spaces all alike."""
    ordered = np.sort(gaps.clip(0, np.percentile(gaps, 92)))
    below = np.arange(1, len(ordered))
    lift = below * ordered.mean() - ordered.cumsum()[:-1]
    cut = np.argmax(lift**2 / (below * (len(ordered) - below)))
    return float(ordered[cut : cut + 2].mean())


def fit_spacing(groups: Ints, gaps: Floats, after: Ints, count: int) -> tuple[Floats, float]:
    """The bearings of ``count`` groups, and the least space. ``gaps[i]`` follows ``groups[i]``."""
    close, spaced = np.flatnonzero(after == NOTHING), np.flatnonzero(after == SPACE)
    if not (len(close) and len(spaced)):
        return np.zeros((count, 2)), 1.0
    usual = float(np.median(gaps[close]))
    bearings, sides = np.zeros((count + 1, 2)), (np.roll(groups, -1), groups)

    def excess() -> Floats:
        return np.asarray(gaps - usual - bearings[sides[0], 0] - bearings[sides[1], 1])

    for side in (0, 1) * 3:
        owners, rest = sides[side][close], excess()[close].clip(-0.3, 0.3)
        seen = np.bincount(owners, minlength=count + 1) + PSEUDO_GAPS
        bearings[:, side] += np.bincount(owners, rest, count + 1) / seen
    return bearings[:count] + usual / 2, max(SPACE_SHARE * float(np.median(excess()[spaced])), 0.03)
