"""What a table says of its columns, and the cost of taking one table's column for another's.

Costs are in nats, so that a column's own distribution and its correlations can be added.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Self

import numpy as np
import scipy.linalg

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.assignment import squared_distances
from unpaired.tasks.align.column_kinds import associations

MOMENTS = 5  # L-moments: location and spread, which have units, and three of shape
SHAPES = 3
BLOCKS = 8  # of rows, whose scatter gives standard errors; each needs a row for each moment
WINSOR_LIMIT = 10.0  # deviations from the median; clipping there keeps outliers from ruling
TRIMMED = 0.9  # the share of a column that gives its deviation, for the same reason
SAMPLE = 2000  # rows that give its median and deviation, since those take a sort
SHRINKAGE_ROWS = 4.0  # correlations that rest on so few rows are halved
STUDENT_DOF = 5.0  # heavy tails, so that one odd moment cannot veto a pair
DRIFT = 0.01  # of a spread: two sources differ by so much however long they are
SHAPE_DRIFT = 0.3  # a ratio of shape, which lies within ±1, differs by less than a location does
OTHER_PERIOD = 2.0  # nats at most for the location of two dates, and for their spread
MIN_VARIANCE = 0.02  # of a moment, times the rows; a few blocks can agree by luck
RIDGE = 0.01  # added to eigenvalues, whose logarithm would magnify the noise in small ones
RIDGE_PER_ASPECT = 0.3  # and so much times columns over rows, with which that noise grows
MIN_RELIABILITY = 0.02  # no column's correlations are ignored altogether
RESIDUAL_FLOOR = 0.2  # of the sampling variance; a closer fit is luck, and earns little
FORBIDDEN = np.float32(1e5)  # nats; finite, so that an assignment always exists
COLUMNS_AT_ONCE = 32  # bounds the memory of the sorted copies
# L-moments from probability-weighted moments: the shifted Legendre polynomials.
LEGENDRE = np.array(
    [
        [(-1) ** (r + k) * comb(r, k) * comb(r + k, k) for k in range(MOMENTS)]
        for r in range(MOMENTS)
    ]
)


@dataclass(frozen=True, eq=False)
class Profile:
    """The statistics of some rows."""

    rows: int
    blocks: Floats
    """(blocks, 5, columns): each block's L-moments, which are unbiased at any size. NaN in gaps."""
    correlation: Floats
    """With zeros on the diagonal, and shrunk where few rows decide it."""
    present: Ints
    """For each column, the rows that have a value."""

    @classmethod
    def of(cls, values: Array, categories: Collection[int] = ()) -> Self:
        rows, columns = values.shape
        count = int(np.clip(rows // MOMENTS, 1, BLOCKS))
        scores, blocks = np.empty((columns, rows), np.float32), np.empty((count, MOMENTS, columns))
        for start in range(0, columns, COLUMNS_AT_ONCE):
            some = slice(start, start + COLUMNS_AT_ONCE)
            scores[some], centre, scale = _winsorized_scores(values[:, some].T)
            blocks[..., some] = _l_moments(scores[some], count) * scale
            blocks[:, 0, some] += centre
        present = np.isfinite(scores)
        ranks = {at: values[:, at] for at in categories}
        return cls(rows, blocks, _correlation(scores, present, ranks), present.sum(axis=1))

    def __add__(self, other: "Profile") -> "Profile":
        blocks = np.concatenate([self.blocks, other.blocks])
        correlation = (self.correlation + other.correlation) / 2
        return Profile(self.rows + other.rows, blocks, correlation, self.present + other.present)

    def moments(self, unitless: bool, drift: float = 0) -> tuple[Floats, Floats]:
        """(features, columns): location, spread and three ratios of shape; and their variances."""
        known = np.isfinite(self.blocks)
        count, blocks = known.sum(axis=0).clip(min=1), np.where(known, self.blocks, 0)
        means = blocks.sum(axis=0) / count
        spread = np.maximum(means[1], 1e-12 * np.abs(means[0]) + 1e-150)
        scatter = blocks - means
        means[2:] /= spread
        scatter[:, 2:] = (scatter[:, 2:] - means[2:] * scatter[:, 1:2]) / spread
        variances = (known * scatter**2).sum(axis=0) / count / (count - 1).clip(min=1)
        unit = np.where(np.arange(MOMENTS)[:, None] < 2, spread, 1)
        variances += unit**2 * (DRIFT**2 + MIN_VARIANCE / self.present.clip(min=1) + (count < 2))
        variances += (drift * np.where(np.arange(MOMENTS)[:, None] < 2, spread, SHAPE_DRIFT)) ** 2
        return (means[2:], variances[2:]) if unitless else (means, variances)

    @cached_property
    def log_correlation(self) -> Floats:
        """The matrix logarithm of the correlations, off the diagonal.

        Columns that move together share their sampling errors, which drown the small differences
        among them. In the logarithm the errors are independent and of one size.
        """
        size = len(self.correlation)
        values, vectors = scipy.linalg.eigh(self.correlation, driver="evd", check_finite=False)
        ridge = RIDGE + RIDGE_PER_ASPECT * size / self.rows
        matrix = (vectors * np.log((values + 1).clip(min=0) + ridge)) @ vectors.T
        np.fill_diagonal(matrix, 0)
        return np.asarray(matrix, np.float32)


@dataclass(frozen=True, eq=False)
class QuadraticAssignment:
    """The cost of a match: each pair's marginals, and the residual of A ≈ P B Pᵀ."""

    source: Profile
    target: Profile
    unitless: bool
    forbidden: Array
    """(source, target) of booleans: pairs that cannot be."""
    traits: Floats | float = 0
    """(source, target): what the columns' kinds add to the cost."""
    dates: Array | bool = False
    """(source, target) of booleans: pairs of dates, which may be of different periods."""
    drift: float = 0
    """How far the two populations differ in a moment, in spreads."""

    @cached_property
    def noise(self) -> Floats:
        """The variance of a difference in correlation, for each of the source's columns."""
        rarest = self.source.present.clip(min=1) / self.source.rows
        return np.asarray((1 / self.source.rows + 1 / self.target.rows) / rarest, np.float32)

    @cached_property
    def reliability(self) -> Floats:
        """For each source column, from 0 to 1: how much of its correlations is more than noise."""
        matrix, own_noise = self.source.correlation, 1 / self.source.present.clip(min=1)
        carried = (np.square(matrix).sum(axis=1) / max(len(matrix) - 1, 1)).clip(min=1e-12)
        share = (1 - own_noise / carried).clip(MIN_RELIABILITY, 1)
        return np.asarray(2 * share / (1 + share), np.float32)

    @cached_property
    def marginal_costs(self) -> Floats:
        return np.asarray(self.moment_costs + self.traits)

    @cached_property
    def moment_costs(self) -> Floats:
        """(source, target): minus Student's log-density of the differences in L-moments."""
        costs = np.where(self.forbidden, FORBIDDEN, np.float32(0))
        mine, theirs = (s.moments(self.unitless, self.drift) for s in (self.source, self.target))
        for at, (a, a_variance, b, b_variance) in enumerate(zip(*mine, *theirs, strict=True)):
            squares = (a[:, None] - b) ** 2 / (STUDENT_DOF * (a_variance[:, None] + b_variance))
            nats = (STUDENT_DOF + 1) / 2 * np.log1p(squares.clip(max=1e30).astype(np.float32))
            if at < len(mine[0]) - SHAPES:
                np.minimum(nats, OTHER_PERIOD, out=nats, where=self.dates)
            costs += nats
        return costs

    @cached_property
    def signature_costs(self) -> Floats:
        """The cost from each column's correlations in order of size, which needs no match."""
        mine, theirs = self.source.correlation, self.target.correlation
        size = min(len(mine), len(theirs))
        a, b = (
            np.sort(matrix)[:, np.linspace(0, len(matrix) - 1, size).round().astype(int)]
            for matrix in (mine, theirs)
        )
        residuals = squared_distances(a, b).clip(min=0) / size
        return np.asarray(2 * np.log(residuals + RESIDUAL_FLOOR * self.noise[:, None]))

    def matrices(self, logarithmic: bool) -> tuple[Floats, Floats]:
        if logarithmic:
            return self.source.log_correlation, self.target.log_correlation
        return self.source.correlation, self.target.correlation

    def plan_residuals(self, plan: Floats, logarithmic: bool) -> Floats:
        """(source, target): the mean squared difference in correlations, under a soft match."""
        a, b = self.matrices(logarithmic)
        own = (a**2 @ plan.sum(axis=1))[:, None] + b**2 @ plan.sum(axis=0)
        return np.asarray((own - 2 * (a @ plan) @ b).clip(min=0) / max(plan.sum(), 1))

    def swap_residuals(self, rows: Ints, columns: Ints, logarithmic: bool) -> Floats:
        """``plan_residuals`` for a hard match, as if each pair were made by swapping partners."""
        a, b = self.matrices(logarithmic)
        a, b = a.take(rows, axis=1), b.take(columns, axis=1)
        squares = squared_distances(a, b)
        # The correlation between two columns that swap is the same after the swap.
        squares[:, columns] -= a**2
        squares[rows] -= (b**2).T
        swapped = np.ix_(rows, columns)
        squares[swapped] += (a[rows] - b[columns].T) ** 2
        return np.asarray(squares.clip(min=0) / max(len(rows) - 1, 1))

    def costs(self, residuals: Floats, dof: float) -> Floats:
        """The whole cost, if the correlations differ by noise of unknown size."""
        weights = dof / 2 * self.reliability[:, None]
        log_ratios = np.log(residuals / self.noise[:, None] + RESIDUAL_FLOOR)
        return np.asarray(self.marginal_costs + weights * log_ratios)

    def misfit(self, rows: Ints, columns: Ints) -> Floats:
        """How far the columns of each pair differ, where 1 is what sampling alone would give."""
        a, b = self.matrices(logarithmic=False)
        a, b = a[np.ix_(rows, rows)], b[np.ix_(columns, columns)]
        noise = self.noise[rows] + (2 * DRIFT) ** 2
        # A pair that is wrong must not count against the others.
        squares = np.square(a - b) / np.maximum(noise, noise[:, None])
        trust = 1 / squares.mean(axis=1).clip(min=1) ** 2
        together = squares @ trust / (trust.sum() - trust).clip(min=1e-9)
        own = self.moment_costs[rows, columns] / (SHAPES if self.unitless else MOMENTS) * 2
        return np.asarray(np.maximum(together, own))

    def distances(self, rows: Ints, columns: Ints) -> Floats:
        """For each pair, the ``drift`` that would account for its moments' differences."""
        (a, a_variance), (b, b_variance) = (
            side.moments(self.unitless) for side in (self.source, self.target)
        )
        noise = a_variance[:, rows] + b_variance[:, columns]
        a_drifted, b_drifted = (s.moments(self.unitless, 1)[1] for s in (self.source, self.target))
        unit = (a_drifted[:, rows] + b_drifted[:, columns] - noise).clip(min=1e-300)
        excess = ((a[:, rows] - b[:, columns]) ** 2 - noise) / unit
        excess[:-SHAPES] *= ~np.broadcast_to(self.dates, self.forbidden.shape)[rows, columns]
        return np.asarray(np.sqrt(excess.mean(axis=0).clip(min=0)))


def _winsorized_scores(columns: Array) -> tuple[Floats, Floats, Floats]:
    """Columns as rows, less their medians, over their deviations and clipped; and those."""
    scores = np.array(columns, np.result_type(columns.dtype, np.float32), order="C")
    scores[np.isinf(scores)] = np.nan
    sample = scores[:, :: 1 + scores.shape[1] // SAMPLE]
    centre = _median(sample)
    scores -= centre[:, None]
    scale, is_sparse = _trimmed_deviation(sample), (np.abs(sample) > 0).sum(axis=1) < SAMPLE / 10
    scale[is_sparse] = _trimmed_deviation(scores[is_sparse])
    scores /= scale[:, None]
    return scores.clip(-WINSOR_LIMIT, WINSOR_LIMIT, out=scores), centre, scale


def _trimmed_deviation(rows: Floats) -> Floats:
    """Each row's trimmed mean distance from 0.

    Zeros are left out, or a column that is mostly one value would have no deviation. A median
    deviation would not do: it jumps where half of the values are close together.
    """
    gaps = np.sort(np.abs(rows))
    counts = np.ceil(TRIMMED * (gaps > 0).sum(axis=1)).astype(int)
    kept = np.arange(gaps.shape[1]) < ((gaps == 0).sum(axis=1) + counts)[:, None]
    return np.where(counts, gaps.sum(axis=1, where=kept) / counts.clip(min=1), 1).astype(rows.dtype)


def _median(rows: Floats) -> Floats:
    """Of each row's numbers; 0 if it has none. ``nanmedian`` is ten times slower."""
    middle = (~np.isnan(rows)).sum(axis=1, keepdims=True) // 2
    return np.nan_to_num(np.take_along_axis(np.sort(rows), middle, axis=1)[:, 0])


def _l_moments(scores: Floats, count: int) -> Floats:
    """(blocks, 5, columns), for ``count`` blocks of each column."""
    moments, orders = np.empty((count, MOMENTS, len(scores))), np.arange(MOMENTS)[:, None]
    for at, block in enumerate(np.array_split(scores, count, axis=1)):
        ordered = np.sort(block)
        ordered[gaps := np.isnan(ordered)] = 0
        sizes = block.shape[1] - gaps.sum(axis=1)
        # Moment k weighs the value of rank r by r (r - 1) ... (r - k + 1).
        weights = np.where(orders > 0, np.arange(block.shape[1]) - orders + 1, 1.0).cumprod(axis=0)
        weighted = weights @ ordered.T / (sizes - orders).clip(min=1).cumprod(axis=0, dtype=float)
        moments[at] = np.where(orders < sizes, LEGENDRE @ weighted, np.nan)
    return moments


def _correlation(scores: Floats, present: Array, categories: dict[int, Floats]) -> Floats:
    """Each pair's correlation over the rows that have both. It overwrites ``scores``.

    A column of ``categories`` has no order, and so has its associations instead.
    """
    counts = present.sum(axis=1, keepdims=True).clip(min=1).astype(np.float32)
    scores[~present] = 0
    scores -= scores.sum(axis=1, keepdims=True) / counts
    scores *= present
    scores /= np.sqrt(np.einsum("ij,ij->i", scores, scores)[:, None] / counts).clip(min=1e-6)
    linked = {at: associations(ranks, scores, categories) for at, ranks in categories.items()}
    together = counts
    if not present.all():
        together = (mask := present.astype(np.float32)) @ mask.T + SHRINKAGE_ROWS
    products, squares = scores @ scores.T, np.square(scores, out=scores)
    effective_rows = counts**2 / np.einsum("ij,ij->i", squares, squares)[:, None].clip(min=1)
    shrinkage = effective_rows / (effective_rows + SHRINKAGE_ROWS)
    correlation = products / together * shrinkage * shrinkage.T
    for at, strengths in linked.items():
        correlation[at] = correlation[:, at] = strengths
    np.fill_diagonal(correlation, 0)
    return np.asarray(correlation.clip(-1, 1), np.float32)
