"""A learned typeface: a template for each group of like glyphs, and its label."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.projection import WhitenedProjection, squared_distances
from unpaired.engines.substitution.infill import InfillScorer, Tokens
from unpaired.kernels.shapes import FEATURES
from unpaired.priors.compiled import CompiledPrior
from unpaired.tasks.read.glyphs.segments import Segments

GEOMETRY = np.array([1.0, 1.0, 1.3, 1.3], np.float32) * 330  # its weight beside the shape's bytes


def features_of(page: Segments, which: Ints | slice = slice(None)) -> Floats:
    return np.hstack([page.shapes[which], page.geometry[which] * GEOMETRY], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Templates:
    projection: WhitenedProjection
    """Under which a glyph is usually 1 from its group's centre."""
    means: Floats
    """(groups, features)."""
    counts: Ints
    labels: list[str | None]
    """Folded; ``None`` for a group that the language cannot name."""
    confidence: Floats
    bearings: Floats
    """(groups, 2): the room that each keeps on its left and right, beyond the usual."""
    least_space: float

    def only(self, kept: Array) -> Self:
        return replace(
            self,
            means=self.means[kept],
            counts=self.counts[kept],
            labels=np.array(self.labels, object)[kept].tolist(),
            confidence=self.confidence[kept],
            bearings=self.bearings[kept],
        )

    def scorer(self, tokens: Tokens, prior: CompiledPrior) -> InfillScorer:
        """For a text in these groups, in which one more number stands for a strange shape."""
        return InfillScorer(tokens, [*self.labels, None], prior)

    def distances(self, sizeless: bool = False) -> Floats:
        """Squared, between the groups."""
        means = self.means.copy()
        means[:, FEATURES:] /= 4 if sizeless else 1
        return squared_distances(*[self.projection(means)] * 2)

    @cached_property
    def centres(self) -> Floats:
        return self.projection(self.means)

    @property
    def heights(self) -> Floats:
        """(groups, 2): the top and the bottom."""
        return np.asarray(self.means[:, FEATURES : FEATURES + 2] / GEOMETRY[:2])

    @property
    def is_letter(self) -> Array:
        return np.array([(label or "").isalpha() for label in self.labels])

    @property
    def kinds(self) -> Array:
        """A number for each label."""
        return np.unique([str(name) for name in self.labels], return_inverse=True)[1]
