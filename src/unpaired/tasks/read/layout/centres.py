"""The curve along the middle of a line's x-height band, and the height of the band."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats

KNOTS = 3.0  # x-heights between the corners of the curve
STIFFNESS = 3.0  # against bending, where the ink between two knots pulls with 1
WINDOWS = 2.0, 1.1, 1.0  # x-heights from the curve, within which ink counts in each round
STEPS = 16  # to an x-height, in a profile


class Centre(NamedTuple):
    x: Floats
    y: Floats
    height: float
    in_band: float
    """The share of the ink in the band, which is nearly all for capitals and digits."""


def centre_of(x: Array, y: Array, size: float) -> Centre:
    """A penalised linear spline through the pixels, refitted without ascenders and descenders."""
    start, stop = x.min(), x.max() + 1
    knots = np.linspace(start, stop, 2 + int((stop - start) / (KNOTS * size)))
    piece, share = np.divmod((x + 0.5 - start) / (knots[1] - knots[0]), 1)
    piece, count, y = piece.astype(int), len(knots), y + 0.5
    bends, slopes = (np.diff(np.eye(count), order, axis=0) for order in (2, 1))
    # Only a line of several words can show a slope.
    penalty = STIFFNESS * bends.T @ bends + (8 / count**3) * slopes.T @ slopes
    weights = np.ones(len(x))
    for window in WINDOWS:
        weights *= (piece.max() + 1) / weights.sum()
        low, high = weights * (1 - share), weights * share
        own = np.bincount(piece, low * (1 - share), count) + np.bincount(piece + 1, high * share)
        shared = np.diag(np.bincount(piece, low * share), 1)
        pull = np.bincount(piece, low * y, count) + np.bincount(piece + 1, high * y)
        curve = np.linalg.solve(np.diag(own) + shared + shared.T + penalty, pull)
        down = y - curve[piece] - share * np.diff(curve)[piece]
        weights = np.square((1 - np.square(down / (window * size))).clip(1e-3))
    top, bottom = band_of(down, size)
    in_band = np.mean((down > top - 0.5) & (down < bottom + 0.5))
    return Centre(knots, curve + (top + bottom) / 2, bottom - top, float(in_band))


def band_of(down: Floats, size: float) -> tuple[float, float]:
    """Where the profile of the ink rises to half of its level in the middle, and falls again."""
    step, origin = size / STEPS, down.min()
    pixel = np.ones(max(round(1 / step), 1))
    profile = np.convolve(np.bincount(((down - origin) / step).astype(int)), pixel)
    profile = np.convolve(profile, [1, 2, 1])
    first, last = np.searchsorted(profile.cumsum(), np.array([0.25, 0.75]) * profile.sum())
    high = np.flatnonzero(profile >= 0.55 * profile[first : last + 1].mean())
    origin -= (len(pixel) + 1) / 2 * step
    return float(origin + high[0] * step), float(origin + (high[-1] + 1) * step)
