"""Labelling groups of glyphs from their contexts, their sizes and the groups that they resemble."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution import infill
from unpaired.engines.substitution.infill import LINE_END, NOTHING, InfillScorer, Tokens
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import DIGIT
from unpaired.tasks.read.glyphs.casing import STOPS, capital_log_odds, stop_evidence, with_case
from unpaired.tasks.read.glyphs.templates import Templates

MIN_CONFIDENCE = 0.7  # for a group to have a label; a wrong one misleads its neighbours
NO_LABEL = -1.0  # the log-prior of having none, beside half the log-frequency of each label
COMMON = 0.015  # a group with this share of the glyphs is at first trusted as context
VARIED = 24  # if it has this many different contexts, or half as many as glyphs: no running head
ATTESTED = 4.0  # nats of evidence that earn that trust later
MIN_LINE = 6  # glyphs; a shorter line may be a page number
LONG_WORD = 5  # letters; digits could pass for a shorter word
UNLIKE = 7.0  # the squared distance past which two groups say nothing of each other
ALIKE = 5.0  # nats for each e-fold that they are nearer
POOR_FIT = 1.2  # nats a place, under which no single letter explains a group
WIDE_IF_POOR = 0.85  # usual glyphs; ligatures are slow to try, so only such a group gets them
WIDE = 1.4  # or one that is this wide, however well it fits
LIGATURE = -4.0  # its log-prior, as few groups are one
LIGATURE_SPREAD = 0.18  # of its log-width about the sum of its letters'
ODD_SIZE = -8.0  # the log-prior of a letter as small as a stop, or a stop as large as a letter
LOW_MARKS = list(".,-—'\"")
INITIAL = 2.0  # nats a glyph for being a capital, if a letter's second shape only starts words
HEIGHT_SPREAD = 0.08  # of a letter's top and bottom among its groups


def relabelled(
    tokens: Tokens, templates: Templates, widths: Floats, prior: CompiledPrior
) -> Templates:
    """With each group's likeliest label given the others'. ``widths`` are in usual letters."""
    options = infill.characters_of(prior) + infill.ligatures_of(prior)
    is_stop = np.isin(options, list(STOPS))
    trusted = templates.counts > COMMON * templates.counts.sum()
    for _ in range(2):  # trusting the common groups, and then those that they attest
        scorer = templates.scorer(tokens, prior)
        trusted &= scorer.contexts[:-1] >= np.minimum(VARIED, templates.counts / 2)
        evidence = _evidence(scorer, templates, trusted, widths)
        scores = evidence + _resemblance(templates, options) + infill.log_probs(options, prior) / 2
        scores += ODD_SIZE * _is_odd_size(templates, widths, options)
        scores = np.column_stack([scores, np.full(len(scores), NO_LABEL)])
        posterior = softmax(scores, axis=1)[:, :-1]
        posterior[:, np.array(options) == DIGIT] = 0  # it may be a digit, but nothing tells which
        best, confidence = posterior.argmax(axis=1), posterior.max(axis=1)
        # Which stop it is can wait for the case of the words after it.
        confidence[is_stop[best]] = posterior[is_stop[best]] @ is_stop
        choices = zip(best, confidence, strict=True)
        labels = [options[at] if sure > MIN_CONFIDENCE else None for at, sure in choices]
        templates = replace(templates, labels=labels, confidence=confidence)
        trusted = evidence[np.arange(len(best)), best] > ATTESTED
    return templates


def truecased(tokens: Tokens, templates: Templates, cased: CompiledPrior) -> list[str | None]:
    """The labels with their case, and with the stops told apart by the case that follows them."""
    labels = [*templates.labels, None]
    inside = np.bincount(tokens.symbols, np.roll(tokens.after, 1) == NOTHING, len(labels))[:-1]
    is_initial = (inside == 0) & (np.bincount(templates.kinds, inside)[templates.kinds] > 0)
    log_odds = INITIAL * is_initial * templates.counts.clip(max=infill.MAX_SITES)
    log_odds += _odds_by_shape(templates, log_odds + capital_log_odds(tokens, labels, cased)[:-1])
    texts = with_case(tokens, labels, cased, np.append(log_odds, 0))
    stops, evidence = stop_evidence(tokens, texts, cased)
    if not stops:
        return texts[:-1]
    # Groups that look alike pool their evidence, as stops are small and fall into many.
    scores = np.exp(-templates.distances() / 2) @ evidence[:-1] + infill.log_probs(stops, cased)
    scores += 3 * ODD_SIZE * _is_odd_size(templates, np.zeros(len(scores)), stops)
    choices = zip(texts[:-1], scores.argmax(axis=1), strict=True)
    return [stops[at] if text in stops else text for text, at in choices]


def _evidence(scorer: InfillScorer, templates: Templates, trusted: Array, widths: Floats) -> Floats:
    """(groups, characters and then ligatures)."""
    tokens, prior = scorer.tokens, scorer.prior
    singles, ligatures = infill.characters_of(prior), infill.ligatures_of(prior)
    sites = scorer.sites[_is_informative(tokens, templates, trusted)[scorer.sites]]
    scores = np.full((len(widths), len(singles) + len(ligatures)), -np.inf)
    scores[:, : len(singles)] = scorer.evidence(sites, singles)[:-1]
    places = np.bincount(tokens.symbols[sites], minlength=len(widths))
    fits_poorly = scores.max(axis=1) < POOR_FIT * places + ATTESTED
    is_wide = widths > np.where(fits_poorly, WIDE_IF_POOR, WIDE)
    wide_sites = sites[is_wide[tokens.symbols[sites]]]
    scores[is_wide] = scorer.evidence(wide_sites, singles + ligatures)[:-1][is_wide]
    # A letter's width is its commonest group's. A ligature of a letter with none fits nothing.
    usual = {templates.labels[at]: widths[at] for at in np.argsort(templates.counts, kind="stable")}
    sums = np.array([sum(usual.get(letter, 100) for letter in label) for label in ligatures])
    misfit = np.log(widths[:, None] / sums) / LIGATURE_SPREAD
    scores[:, len(singles) :] += LIGATURE - misfit**2 / 2
    return scores


def _is_informative(tokens: Tokens, templates: Templates, trusted: Array) -> Array:
    """Which places say anything of their glyphs.

    Digits meet only each other, and would vouch for one another as any short word. So a place
    counts if its word is long or has another letter that is trusted, or if its glyph is often a
    word by itself, as I is.
    """

    def others(run: Ints, is_such: Array) -> Floats:
        return np.asarray(np.bincount(run, is_such)[run] - is_such)

    word, line = tokens.words, np.cumsum(np.roll(tokens.after, 1) == LINE_END)
    everything = np.ones(len(word))
    is_letter = np.append(templates.is_letter, False)[tokens.symbols]
    is_anchor = is_letter & np.append(trusted, False)[tokens.symbols]
    informative = (others(word, is_anchor) > 0) | (others(word, is_letter) >= LONG_WORD - 1)
    alone = others(word, everything) == 0
    informative |= alone & (3 * others(tokens.symbols, alone) > others(tokens.symbols, everything))
    informative &= others(line, everything) >= MIN_LINE - 1
    return np.asarray(informative & (tokens.symbols < len(trusted)))


def _is_odd_size(templates: Templates, widths: Floats, options: list[str]) -> Array:
    """(groups, options)."""
    height, width = np.diff(templates.heights), widths[:, None]
    is_letter, is_single = np.char.isalnum(options), np.char.str_len(options) == 1
    as_letter = (height < 0.5) | (is_single & (width > 2.5))
    as_mark = (height > 0.66) & (np.isin(options, LOW_MARKS) | (width > 1.05))
    return np.asarray(np.where(is_letter, as_letter, as_mark))


def _resemblance(templates: Templates, options: list[str]) -> Floats:
    """(groups, options): nats for looking like a group with that label; a letter at any size."""
    at_any_size = templates.distances(sizeless=True)
    squares = np.where(templates.is_letter, at_any_size, templates.distances())
    np.fill_diagonal(squares, np.inf)
    bonus = (ALIKE * np.log(UNLIKE / (squares + 0.5) + 1e-9)).clip(min=0) * templates.confidence
    bonus *= np.minimum(templates.counts / templates.counts[:, None], 1) ** 0.25
    result = np.zeros((len(templates.labels), len(options)))
    for other, label in enumerate(templates.labels):
        if label in options:
            column = result[:, options.index(label)]
            np.maximum(column, bonus[:, other], out=column)
    return result


def _odds_by_shape(templates: Templates, odds: Floats) -> Floats:
    """Log-odds from likeness to the capitals that ``odds``, from the contexts, are sure of."""
    log_odds, is_capital = np.zeros(len(odds)), odds > 2 * ATTESTED
    if not is_capital.any():
        return log_odds
    heights, kinds = templates.heights, templates.kinds
    squares = templates.distances(sizeless=True) + 0.5
    as_capital = ((heights - np.median(heights[is_capital], axis=0)) ** 2).sum(axis=1)
    for kind in np.unique(kinds[odds < 0]):
        own = np.flatnonzero(kinds == kind)
        small = own[np.argmax(templates.counts[own] * (odds[own] < 0))]
        as_small = ((heights[own] - heights[small]) ** 2).sum(axis=1)
        by_height = (as_small - as_capital[own]) / HEIGHT_SPREAD**2
        from_capital = squares[np.ix_(own, own[is_capital[own]])].min(axis=1, initial=UNLIKE)
        by_shape = ALIKE * np.log(squares[own, small] / from_capital)
        log_odds[own] = (by_height / 2).clip(-3, 20) + by_shape
    return log_odds
