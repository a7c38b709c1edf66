"""Reading one page with a learned typeface."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.projection import squared_distances
from unpaired.engines.substitution.infill import (
    HYPHEN,
    LINE_END,
    SPACE,
    InfillScorer,
    SymbolText,
    characters_of,
    spellings_of,
)
from unpaired.kernels.decoding import GlyphTable, Lattice, beam_search
from unpaired.kernels.shapes import nearest_kinds
from unpaired.priors.compiled import CompiledPrior
from unpaired.tasks.read.segments import Segments, scaled_geometry
from unpaired.tasks.read.templates import GEOMETRY, Templates, features_of

OPTIONS = 4  # names tried for each segment
STEEP, USUAL = 11.0, 1.0  # a shape costs STEEP log(USUAL + d²), a tail as heavy as print's
STRANGE = 18.0  # the squared distance past which a shape is no known glyph's
RARITY = 0.5  # the weight of a group's share among those of its name
SMALL, SPECK = 0.3, 9.0  # the most ink in a speck, and what leaving one out costs
CHUNK = 2048
SCALES = 1.09 ** np.arange(-8, 9)  # tried for a heading or a footnote
# A line keeps its size if it fits this well, or gains less than this, or is shorter than this.
WELL_SET, GAIN, LEAST_GLYPHS = 1.8, 0.8, 4


@dataclass(frozen=True, eq=False)
class Reading:
    """The glyphs of one page. A ``group`` of ``len(glyphs.labels)`` is a strange shape."""

    segment: Ints
    group: Ints
    after: Ints
    is_joined: Array
    """Whether it is a hyphen that only breaks a word."""

    @property
    def draft(self) -> SymbolText:
        return SymbolText(self.group, self.after)

    def where(self, kept: Array) -> Self:
        return type(self)(*(field[kept] for field in vars(self).values()))


def shape_cost(squares: Floats | float) -> Floats:
    return np.asarray(STEEP * np.log(USUAL + squares))


def at_body_size(page: Segments, glyphs: Templates) -> Segments:
    """The page with its headings and small print scaled to fit the named groups."""
    centres = glyphs.centres[[label is not None for label in glyphs.labels]]
    letters = np.flatnonzero(page.is_whole & (page.ink > SMALL / 2))
    points, lines = glyphs.metric(features_of(page, letters)), len(page.tidy)
    counts = np.bincount(page.line[letters], minlength=lines)

    def misfits(which: Array, scale: float) -> Floats:
        """Of each line: the geometric mean of its squared distances."""
        geometry = page.geometry[letters[which]]
        change = (scaled_geometry(geometry, np.array(scale)) - geometry) * GEOMETRY
        moved = points[which] + change.astype(np.float32) @ glyphs.metric.axes[-len(GEOMETRY) :]
        squares = squared_distances(moved, centres).min(axis=1, initial=STRANGE)
        logs = np.bincount(page.line[letters[which]], np.log(USUAL + squares), lines)
        return np.asarray(np.exp(logs / counts.clip(min=1)) - USUAL)

    given = misfits(np.ones(len(letters), bool), 1.0)
    is_odd = (given > WELL_SET) & (counts >= LEAST_GLYPHS)
    tried = np.array([misfits(is_odd[page.line[letters]], scale) for scale in SCALES])
    scales = np.where(is_odd & (tried.min(axis=0) < GAIN * given), SCALES[tried.argmin(axis=0)], 1)
    return page.scaled(scales)


def read_page(page: Segments, glyphs: Templates, prior: CompiledPrior) -> Reading:
    """The likeliest way to divide the page into glyphs, name them and space them."""
    centres, kinds, strange = glyphs.centres, glyphs.kinds, len(glyphs.labels)
    points = glyphs.metric(features_of(page))
    parts = [
        nearest_kinds(squared_distances(points[at : at + CHUNK], centres), kinds, OPTIONS)
        for at in range(0, len(points), CHUNK)
    ]
    groups, squares = map(np.concatenate, zip(*parts, strict=True))
    # The best fit is charged by ink, so that any division of a line pays for as much.
    least = shape_cost(squares[:, :1])
    rarity = RARITY * np.log(np.bincount(kinds, glyphs.counts)[kinds] / glyphs.counts)
    costs = np.column_stack(
        [
            shape_cost(squares) + (page.ink[:, None] - 1) * least + rarity[groups],
            np.where(page.is_whole, np.maximum(page.ink, 0.6) * shape_cost(STRANGE), np.inf),
            np.where(page.ink < SMALL, SPECK + page.ink * shape_cost(STRANGE), np.inf),
        ]
    )
    groups = np.column_stack([groups, np.tile([strange, strange + 1], (len(groups), 1))])
    assert prior.space is not None
    table = GlyphTable(
        spellings_of([*glyphs.labels, None, ""], prior),
        np.pad(glyphs.bearings, [(0, 2), (0, 0)]),
        glyphs.least_space,
        prior.space,
        prior.alphabet.symbols.index(HYPHEN) if HYPHEN in prior.alphabet.symbols else prior.space,
    )
    lattice = Lattice(page.start, page.end, page.line, page.sides, groups, costs)
    segment, group, spaced, joined = beam_search(prior.automaton, lattice, table).T
    after = np.where(np.diff(page.line[segment], append=-1), LINE_END, SPACE * np.roll(spaced, -1))
    return Reading(segment, group, after, joined.astype(bool))


def weigh(
    page: Segments, reading: Reading, glyphs: Templates, prior: CompiledPrior
) -> tuple[Ints, Floats]:
    """Each glyph's likeliest group by its shape and context, and the chance that this is right.

    A strange shape is as near to one letter as to any other, so its context alone can name it.
    """
    scorer = InfillScorer(reading.draft, [*glyphs.labels, None], prior)
    named = [label for label in glyphs.labels if label]
    options = list(dict.fromkeys(characters_of(prior) + named))
    squares = squared_distances(glyphs.metric(features_of(page, reading.segment)), glyphs.centres)
    nearest = np.zeros((len(squares), len(options)), int)
    costs = np.full(nearest.shape, np.inf)
    for at, option in enumerate(options):
        if len(own := np.flatnonzero([label == option for label in glyphs.labels])):
            nearest[:, at] = own[squares[:, own].argmin(axis=1)]
            costs[:, at] = shape_cost(squares[:, own].min(axis=1))
    scores = scorer.scores(np.arange(len(squares)), options)
    scores -= logsumexp(scores, axis=1, keepdims=True)
    has_group, limit = np.isfinite(costs), float(shape_cost(STRANGE))
    none_of_them = np.full(len(scores), -1 - limit)
    chances = softmax(np.column_stack([scores - costs.clip(max=limit), none_of_them]), axis=1)
    is_strange, rows = reading.group == len(glyphs.labels), np.arange(len(scores))
    place = np.array([options.index(label) if label else -1 for label in [*glyphs.labels, None]])
    choice = np.where(
        is_strange, (chances[:, :-1] * has_group).argmax(axis=1), place[reading.group]
    )
    group = np.where(is_strange, nearest[rows, choice], reading.group)
    return group, chances[rows, choice] * glyphs.confidence[group]
