"""Gaussian emissions, with each half of an EM step done as one matrix product."""

from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.arrays import Floats

DIMENSIONS = 24  # the cost grows with the square
# Noise taken to lie on each standardised feature. Without it, a feature with few values gives a
# class that keeps to one of them an unbounded likelihood.
NOISE = 0.05
OWN_COVARIANCE = 0.5  # the rest is shared; with more of its own, a class drifts off to outliers
ITEMS_A_DIMENSION = 5  # at which a class gets half of that


class Gaussians:
    """Points, ready to have a Gaussian fitted for each class of any soft labelling."""

    def __init__(self, points: Floats, variances: Floats) -> None:
        """``points`` are white, and had these variances before."""
        self.points, self.variances = points, variances
        self._upper = np.triu_indices(points.shape[1] + 1)
        extended = np.c_[points, np.ones(len(points))].astype(np.float32)
        self._products = extended[:, self._upper[0]] * extended[:, self._upper[1]]

    @classmethod
    def of(cls, features: Floats) -> Self:
        """On the leading principal components of features that are on comparable scales."""
        centred = features - features.mean(axis=0, dtype=float)
        centred /= np.sqrt(np.square(centred).mean()) or 1
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        variances, axes = variances[::-1][:DIMENSIONS].clip(min=1e-4), axes[:, ::-1][:, :DIMENSIONS]
        return cls(centred @ axes / np.sqrt(variances), variances)

    @property
    def components(self) -> Floats:
        return np.asarray(self.points * np.sqrt(self.variances))

    @cached_property
    def slow_features(self) -> Floats:
        """Slow feature analysis: each direction weighted by its autocorrelation, squared."""
        lagged = self.points[2:].T @ self.points[:-2] / len(self.points)
        autocorrelations, axes = np.linalg.eigh((lagged + lagged.T) / 2)
        return np.asarray(self.points @ axes * autocorrelations.clip(min=0.01) ** 2)

    def log_likelihoods(self, posteriors: Floats, own: float = OWN_COVARIANCE) -> Floats:
        """(items, classes), under the Gaussians that these weights of the items give."""
        size, (rows, columns) = self.points.shape[1], self._upper
        moments = np.empty((posteriors.shape[1], size + 1, size + 1))
        sums = posteriors.T.astype(np.float32) @ self._products
        moments[:, rows, columns] = moments[:, columns, rows] = sums
        counts = moments[:, -1:, -1:] + 1e-3
        means = moments[:, :-1, -1:] / counts
        covariances = moments[:, :-1, :-1] / counts - means * means.swapaxes(1, 2)
        shared = (counts * covariances).sum(axis=0) / counts.sum()
        share, noise = (
            own * counts / (counts + ITEMS_A_DIMENSION * size),
            NOISE / self.variances,
        )
        covariances = share * covariances + (1 - share) * shared + np.diag(noise)

        # With x extended by a 1, twice the negative log-likelihood is the quadratic form x' F x.
        precisions, forms = np.linalg.inv(covariances), np.empty(moments.shape)
        pulls = precisions @ means
        forms[:, :-1, :-1], forms[:, :-1, -1:] = precisions, -pulls
        forms[:, -1, -1] = (pulls * means).sum(axis=(1, 2)) + np.linalg.slogdet(covariances)[1]
        forms[:, -1, -1] += precisions.diagonal(axis1=1, axis2=2) @ noise
        weights = forms[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        return np.asarray(weights.astype(np.float32) @ self._products.T).T
