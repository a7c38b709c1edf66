"""Naming groups of glyphs from their contexts, their sizes and the groups that they resemble."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution.infill import (
    LINE_END,
    MAX_SITES,
    NOTHING,
    InfillScorer,
    SymbolText,
    characters_of,
    ligatures_of,
    log_probs,
)
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import DIGIT
from unpaired.tasks.read.casing import STOPS, capital_odds, stop_evidence, with_case
from unpaired.tasks.read.templates import Templates

NAMED = 0.7  # the least confidence for a group to have a name
NO_NAME = -1.0  # the log-prior of that, beside half the log-frequency of each name
COMMON, ATTESTED = 0.015, 4.0  # the share of the glyphs, or the evidence, that earns a group trust
VARIED = 24  # the different contexts that it needs too, or half as many as it has glyphs
LEAST_LINE, LONG_WORD = 6, 5  # glyphs
ALIKE, UNLIKE = 5.0, 7.0  # nats for each e-fold that a squared distance is below this one
POOR_FIT = 1.2  # nats a place, under which a wide group may be several letters
LIGATURE, MISFIT = -4.0, 0.18  # its log-prior, and the spread of its log-width about its letters'
ODD_SIZE = -8.0  # the log-prior of a letter as small as a stop, or a stop as large as a letter
LOW_MARKS = set(".,-—'\"")
INITIAL = 2.0  # nats a glyph
TALL = 0.08  # the spread of a letter's top and bottom among its groups


def named(draft: SymbolText, glyphs: Templates, widths: Floats, prior: CompiledPrior) -> Templates:
    """With each group's likeliest name given the others'. ``widths`` are in usual letters."""
    options = characters_of(prior) + ligatures_of(prior)
    is_stop = np.isin(options, list(STOPS))
    trusted = glyphs.counts > COMMON * glyphs.counts.sum()
    for _ in range(2):
        scorer = InfillScorer(draft, [*glyphs.labels, None], prior)
        trusted &= scorer.contexts[:-1] >= np.minimum(VARIED, glyphs.counts / 2)
        evidence = _evidence(scorer, glyphs, trusted, widths)
        scores = evidence + _resemblance(glyphs, options) + log_probs(options, prior) / 2
        scores += ODD_SIZE * _is_odd_size(glyphs, widths, options)
        chances = softmax(np.column_stack([scores, np.full(len(scores), NO_NAME)]), axis=1)[:, :-1]
        chances[:, np.array(options) == DIGIT] = 0  # it may be a digit, but nothing tells which
        best, confidence = chances.argmax(axis=1), chances.max(axis=1)
        # Which stop it is can wait for the case of the words after it.
        confidence[is_stop[best]] = chances[is_stop[best]] @ is_stop
        labels = [
            options[at] if p > NAMED else None for at, p in zip(best, confidence, strict=True)
        ]
        glyphs = replace(glyphs, labels=labels, confidence=confidence)
        trusted = evidence[np.arange(len(best)), best] > ATTESTED
    return glyphs


def cased_names(draft: SymbolText, glyphs: Templates, cased: CompiledPrior) -> list[str | None]:
    """The names with their case, and with the stops told apart by the case that follows them."""
    labels = [*glyphs.labels, None]
    # A letter's second shape, if it only ever starts words, is its capital.
    inside = np.bincount(draft.symbols, np.roll(draft.after, 1) == NOTHING, len(labels))[:-1]
    is_initial = (inside == 0) & (np.bincount(glyphs.kinds, inside)[glyphs.kinds] > 0)
    leaning = INITIAL * is_initial * glyphs.counts.clip(max=MAX_SITES)
    leaning += _capital_looks(glyphs, leaning + capital_odds(draft, labels, cased)[:-1])
    texts = with_case(draft, labels, cased, np.append(leaning, 0))
    stops, evidence = stop_evidence(draft, texts, cased)
    if not stops:
        return texts[:-1]
    # Groups that look alike pool their evidence, as stops are small and fall into many.
    scores = np.exp(-glyphs.distances() / 2) @ evidence[:-1] + log_probs(stops, cased)
    scores += 3 * ODD_SIZE * _is_odd_size(glyphs, np.zeros(len(scores)), stops)
    choices = zip(texts[:-1], scores.argmax(axis=1), strict=True)
    return [stops[at] if text in stops else text for text, at in choices]


def _evidence(scorer: InfillScorer, glyphs: Templates, trusted: Array, widths: Floats) -> Floats:
    """(groups, characters and then ligatures)."""
    draft, prior = scorer.draft, scorer.prior
    singles, ligatures = characters_of(prior), ligatures_of(prior)
    sites = scorer.sites[_is_telling(draft, glyphs, trusted)[scorer.sites]]
    scores = np.full((len(widths), len(singles) + len(ligatures)), -np.inf)
    scores[:, : len(singles)] = scorer.evidence(sites, singles)[:-1]
    places = np.bincount(draft.symbols[sites], minlength=len(widths))
    suspect = widths > np.where(scores.max(axis=1) < POOR_FIT * places + ATTESTED, 0.85, 1.4)
    suspect_sites = sites[suspect[draft.symbols[sites]]]
    scores[suspect] = scorer.evidence(suspect_sites, singles + ligatures)[:-1][suspect]
    usual = {glyphs.labels[at]: widths[at] for at in np.argsort(glyphs.counts, kind="stable")}
    sums = np.array([sum(usual.get(letter, 100) for letter in label) for label in ligatures])
    scores[:, len(singles) :] += LIGATURE - (np.log(widths[:, None] / sums) / MISFIT) ** 2 / 2
    return scores


def _is_telling(draft: SymbolText, glyphs: Templates, trusted: Array) -> Array:
    """Which places say anything of their glyphs.

    Digits meet only each other, and would vouch for one another as any short word. So a place
    counts if its word is long or has another letter that is trusted, or if its glyph is often a
    word by itself, as I is.
    """

    def others(run: Ints, is_such: Array) -> Floats:
        return np.asarray(np.bincount(run, is_such)[run] - is_such)

    word, line = draft.words, np.cumsum(np.roll(draft.after, 1) == LINE_END)
    everything = np.ones(len(word))
    is_letter = np.array([(label or "").isalpha() for label in [*glyphs.labels, None]])[
        draft.symbols
    ]
    is_anchor = is_letter & np.append(trusted, False)[draft.symbols]
    telling = (others(word, is_anchor) > 0) | (others(word, is_letter) >= LONG_WORD - 1)
    alone = others(word, everything) == 0
    telling |= alone & (3 * others(draft.symbols, alone) > others(draft.symbols, everything))
    telling &= others(line, everything) >= LEAST_LINE - 1  # not a page number
    return np.asarray(telling & (draft.symbols < len(trusted)))


def _is_odd_size(glyphs: Templates, widths: Floats, options: list[str]) -> Array:
    """(groups, options)."""
    height, width = np.diff(glyphs.heights), widths[:, None]
    is_letter, is_single, is_low = np.array(
        [(label.isalnum(), len(label) == 1, label in LOW_MARKS) for label in options]
    ).T
    as_letter = (height < 0.5) | (is_single & (width > 2.5))
    as_mark = (height > 0.66) & (is_low | (width > 1.05))
    return np.asarray(np.where(is_letter, as_letter, as_mark))


def _resemblance(glyphs: Templates, options: list[str]) -> Floats:
    """(groups, options): nats for looking like another group of that name; a letter at any size."""
    is_letter = np.array([(label or "").isalpha() for label in glyphs.labels])
    squares = np.where(is_letter, glyphs.distances(sizeless=True), glyphs.distances())
    np.fill_diagonal(squares, np.inf)
    bonus = (ALIKE * np.log(UNLIKE / (squares + 0.5) + 1e-9)).clip(min=0) * glyphs.confidence
    bonus *= np.minimum(glyphs.counts / glyphs.counts[:, None], 1) ** 0.25
    result = np.zeros((len(glyphs.labels), len(options)))
    for other, label in enumerate(glyphs.labels):
        if label in options:
            column = result[:, options.index(label)]
            np.maximum(column, bonus[:, other], out=column)
    return result


def _capital_looks(glyphs: Templates, odds: Floats) -> Floats:
    """Log-odds from likeness to the capitals that ``odds``, from the contexts, are sure of."""
    leaning, is_capital = np.zeros(len(odds)), odds > 2 * ATTESTED
    if not is_capital.any():
        return leaning
    heights, kinds, squares = glyphs.heights, glyphs.kinds, glyphs.distances(sizeless=True) + 0.5
    as_capital = ((heights - np.median(heights[is_capital], axis=0)) ** 2).sum(axis=1)
    for kind in np.unique(kinds[odds < 0]):
        own = np.flatnonzero(kinds == kind)
        small = own[np.argmax(glyphs.counts[own] * (odds[own] < 0))]
        by_height = (((heights[own] - heights[small]) ** 2).sum(axis=1) - as_capital[own]) / TALL**2
        from_capital = squares[np.ix_(own, own[is_capital[own]])].min(axis=1, initial=UNLIKE)
        by_shape = ALIKE * np.log(squares[own, small] / from_capital)
        leaning[own] = (by_height / 2).clip(-3, 20) + by_shape
    return leaning
