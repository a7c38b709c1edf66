"""The curve along the middle of a line's x-height band, and the height of the band."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Array, Floats
from unpaired.tasks.read.layout.cutting import HEIGHT
from unpaired.tasks.read.layout.marks import weighted_median

KNOTS = 3.0  # x-heights between the corners of the curve
STIFFNESS = 3.0  # against bending, where the ink between two knots pulls with 1
WINDOWS = 2.0, 1.1, 1.0  # x-heights from the curve, within which ink counts in each round
TOLERANCE = 0.04  # x-heights by which a straight piece may stray from the spline
TIPS = 0.99  # of the ink lies nearer to the curve than those
STEPS = 16  # to an x-height, in a profile
ENOUGH = 1500  # pixels of a line to fit its curve to
SAME_SIZE = 1.15  # the ratio to the page's x-height, within which a line's differs by chance
CAPITALS = 1.7  # and within which a word or two, or a line of capitals, may be of the same type
FEW_WORDS = 10.0  # x-heights
FLAT = 0.95  # the share of its ink that a line without ascenders has in its band
ROOM = 2.3  # the height of a strip over the reach of its ascenders, in a hand that has long ones


class Centre(NamedTuple):
    x: Floats
    y: Floats
    height: float
    reach: float
    """From the curve to the tips of ascenders and descenders."""
    in_band: float
    """The share of the ink in the band, which is nearly all for capitals and digits."""


def centre_of(x: Array, y: Array, size: float, is_level: bool = False) -> Centre:
    """Of pixels of ink, whose x-height is about that size."""
    start, stop = x.min(), x.max() + 1
    knots = np.linspace(start, stop, 2 + int((stop - start) / (KNOTS * size)))
    x, y = x[:: 1 + len(x) // ENOUGH] + 0.5, y[:: 1 + len(y) // ENOUGH] + 0.5
    curve = np.zeros(len(knots)) if is_level else _spline(knots, x, y, size)
    down = y - np.interp(x, knots, curve)
    top, bottom = _band(down, size)
    middle, in_band = (top + bottom) / 2, np.mean((down > top - 0.5) & (down < bottom + 0.5))
    reach = np.sort(np.abs(down - middle))[int(TIPS * len(down))]
    kept = _corners(knots, curve, TOLERANCE * size)
    return Centre(knots[kept], curve[kept] + middle, bottom - top, reach, float(in_band))


def of_one_type(centres: Sequence[Centre]) -> tuple[list[Centre], float]:
    """With the page's x-height wherever a line's own is no better; and that x-height."""
    lengths, heights = np.array([(c.x[-1] - c.x[0], c.height) for c in centres]).T
    usual, settled = weighted_median(heights, lengths), []
    for centre, length in zip(centres, lengths, strict=True):
        is_vague = length < FEW_WORDS * usual or centre.in_band > FLAT
        least, most = (0, CAPITALS) if is_vague else (1 / SAME_SIZE, SAME_SIZE)
        is_usual = least < centre.height / usual < most
        settled.append(centre._replace(height=usual) if is_usual else centre)
    return settled, usual


def strip_height(centres: Iterable[Centre]) -> float:
    """In x-heights."""
    return max(HEIGHT, ROOM * float(np.median([c.reach / c.height for c in centres])))


def _spline(knots: Floats, x: Floats, y: Floats, size: float) -> Floats:
    """A penalised linear spline, refitted without the ascenders and descenders."""
    place = (x - knots[0]) / (knots[1] - knots[0])
    piece, count = place.astype(int), len(knots)
    share = place - piece
    bends, slopes = (np.diff(np.eye(count), order, axis=0) for order in (2, 1))
    # Only a line of several words can show a slope.
    penalty = STIFFNESS * bends.T @ bends + (8 / count**3) * slopes.T @ slopes
    weights = np.ones(len(x))
    for window in WINDOWS:
        weights *= (count - 1) / weights.sum()
        low, high = weights * (1 - share), weights * share
        shared = np.diag(np.bincount(piece, low * share, count - 1), 1)
        own, pull = (
            np.bincount(piece, low * first, count) + np.bincount(piece + 1, high * second, count)
            for first, second in [(1 - share, share), (y, y)]
        )
        curve = np.linalg.solve(np.diag(own) + shared + shared.T + penalty, pull)
        down = y - curve[piece] - share * np.diff(curve)[piece]
        weights = np.square((1 - np.square(down / (window * size))).clip(1e-3))
    return np.asarray(curve)


def _corners(x: Floats, y: Floats, tolerance: float) -> list[int]:
    """Douglas and Peucker's few points that follow a curve, as each costs time in the cutting."""
    kept = [0, len(x) - 1]
    while (error := np.abs(np.interp(x, x[kept], y[kept]) - y)).max() > tolerance:
        kept = sorted([*kept, int(error.argmax())])
    return kept


def _band(down: Floats, size: float) -> tuple[float, float]:
    """Where the profile of the ink rises to half of its level in the middle, and falls again."""
    step, origin = size / STEPS, down.min()
    pixel = np.ones(max(round(1 / step), 1))
    profile = np.convolve(np.bincount(((down - origin) / step).astype(int)), pixel)
    profile = np.convolve(profile, [1, 2, 1])
    first, last = np.searchsorted(profile.cumsum(), np.array([0.25, 0.75]) * profile.sum())
    high = np.flatnonzero(profile >= 0.55 * profile[first : last + 1].mean())
    origin -= (len(pixel) + 1) / 2 * step
    return float(origin + high[0] * step), float(origin + (high[-1] + 1) * step)
