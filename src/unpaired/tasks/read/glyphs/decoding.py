"""Decoding one page under the templates and the language model."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.glyphs.projection import squared_distances
from unpaired.engines.substitution import infill
from unpaired.engines.substitution.infill import HYPHEN, LINE_END, SPACE, Tokens
from unpaired.kernels.decoding import GlyphTable, Lattice, beam_search
from unpaired.kernels.shapes import nearest_kinds
from unpaired.priors.compiled import CompiledPrior
from unpaired.tasks.read.glyphs.segments import Segments, scaled_geometry
from unpaired.tasks.read.glyphs.templates import GEOMETRY, Templates, features_of

OPTIONS = 4  # labels tried for each segment; the beam search's time grows with them
STEEP = 11.0  # a shape costs STEEP log(USUAL + d²): Student's t, with a tail as heavy as print's
USUAL = 1.0  # the squared distance of an ordinary glyph from its template
STRANGE = 18.0  # the squared distance past which a shape is no known glyph's
RARITY = 0.5  # the weight of a group's log-share among those of its label
SPECK_INK = 0.3  # the most ink, as a share of a usual glyph's, that may be left out
SPECK_COST = 9.0  # nats for that, or stops and commas would be left out too
MIN_STRANGE_INK = 0.6  # charged for a strange shape, or every speck would be a cheap one
CHUNK = 2048  # segments whose distances are held at once
SCALES = 1.09 ** np.arange(-8, 9)  # from half to twice, for a heading or a footnote
WELL_SET = 1.8  # a line whose squared distances are below this keeps its size
RESCALE_GAIN = 0.8  # as does one for which no scale cuts them to this share
MIN_LINE = 4  # or that has fewer glyphs, as those fit some scale by chance


@dataclass(frozen=True, eq=False)
class Decoded:
    """The glyphs of one page. A ``group`` of ``len(templates.labels)`` is a strange shape."""

    segment: Ints
    group: Ints
    after: Ints
    is_joined: Array
    """Whether it is a hyphen that only breaks a word."""

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.group, self.after)

    def where(self, kept: Array) -> Self:
        return type(self)(*(field[kept] for field in vars(self).values()))


def emission_cost(squares: Floats | float) -> Floats:
    return np.asarray(STEEP * np.log(USUAL + squares))


def at_body_size(page: Segments, templates: Templates) -> Segments:
    """The page with its headings and small print scaled to fit the labelled groups."""
    centres = templates.centres[[label is not None for label in templates.labels]]
    letters = np.flatnonzero(page.is_whole & (page.ink > SPECK_INK / 2))
    points, lines = templates.projection(features_of(page, letters)), len(page.tidy)
    counts = np.bincount(page.line[letters], minlength=lines)
    geometry_axes = templates.projection.axes[-len(GEOMETRY) :]

    def misfits(which: Array, scale: float) -> Floats:
        """Of each line: the geometric mean of its squared distances."""
        geometry = page.geometry[letters[which]]
        change = (scaled_geometry(geometry, np.array(scale)) - geometry) * GEOMETRY
        moved = points[which] + change.astype(np.float32) @ geometry_axes
        squares = squared_distances(moved, centres).min(axis=1, initial=STRANGE)
        logs = np.bincount(page.line[letters[which]], np.log(USUAL + squares), lines)
        return np.asarray(np.exp(logs / counts.clip(min=1)) - USUAL)

    given = misfits(np.ones(len(letters), bool), 1.0)
    is_odd = (given > WELL_SET) & (counts >= MIN_LINE)
    tried = np.array([misfits(is_odd[page.line[letters]], scale) for scale in SCALES])
    is_odd &= tried.min(axis=0) < RESCALE_GAIN * given
    return page.scaled(np.where(is_odd, SCALES[tried.argmin(axis=0)], 1))


def decode(page: Segments, templates: Templates, prior: CompiledPrior) -> Decoded:
    """The likeliest way to divide the page into glyphs, name them and space them."""
    centres, kinds, strange = templates.centres, templates.kinds, len(templates.labels)
    points = templates.projection(features_of(page))
    chunks = np.split(points, range(CHUNK, len(points), CHUNK))
    parts = [nearest_kinds(squared_distances(chunk, centres), kinds, OPTIONS) for chunk in chunks]
    groups, squares = map(np.concatenate, zip(*parts, strict=True))
    # The best fit is charged by ink, so that any division of a line pays for as much.
    least = emission_cost(squares[:, :1])
    rarity = RARITY * np.log(np.bincount(kinds, templates.counts)[kinds] / templates.counts)
    as_known = emission_cost(squares) + (page.ink[:, None] - 1) * least + rarity[groups]
    limit = emission_cost(STRANGE)
    as_strange = np.where(page.is_whole, np.maximum(page.ink, MIN_STRANGE_INK) * limit, np.inf)
    as_speck = np.where(page.ink < SPECK_INK, SPECK_COST + page.ink * limit, np.inf)
    costs = np.column_stack([as_known, as_strange, as_speck])
    groups = np.column_stack([groups, np.tile([strange, strange + 1], (len(groups), 1))])
    assert prior.space is not None
    spellings = infill.spellings_of([*templates.labels, None, ""], prior)
    bearings, symbols = np.pad(templates.bearings, [(0, 2), (0, 0)]), prior.alphabet.symbols
    hyphen = symbols.index(HYPHEN) if HYPHEN in symbols else prior.space
    table = GlyphTable(spellings, bearings, templates.least_space, prior.space, hyphen)
    lattice = Lattice(page.start, page.end, page.line, page.sides, groups, costs)
    segment, group, spaced, joined = beam_search(prior.automaton, lattice, table).T
    after = np.where(np.diff(page.line[segment], append=-1), LINE_END, SPACE * np.roll(spaced, -1))
    return Decoded(segment, group, after, joined.astype(bool))


def posteriors(
    page: Segments, reading: Decoded, templates: Templates, prior: CompiledPrior
) -> tuple[Ints, Floats]:
    """Each glyph's likeliest group by its shape and context, and the chance that this is right.

    A strange shape is as near to one letter as to any other, so its context alone can name it.
    """
    scorer = templates.scorer(reading.tokens, prior)
    named = [label for label in templates.labels if label]
    options = list(dict.fromkeys(infill.characters_of(prior) + named))
    points = templates.projection(features_of(page, reading.segment))
    squares = squared_distances(points, templates.centres)
    nearest = np.zeros((len(squares), len(options)), int)
    costs = np.full(nearest.shape, np.inf)
    for at, option in enumerate(options):
        if len(own := np.flatnonzero([label == option for label in templates.labels])):
            nearest[:, at] = own[squares[:, own].argmin(axis=1)]
            costs[:, at] = emission_cost(squares[:, own].min(axis=1))
    scores = scorer.scores(np.arange(len(squares)), options)
    scores -= logsumexp(scores, axis=1, keepdims=True)
    has_group, limit = np.isfinite(costs), float(emission_cost(STRANGE))
    none_of_them = np.full(len(scores), -1 - limit)
    chances = softmax(np.column_stack([scores - costs.clip(max=limit), none_of_them]), axis=1)
    is_strange, rows = reading.group == len(templates.labels), np.arange(len(scores))
    place = np.array([options.index(label) if label else -1 for label in [*templates.labels, None]])
    likeliest = (chances[:, :-1] * has_group).argmax(axis=1)
    choice = np.where(is_strange, likeliest, place[reading.group])
    group = np.where(is_strange, nearest[rows, choice], reading.group)
    return group, chances[rows, choice] * templates.confidence[group]
