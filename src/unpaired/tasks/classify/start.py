"""The first labels under an n-gram prior: named clusters, or another model's probabilities."""

from dataclasses import dataclass, field
from typing import Self

from unpaired.core.arrays import Floats
from unpaired.core.items import Items
from unpaired.core.progress import progress_bar
from unpaired.engines import clustering
from unpaired.tasks.classify import emissions
from unpaired.tasks.classify.blocks import Blocks
from unpaired.tasks.classify.checks import unexplained
from unpaired.tasks.classify.decoding import DensePrior
from unpaired.tasks.classify.emissions import ClusterLabelling
from unpaired.tasks.classify.fitting import Fitting
from unpaired.tasks.classify.groups import GroupScaling
from unpaired.tasks.classify.known import LEAST_PROBABILITY

SEARCH_ITEMS = 100_000  # more would not sharpen the names
CLEAR_MISFIT = 0.15  # half of what the verdict allows
CLEAR = 1.05  # the ratio of gains that two searches on the same items do not reach by chance


@dataclass(frozen=True, eq=False)
class Start:
    scaling: GroupScaling | None
    items: Items
    posteriors: Floats | None = None
    """For the first items of the blocks. ``None`` is a random start."""
    agreement: list[float] = field(default_factory=list)
    """Of the best search with each other one."""
    figures: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Fitting, prior: DensePrior, blocks: Blocks, by_group: bool) -> Self:
        scaling, items, blocks = None, given.items, blocks.first(SEARCH_ITEMS)
        if given.initial is not None:
            return cls(scaling, items, given.initial[blocks.indices] + LEAST_PROBABILITY)
        if given.method.start == "random":
            return cls(scaling, items)
        labellings = _named_clusters(given, items, prior, blocks)
        if by_group and (fitted := GroupScaling.fit(items, given.groups, len(prior.frequencies))):
            others = _named_clusters(given, scaled := fitted(items, given.groups), prior, blocks)
            if _is_better(others[0], labellings[0], prior, blocks):
                scaling, items, labellings = fitted, scaled, others
        best = labellings[0]
        chance = emissions.shuffled_gain(best.clusters, blocks.bounds, prior, given.rng, given.jobs)
        figures = {"search_gain": best.pair_gain, "shuffled_gain": chance}
        return cls(scaling, items, *emissions.pool(labellings), figures)


def _is_better(
    new: ClusterLabelling, old: ClusterLabelling, prior: DensePrior, blocks: Blocks
) -> bool:
    """Gain decides only between equal fits, since clusters that stand for groups gain much."""
    now, before = (
        unexplained(each.posteriors.argmax(axis=1), blocks.bounds, prior.pairs)
        for each in (new, old)
    )
    return now < before if abs(now - before) > CLEAR_MISFIT else new.gain > CLEAR * old.gain


def _named_clusters(
    given: Fitting, items: Items, prior: DensePrior, blocks: Blocks
) -> list[ClusterLabelling]:
    """Cluster the items in several ways, and name each clustering. The best comes first."""
    classes, rng, known = len(prior.frequencies), given.rng, given.known[blocks.indices]
    count = max(2 * classes, min(8 * classes, len(blocks) // 40, 256))
    views, labellings = clustering.views(clustering.embed(items, blocks.indices, rng)), []
    with progress_bar("Naming clusters", len(views), given.progress) as bar:
        for view in views:
            clusters = clustering.cluster(view, count, rng)
            labellings.append(
                emissions.fit_emissions(clusters, blocks.bounds, known, prior, rng, given.jobs)
            )
            bar.update()
    return sorted(labellings, key=lambda labelling: -labelling.gain)
