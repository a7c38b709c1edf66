"""Learning a typeface from pages: cluster, name, then read and regroup in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.clustering import cluster
from unpaired.engines.glyphs.projection import WhitenedProjection, means_of, squared_distances
from unpaired.engines.substitution.infill import (
    LINE_END,
    MAX_SITES,
    NOTHING,
    SPACE,
    InfillScorer,
    SymbolText,
)
from unpaired.engines.substitution.initial_labels import initial_labels
from unpaired.kernels.runtime import in_threads
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.read.decoding import Reading, at_body_size, read_page
from unpaired.tasks.read.labelling import NAMED, cased_names, named
from unpaired.tasks.read.segments import Segments
from unpaired.tasks.read.spacing import first_threshold, fit_spacing
from unpaired.tasks.read.templates import Templates, features_of

ROUNDS, SETTLING = 9, 2  # in the last, no group is added
SECOND_THOUGHTS = 4  # rounds from the end, when suspect groups must earn their place again
SAME = 0.9  # the squared distance within which groups are merged
FIRST_GROUPS, MOST_GROUPS, MOST_MISFITS = 130, 900, 3000
POOR, RADIUS = 3.0, 3.6  # squared distances: of a glyph that fits badly, and within a new group
FAITHFUL = 0.4  # the share of a group that must follow one other for the two to be tried as one
NARROW, LEAST_INK = 0.6, 0.08  # beside a usual glyph: the second of those, and any new group
WIDE, RARE = 1.35, 0.004  # of a suspect group, in usual glyphs and as a share of them all
CLEANEST = 0.02  # the least noise, as a share of the glyphs' variance, that a metric assumes


class Learned(NamedTuple):
    glyphs: Templates
    texts: list[str | None]
    """The names with their case."""
    lead: float
    curve: list[float]


@dataclass(frozen=True, eq=False)
class _Sample:
    """The glyphs that were read on all the pages, in order."""

    draft: SymbolText
    features: Floats
    sides: Floats
    segments: list[Ints]
    """Which they are, on each page."""

    @property
    def gaps(self) -> Floats:
        return np.asarray(np.roll(self.sides[:, 0], -1) - self.sides[:, 1])

    def widths(self, glyphs: Templates) -> Floats:
        """Of each group, in usual glyphs."""
        widths = means_of(np.diff(self.sides), self.draft.symbols, len(glyphs.labels) + 1)[:-1, 0]
        return np.asarray((widths + 0.01) / (np.median(np.diff(self.sides)) + 0.01))


def learn(
    pages: Sequence[Segments],
    language: Language,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> Learned:
    """``tick`` is called after each of the ``ROUNDS``."""
    prior, curve = language.in_fold("folded"), []
    sample, glyphs, lead = _start(pages, language, rng, jobs)
    glyphs = named(sample.draft, glyphs, sample.widths(glyphs), prior)
    for remaining in reversed(range(ROUNDS)):
        tick()
        sized = in_threads(partial(at_body_size, glyphs=glyphs), pages, jobs)
        readings = in_threads(partial(read_page, glyphs=glyphs, prior=prior), sized, jobs)
        sample, glyphs = _regrouped(_gather(sized, readings), glyphs)
        glyphs = named(sample.draft, glyphs, sample.widths(glyphs), prior)
        scorer = InfillScorer(sample.draft, [*glyphs.labels, None], prior)
        curve.append(scorer.fit())
        if remaining == SECOND_THOUGHTS:
            glyphs = glyphs.only(~_are_suspect(glyphs, sample, scorer))
        elif remaining >= SETTLING:
            glyphs = _grown(glyphs, sample, sized, rng)
        elif remaining:  # what is wide and has no name is better read in parts
            glyphs = glyphs.only((sample.widths(glyphs) < WIDE) | (glyphs.confidence > NAMED))
    texts = cased_names(sample.draft, glyphs, language.in_fold("cased"))
    return Learned(replace(glyphs, labels=folded(texts)), texts, lead, curve)


def _start(
    pages: Sequence[Segments], language: Language, rng: np.random.Generator, jobs: int
) -> tuple[_Sample, Templates, float]:
    """Take it that no glyphs touch or break, and solve their clusters as a cipher."""
    wholes = [(page, np.flatnonzero(page.is_whole)) for page in pages]
    features = np.concatenate([features_of(page, whole) for page, whole in wholes])
    sides = np.concatenate([page.sides[whole] for page, whole in wholes])
    ends_line = np.concatenate(
        [np.diff(page.line[whole], append=-1) != 0 for page, whole in wholes]
    )
    gaps = np.roll(sides[:, 0], -1) - sides[:, 1]
    is_space = gaps > first_threshold(np.append(gaps[~ends_line], [0, 0]))
    after = np.where(ends_line, LINE_END, SPACE * is_space)
    count = min(FIRST_GROUPS, int(1.8 * np.sqrt(len(features))))
    groups = cluster(WhitenedProjection.of(features)(features), count, rng)
    groups = cluster(WhitenedProjection.of(features, groups)(features), count, rng)
    groups = np.unique(groups, return_inverse=True)[1]
    sample = _Sample(SymbolText(groups, after), features, sides, [whole for _, whole in wholes])
    count = int(groups.max()) + 1
    labels, lead, _ = initial_labels(sample.draft, [None] * count, [language], False, rng, jobs)
    return sample, _fitted(sample, labels, np.ones(count)), lead


def _are_suspect(glyphs: Templates, sample: _Sample, scorer: InfillScorer) -> Array:
    """Which groups may be of glyphs that touch, or of a running head, that others now explain."""
    is_odd = np.array([label is None or len(label) > 1 for label in glyphs.labels])
    is_odd |= (sample.widths(glyphs) > WIDE) | (
        2 * scorer.contexts[:-1] < glyphs.counts.clip(max=MAX_SITES)
    )
    return np.asarray(is_odd & (glyphs.counts < RARE * glyphs.counts.sum()))


def _gather(pages: Sequence[Segments], readings: Sequence[Reading]) -> _Sample:
    parts = [
        (read.group, read.after, features_of(page, read.segment), page.sides[read.segment])
        for page, read in zip(pages, readings, strict=True)
    ]
    groups, after, features, sides = map(np.concatenate, zip(*parts, strict=True))
    return _Sample(SymbolText(groups, after), features, sides, [read.segment for read in readings])


def _regrouped(sample: _Sample, glyphs: Templates) -> tuple[_Sample, Templates]:
    """Drop the groups that are out of use, merge those that are alike, and refit them."""
    counts = np.bincount(sample.draft.symbols, minlength=len(glyphs.labels) + 1)[:-1]
    if not len(kept := np.flatnonzero(counts > 1)):
        return sample, glyphs
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    is_near = squared_distances(glyphs.centres[kept], glyphs.centres[kept]) < SAME
    leader = np.arange(len(kept))
    for at in range(len(kept)):
        leader[at] = np.argmax(is_near[at] & (leader == np.arange(len(kept))))
    leaders, merged = np.unique(leader, return_inverse=True)
    number = np.full(len(counts) + 1, len(leaders))
    number[kept], kept = merged, kept[leaders]
    sample = replace(sample, draft=replace(sample.draft, symbols=number[sample.draft.symbols]))
    return sample, _fitted(sample, [glyphs.labels[at] for at in kept], glyphs.confidence[kept])


def _fitted(sample: _Sample, labels: list[str | None], confidence: Floats) -> Templates:
    symbols, count = sample.draft.symbols, len(labels)
    features, groups = sample.features[symbols < count], symbols[symbols < count]
    means, counts = means_of(features, groups, count), np.bincount(groups, minlength=count)
    metric = WhitenedProjection.of(features, groups)
    points = metric(features)
    squares = ((points - metric(means)[groups]) ** 2).sum(axis=1)
    squares *= counts[groups] / (counts[groups] - 1).clip(min=1)
    usual = max(np.median(squares), CLEANEST * points.var(axis=0).sum(), 1e-6)
    metric = metric._replace(axes=metric.axes / np.float32(np.sqrt(usual)))
    spacing = fit_spacing(symbols, sample.gaps, sample.draft.after, count)
    return Templates(metric, means, counts, labels, confidence, *spacing)


def _grown(
    glyphs: Templates, sample: _Sample, pages: Sequence[Segments], rng: np.random.Generator
) -> Templates:
    """Add nameless groups for the shapes that recur and that no group fits."""
    own = glyphs.centres.take(sample.draft.symbols, axis=0, mode="clip")
    is_poor = ((glyphs.metric(sample.features) - own) ** 2).sum(axis=1) > POOR
    cuts = np.cumsum(list(map(len, sample.segments)))[:-1]
    marks = np.split(is_poor, cuts), np.split(_leads_pair(sample), cuts)
    parts = zip(pages, sample.segments, *marks, strict=True)
    features = np.concatenate([features_of(page, _misfits(page, *rest)) for page, *rest in parts])
    points = glyphs.metric(features)
    is_new = np.flatnonzero(squared_distances(points, glyphs.centres).min(axis=1) > POOR)
    if len(chosen := rng.permutation(is_new)[:MOST_MISFITS]) < 2:
        return glyphs
    groups = fcluster(linkage(points[chosen], "average"), np.sqrt(RADIUS), "distance")
    counts = np.bincount(groups)
    new = np.argsort(-counts, kind="stable")[: max(MOST_GROUPS - len(glyphs.labels), 0)]
    new = new[counts[new] > 1]
    return replace(
        glyphs,
        means=np.vstack([glyphs.means, means_of(features[chosen], groups, len(counts))[new]]),
        counts=np.append(glyphs.counts, counts[new]),
        labels=glyphs.labels + [None] * len(new),
        confidence=np.pad(glyphs.confidence, (0, len(new))),
        bearings=np.vstack(
            [glyphs.bearings, np.tile(np.median(glyphs.bearings, 0), (len(new), 1))]
        ),
    )


def _leads_pair(sample: _Sample) -> Array:
    """Which glyphs the next so often follows that the two may be one, as a double quote is."""
    first, is_close = sample.draft.symbols, sample.draft.after == NOTHING
    second, pairs = np.roll(first, -1), np.zeros((first.max() + 1,) * 2)
    np.add.at(pairs, (first, second), is_close)
    # A common letter follows another as often, as h does t; but it is not so narrow.
    widths = np.diff(sample.sides)[:, 0]
    is_narrow = np.roll(widths, -1) < NARROW * np.median(widths)
    is_faithful = pairs[first, second] > FAITHFUL * np.bincount(second)[second] + 2
    return np.asarray(is_close & is_faithful & is_narrow)


def _misfits(page: Segments, read: Ints, is_poor: Array, leads_pair: Array) -> Ints:
    """Segments that may be of new groups: the wholes that hold poor glyphs, and the pairs."""
    wholes = np.flatnonzero(page.is_whole)
    holders = wholes[np.searchsorted(page.start[wholes], page.start[read[is_poor]], "right") - 1]
    pairs = page.find(page.start[read[leads_pair]], page.end[np.roll(read, -1)[leads_pair]])
    return np.unique(np.concatenate([holders[page.ink[holders] > LEAST_INK], pairs[pairs >= 0]]))
