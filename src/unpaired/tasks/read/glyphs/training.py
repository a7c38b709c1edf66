"""Learning a typeface: cluster, solve the clusters as a cipher, then train by Viterbi EM."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.clustering import cluster
from unpaired.engines.glyphs.projection import WhitenedProjection, means_of, squared_distances
from unpaired.engines.substitution.infill import LINE_END, MAX_SITES, NOTHING, SPACE, Tokens
from unpaired.engines.substitution.initial_labels import initial_labels
from unpaired.kernels.runtime import in_threads
from unpaired.priors.folds import folded
from unpaired.priors.language import Language
from unpaired.tasks.read.glyphs.decoding import Decoded, at_body_size, decode
from unpaired.tasks.read.glyphs.font import Font
from unpaired.tasks.read.glyphs.labelling import MIN_CONFIDENCE, relabelled, truecased
from unpaired.tasks.read.glyphs.segments import Segments
from unpaired.tasks.read.glyphs.spacing import fit_spacing, otsu_threshold
from unpaired.tasks.read.glyphs.templates import Templates, features_of

ROUNDS = 9  # of decoding and refitting, each a pass over the pages
SETTLING = 2  # the last rounds add no group, which would have no time to earn a label
PRUNING = 4  # rounds from the end, when suspect groups must earn their place again
FIRST_GROUPS = 130  # more than there are characters, as a cipher can join groups but not split one
MAX_GROUPS = 900  # every segment is compared with each
MAX_MISFITS = 3000  # glyphs that are clustered in a round, at a cost of their number squared
# Squared distances, where a glyph is usually 1 from its template.
SAME = 0.9  # groups that are nearer than that are merged
POOR = 3.0  # a glyph that is farther may be of a new group
RADIUS = 3.6  # within a new group: two glyphs are about twice as far apart as from their mean
FAITHFUL = 0.4  # the share of a group that must follow one other for the two to be tried as one
NARROW = 0.6  # of a usual glyph's width, for the second of those
MIN_INK = 0.08  # of a usual glyph's, so that specks make no group
WIDE = 1.35  # usual glyphs; a wider group may be of two that touch
RARE = 0.004  # of all the glyphs; a commoner group is not suspect, as m and w are wide too
MIN_NOISE = 0.02  # of the glyphs' variance, since those of a rendered page do not vary at all


@dataclass(frozen=True, eq=False)
class _Alignment:
    """The glyphs that were read on all the pages, in order."""

    tokens: Tokens
    features: Floats
    sides: Floats
    segments: list[Ints]
    """Which they are, on each page."""

    @property
    def gaps(self) -> Floats:
        return np.asarray(np.roll(self.sides[:, 0], -1) - self.sides[:, 1])

    def widths(self, templates: Templates) -> Floats:
        """Of each group, in usual glyphs."""
        each = np.diff(self.sides)
        means = means_of(each, self.tokens.symbols, len(templates.labels) + 1)[:-1, 0]
        return np.asarray((means + 0.01) / (np.median(each) + 0.01))


def learn(
    pages: Sequence[Segments],
    size: float,
    language: Language,
    rng: np.random.Generator,
    jobs: int,
    tick: Callable[[], object],
) -> tuple[Font, float, list[float]]:
    """The font, its first labels' lead over chance, and the fit in each round, which ``tick``s."""
    prior, curve = language.in_fold("folded"), []
    alignment, templates, lead = _initialise(pages, language, rng, jobs)
    templates = relabelled(alignment.tokens, templates, alignment.widths(templates), prior)
    for remaining in reversed(range(ROUNDS)):
        tick()
        sized = in_threads(partial(at_body_size, templates=templates), pages, jobs)
        readings = in_threads(partial(decode, templates=templates, prior=prior), sized, jobs)
        alignment, templates = _regrouped(_gather(sized, readings), templates)
        templates = relabelled(alignment.tokens, templates, alignment.widths(templates), prior)
        scorer = templates.scorer(alignment.tokens, prior)
        curve.append(scorer.fit())
        if remaining == PRUNING:
            templates = templates.only(~_are_suspect(templates, alignment, scorer.contexts[:-1]))
        elif remaining >= SETTLING:
            templates = _with_new_groups(templates, alignment, sized, rng)
        elif remaining:  # what is wide and has no label is better read in parts
            is_narrow = alignment.widths(templates) < WIDE
            templates = templates.only(is_narrow | (templates.confidence > MIN_CONFIDENCE))
    texts = truecased(alignment.tokens, templates, language.in_fold("cased"))
    font = Font(replace(templates, labels=folded(texts)), texts, size, language)
    return font.in_order(), lead, curve


def _initialise(
    pages: Sequence[Segments], language: Language, rng: np.random.Generator, jobs: int
) -> tuple[_Alignment, Templates, float]:
    """Take it that no glyphs touch or break, and solve their clusters as a cipher."""
    wholes = [(page, np.flatnonzero(page.is_whole)) for page in pages]
    features = np.concatenate([features_of(page, whole) for page, whole in wholes])
    sides = np.concatenate([page.sides[whole] for page, whole in wholes])
    ends_line = np.concatenate([np.diff(p.line[whole], append=-1) != 0 for p, whole in wholes])
    gaps = np.roll(sides[:, 0], -1) - sides[:, 1]
    is_space = gaps > otsu_threshold(np.append(gaps[~ends_line], [0, 0]))
    after = np.where(ends_line, LINE_END, SPACE * is_space)
    count = min(FIRST_GROUPS, int(1.8 * np.sqrt(len(features))))
    # The first clusters show how prints of one glyph vary, which the second projection discounts.
    groups = cluster(WhitenedProjection.of(features)(features), count, rng)
    groups = cluster(WhitenedProjection.of(features, groups)(features), count, rng)
    groups = np.unique(groups, return_inverse=True)[1]
    alignment = _Alignment(Tokens(groups, after), features, sides, [whole for _, whole in wholes])
    count = int(groups.max()) + 1
    labels, lead, _ = initial_labels(alignment.tokens, [None] * count, [language], False, rng, jobs)
    return alignment, _fitted(alignment, labels, np.ones(count)), lead


def _are_suspect(templates: Templates, alignment: _Alignment, contexts: Ints) -> Array:
    """Which groups may be of glyphs that touch, or of a running head, that others now explain."""
    is_odd = np.array([label is None or len(label) > 1 for label in templates.labels])
    is_odd |= alignment.widths(templates) > WIDE
    is_odd |= 2 * contexts < templates.counts.clip(max=MAX_SITES)
    return np.asarray(is_odd & (templates.counts < RARE * templates.counts.sum()))


def _gather(pages: Sequence[Segments], readings: Sequence[Decoded]) -> _Alignment:
    parts = [
        (read.group, read.after, features_of(page, read.segment), page.sides[read.segment])
        for page, read in zip(pages, readings, strict=True)
    ]
    groups, after, features, sides = map(np.concatenate, zip(*parts, strict=True))
    return _Alignment(Tokens(groups, after), features, sides, [read.segment for read in readings])


def _regrouped(alignment: _Alignment, templates: Templates) -> tuple[_Alignment, Templates]:
    """Drop the groups that are out of use, merge those that are alike, and refit them."""
    counts = np.bincount(alignment.tokens.symbols, minlength=len(templates.labels) + 1)[:-1]
    if not len(kept := np.flatnonzero(counts > 1)):
        return alignment, templates
    kept = kept[np.argsort(-counts[kept], kind="stable")]
    is_near = squared_distances(templates.centres[kept], templates.centres[kept]) < SAME
    leader = np.arange(len(kept))  # each joins the commonest near it that has joined no other
    for at in range(len(kept)):
        leader[at] = np.argmax(is_near[at] & (leader == np.arange(len(kept))))
    leaders, merged = np.unique(leader, return_inverse=True)
    number = np.full(len(counts) + 1, len(leaders))
    number[kept], kept = merged, kept[leaders]
    tokens = Tokens(number[alignment.tokens.symbols], alignment.tokens.after)
    alignment, labels = replace(alignment, tokens=tokens), [templates.labels[at] for at in kept]
    return alignment, _fitted(alignment, labels, templates.confidence[kept])


def _fitted(alignment: _Alignment, labels: list[str | None], confidence: Floats) -> Templates:
    symbols, count = alignment.tokens.symbols, len(labels)
    features, groups = alignment.features[symbols < count], symbols[symbols < count]
    means, counts = means_of(features, groups, count), np.bincount(groups, minlength=count)
    projection = WhitenedProjection.of(features, groups)
    points = projection(features)
    squares = ((points - projection(means)[groups]) ** 2).sum(axis=1)
    squares *= counts[groups] / (counts[groups] - 1).clip(min=1)  # Bessel's correction
    usual = max(np.median(squares), MIN_NOISE * points.var(axis=0).sum(), 1e-6)
    projection = projection._replace(axes=projection.axes / np.float32(np.sqrt(usual)))
    spacing = fit_spacing(symbols, alignment.gaps, alignment.tokens.after, count)
    return Templates(projection, means, counts, labels, confidence, *spacing)


def _with_new_groups(
    templates: Templates, alignment: _Alignment, pages: Sequence[Segments], rng: np.random.Generator
) -> Templates:
    """Add unlabelled groups for the shapes that recur and that no group fits."""
    own = templates.centres.take(alignment.tokens.symbols, axis=0, mode="clip")
    is_poor = ((templates.projection(alignment.features) - own) ** 2).sum(axis=1) > POOR
    cuts = np.cumsum(list(map(len, alignment.segments)))[:-1]
    marks = np.split(is_poor, cuts), np.split(_leads_pair(alignment), cuts)
    parts = zip(pages, alignment.segments, *marks, strict=True)
    features = np.concatenate([features_of(page, _misfits(page, *rest)) for page, *rest in parts])
    points = templates.projection(features)
    is_new = np.flatnonzero(squared_distances(points, templates.centres).min(axis=1) > POOR)
    if len(chosen := rng.permutation(is_new)[:MAX_MISFITS]) < 2:
        return templates
    groups = fcluster(linkage(points[chosen], "average"), np.sqrt(RADIUS), "distance")
    counts = np.bincount(groups)
    new = np.argsort(-counts, kind="stable")[: max(MAX_GROUPS - len(templates.labels), 0)]
    new = new[counts[new] > 1]
    usual_bearings = np.tile(np.median(templates.bearings, 0), (len(new), 1))
    return replace(
        templates,
        means=np.vstack([templates.means, means_of(features[chosen], groups, len(counts))[new]]),
        counts=np.append(templates.counts, counts[new]),
        labels=templates.labels + [None] * len(new),
        confidence=np.pad(templates.confidence, (0, len(new))),
        bearings=np.vstack([templates.bearings, usual_bearings]),
    )


def _leads_pair(alignment: _Alignment) -> Array:
    """Which glyphs the next so often follows that the two may be one, as a double quote is."""
    first, is_close = alignment.tokens.symbols, alignment.tokens.after == NOTHING
    second, pairs = np.roll(first, -1), np.zeros((first.max() + 1,) * 2)
    np.add.at(pairs, (first, second), is_close)
    # A common letter follows another as often, as h does t; but it is not so narrow.
    widths = np.diff(alignment.sides)[:, 0]
    is_narrow = np.roll(widths, -1) < NARROW * np.median(widths)
    is_faithful = pairs[first, second] > FAITHFUL * np.bincount(second)[second] + 2
    return np.asarray(is_close & is_faithful & is_narrow)


def _misfits(page: Segments, read: Ints, is_poor: Array, leads_pair: Array) -> Ints:
    """Segments that may be of new groups: the wholes that hold poor glyphs, and the pairs."""
    wholes = np.flatnonzero(page.is_whole)
    holders = wholes[np.searchsorted(page.start[wholes], page.start[read[is_poor]], "right") - 1]
    pairs = page.find(page.start[read[leads_pair]], page.end[np.roll(read, -1)[leads_pair]])
    return np.unique(np.concatenate([holders[page.ink[holders] > MIN_INK], pairs[pairs >= 0]]))
