"""The items as the search sees them: a few features, averaged over windows where runs are long."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.core.items import Items, image_shape
from unpaired.engines import clustering
from unpaired.priors.runs import Runs
from unpaired.tasks.classify.blocks import Blocks

MOST = 12_000  # windows; a thousand runs show their statistics well enough
WINDOWS_A_RUN = 10  # at least, on average, or durations would be too coarse to name by
WIDEST = 50  # windows average at most this many items, so that their features fit in memory
MOST_FEATURES = 128  # wider items, and images, are reduced to their principal components
TAIL = 3  # deviations, beyond which a feature is compressed, since Gaussians follow outliers


@dataclass(frozen=True, eq=False)
class Windows:
    blocks: Blocks
    width: int

    @classmethod
    def of(cls, bounds: Ints, prior: Runs, rng: np.random.Generator, most: int = MOST) -> Self:
        """As wide as the briefest class allows, or wider if that lets all the items be seen."""
        briefest = min(np.median(prior.durations[prior.labels == c]) for c in set(prior.labels))
        width = min(max(briefest // 2, bounds[-1] / most), prior.mean_duration / WINDOWS_A_RUN)
        width = int(np.clip(round(width), 1, WIDEST))
        longest = bounds[-1] if bounds[-1] <= 1.5 * most * width else most * width // 4
        blocks = Blocks.shuffled(bounds, longest, rng)
        return cls(blocks if longest == bounds[-1] else blocks.first(most * width), width)

    @cached_property
    def starts(self) -> Ints:
        """Where each window begins in ``blocks.indices``."""
        edges = self.blocks.bounds
        return np.concatenate([*map(np.arange, edges, edges[1:], [self.width] * len(edges))])

    @cached_property
    def bounds(self) -> Ints:
        return np.searchsorted(self.starts, self.blocks.bounds)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.blocks))

    def spread(self, rows: Floats) -> Floats:
        """From a row for each window to one for each item of ``blocks``."""
        return np.repeat(rows, self.sizes, axis=0)

    def means(self, rows: Floats) -> Floats:
        """From a row for each item of ``blocks`` to one for each window."""
        return np.asarray(np.add.reduceat(rows, self.starts) / self.sizes[:, None])

    def labels(self, known: Ints) -> Ints:
        """A given label for each window that holds one."""
        return np.asarray(np.maximum.reduceat(known[self.blocks.indices], self.starts))

    def features(self, items: Items, rng: np.random.Generator) -> Floats:
        if image_shape(items.shape) or math.prod(items.shape) > MOST_FEATURES:
            return self.means(clustering.embed(items, self.blocks.indices, rng))
        rows = items.take(self.blocks.indices).reshape(len(self.blocks), -1)
        low, median, high = np.quantile(rows[:: 1 + len(rows) // MOST], [0.01, 0.5, 0.99], axis=0)
        spread = rows.clip(low, high).std(axis=0)
        rows -= median
        rows /= TAIL * np.where(spread > 0, spread, rows.std(axis=0) + 1e-30)
        return self.means(np.arcsinh(rows, out=rows))
