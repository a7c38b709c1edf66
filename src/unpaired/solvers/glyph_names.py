"""Naming groups of glyphs from their contexts, their widths and the groups that they resemble."""

import numpy as np
from scipy.special import softmax

from unpaired.arrays import Array, Floats
from unpaired.kernels.shapes import FEATURES
from unpaired.maps.glyphs import Glyphs, squared_distances
from unpaired.priors.compiled import Compiled
from unpaired.priors.folds import DIGIT
from unpaired.solvers.blanks import (
    LINE_END,
    Blanks,
    Draft,
    Names,
    chances_of,
    characters_of,
    ligatures_of,
)
from unpaired.solvers.casing import capital_odds, stop_evidence, with_case

NAMED = 0.7  # the least confidence for a group to have a name
NO_NAME = -1.0  # the log-prior of that, beside half the log-frequency of each name
ALIKE, UNLIKE = 5.0, 7.0  # nats for each e-fold that a squared distance is below this one
POOR_FIT = 1.2  # nats a place, under which a wide group may be several letters
LIGATURE, MISFIT = -4.0, 0.18  # its log-prior, and the spread of its log-width about its letters'
LEAST_LINE = 6  # glyphs; a page number says nothing of the lines around it
ODD_SIZE = -8.0  # the log-prior of a letter as small as a stop, or a stop as large as a letter
COMPOUND = 1.5  # letters' widths
TALL = 0.08  # the spread of a letter's top and bottom among its groups


def rename(
    draft: Draft, glyphs: Glyphs, widths: Floats, prior: Compiled
) -> tuple[list[str | None], Floats]:
    """Each group's likeliest name given the others', and its chance."""
    singles, count = characters_of(prior), len(glyphs.names)
    options = singles + ligatures_of(prior)
    blanks = Blanks(draft, [*glyphs.names, None], prior)
    line = np.cumsum(np.roll(draft.after, 1) == LINE_END)
    sites = blanks.sites[np.bincount(line)[line[blanks.sites]] >= LEAST_LINE]
    sites = sites[draft.symbols[sites] < count]
    scores = np.full((count, len(options)), -np.inf)
    scores[:, : len(singles)] = blanks.evidence(sites, singles)[:count]

    widths = widths[:count]
    usual, across = _usual_widths(glyphs, widths), _in_letters(glyphs, widths)
    places = np.bincount(draft.symbols[sites], minlength=count)
    suspect = (across > 0.85) & (scores.max(axis=1) < POOR_FIT * places + 4)
    scores[suspect] = blanks.evidence(sites[suspect[draft.symbols[sites]]], options)[:count][suspect]
    sums = np.array([sum(usual.get(c, np.inf) for c in name) for name in options[len(singles) :]])
    misfit = np.log(widths[:, None] / sums.clip(max=100)) / MISFIT
    scores[:, len(singles) :] += LIGATURE - misfit**2 / 2

    height, is_letter = np.diff(glyphs.heights), np.array([o.isalpha() for o in options])
    is_large = (across[:, None] > 1.05) & (height > 0.6)
    scores += ODD_SIZE * np.where(is_letter, height < 0.5, is_large & (np.array(options) != DIGIT))
    scores[across > 2.5, : len(singles)] += ODD_SIZE * is_letter[: len(singles)]
    scores += chances_of(options, prior) / 2 + _resemblance(glyphs, options)
    chances = softmax(np.column_stack([scores, np.full(count, NO_NAME)]), axis=1)[:, :-1]
    best, confidence = chances.argmax(axis=1), chances.max(axis=1)
    names = [options[at] if sure > NAMED else None for at, sure in zip(best, confidence, strict=True)]
    return names, confidence


def are_compounds(glyphs: Glyphs, widths: Floats) -> Array:
    """Which groups may be of glyphs that touch, and that have since got groups of their own."""
    is_odd = np.array([name is None or len(name) > 1 for name in glyphs.names])
    is_wide = _in_letters(glyphs, widths[: len(is_odd)]) > COMPOUND
    return np.asarray((is_odd | is_wide) & (glyphs.counts < 0.003 * glyphs.counts.sum()))


def cased_names(draft: Draft, glyphs: Glyphs, cased: Compiled) -> list[str | None]:
    """The names with their case. Capitals are as tall as those that sentences start with."""
    names: Names = [*glyphs.names, None]
    odds = capital_odds(draft, names, cased)[:-1]
    heights, leaning = glyphs.heights, np.zeros(len(names))
    if (capitals := odds > 8).any():
        as_capital = ((heights - np.median(heights[capitals], axis=0)) ** 2).sum(axis=1)
        kinds, squares = glyphs.kinds, squared_distances(*[glyphs.centres] * 2)
        for kind in np.unique(kinds[odds < 0]):
            own = np.flatnonzero(kinds == kind)
            small = own[np.argmax(glyphs.counts[own] * (odds[own] < 0))]
            as_small = ((heights[own] - heights[small]) ** 2).sum(axis=1)
            by_height = (as_small - as_capital[own]) / (2 * TALL**2)
            by_shape = 3 * np.log(squares[own, small] / UNLIKE + 1e-3)
            leaning[own] = by_height.clip(-8, 20) + by_shape.clip(-12, 3)
    texts = with_case(draft, names, cased, leaning)
    stops, evidence = stop_evidence(draft, texts, cased)
    if stops:
        # Groups that look alike pool their evidence, as stops are small and fall into many.
        pooled = np.exp(-squared_distances(*[glyphs.centres] * 2) / 2) @ evidence[:-1]
        choices = (pooled + chances_of(stops, cased)).argmax(axis=1)
        return [stops[c] if text in stops else text for text, c in zip(texts, choices, strict=False)]
    return texts[:-1]


def _in_letters(glyphs: Glyphs, widths: Floats) -> Floats:
    return np.asarray(widths / np.median(np.repeat(widths, glyphs.counts)))


def _usual_widths(glyphs: Glyphs, widths: Floats) -> dict[str | None, float]:
    """That of each name's largest group."""
    return {glyphs.names[at]: float(widths[at]) for at in np.argsort(glyphs.counts, kind="stable")}


def _resemblance(glyphs: Glyphs, options: list[str]) -> Floats:
    """(groups, options): nats for looking like a larger group of that name; a letter at any size."""
    sizeless = glyphs.means.copy()
    is_letter = np.array([(name or "").isalpha() for name in glyphs.names])
    sizeless[:, FEATURES:] /= 4
    squares = squared_distances(*[glyphs.metric(sizeless)] * 2)
    squares[:, ~is_letter] = squared_distances(glyphs.centres, glyphs.centres[~is_letter])
    np.fill_diagonal(squares, np.inf)
    bonus = (ALIKE * np.log(UNLIKE / (squares + 0.5) + 1e-9)).clip(min=0) * glyphs.confidence
    bonus *= np.minimum(glyphs.counts / glyphs.counts[:, None], 1) ** 0.25
    result = np.zeros((len(glyphs.names), len(options)))
    for other, name in enumerate(glyphs.names):
        if name in options:
            column = result[:, options.index(name)]
            np.maximum(column, bonus[:, other], out=column)
    return result
