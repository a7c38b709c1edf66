"""Truecasing: which symbols are capitals, and which way each quote faces."""

from functools import lru_cache

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.engines.substitution import infill
from unpaired.engines.substitution.infill import InfillScorer, Labels, Tokens
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import QUOTES

STOPS = ".,;:?!"
BOTH_I = ("I", "İ")
SWEEPS = 4  # as a letter's case is evidence for its neighbours'
MAX_SITE_ODDS = 4.0  # nats that one place can give, as the prior has seen few words in capitals


def capital_log_odds(tokens: Tokens, labels: Labels, cased: CompiledPrior) -> Floats:
    """For each symbol, the log-odds from its contexts that it is a capital."""
    scorer, odds = InfillScorer(tokens, labels, cased), np.zeros(len(labels))
    letters = np.array([(label or "").lower() for label in labels])
    symbols = tokens.symbols[scorer.sites]
    for letter in set(letters.tolist()):
        if _capital(letter) != letter:
            own = letters[symbols] == letter
            lower, upper = scorer.scores(scorer.sites[own], [letter, _capital(letter)]).T
            # Half of the capital's rarity is taken out, as the channel's term would have it.
            rarity = -np.diff(infill.log_probs([letter, _capital(letter)], cased))[0] / 2
            leads = (upper - lower + rarity).clip(-MAX_SITE_ODDS, MAX_SITE_ODDS)
            np.add.at(odds, symbols[own], leads)
    return odds


def with_case(
    tokens: Tokens, labels: Labels, cased: CompiledPrior, prior_odds: Floats
) -> list[str | None]:
    """The labels in their likeliest case. ``prior_odds`` are from other evidence."""

    def spelled(odds: Floats) -> list[str | None]:
        pairs = zip(labels, odds, strict=True)
        return [_capital(label) if label and lead > 0 else label for label, lead in pairs]

    result = spelled(prior_odds)
    for _ in range(SWEEPS):
        result = spelled(prior_odds + capital_log_odds(tokens, result, cased))
    return _with_dots(tokens, result, cased) if "İ" in cased.alphabet.symbols else result


def _with_dots(tokens: Tokens, texts: Labels, cased: CompiledPrior) -> list[str | None]:
    """Turkish has two capitals that fold to i, and the letters around each tell which it is."""
    scorer = InfillScorer(tokens, texts, cased)
    # Their frequencies are taken out, as the channel's term would have it.
    dotless, dotted = (scorer.scores(scorer.sites, BOTH_I) - infill.log_probs(BOTH_I, cased)).T
    leads = np.bincount(tokens.symbols[scorer.sites], dotted - dotless, len(texts))
    pairs = zip(texts, leads, strict=True)
    return ["İ" if text == "I" and lead > 0 else text for text, lead in pairs]


def _capital(label: str) -> str:
    return label.upper() if len(label.upper()) == len(label) else label


def stop_evidence(tokens: Tokens, texts: Labels, cased: CompiledPrior) -> tuple[list[str], Floats]:
    """The stops, and (symbols, stops) of evidence for each: only case tells them well apart."""
    stops = [stop for stop in STOPS if stop in cased.alphabet.symbols]
    scorer = InfillScorer(tokens, texts, cased)
    is_stop = np.array([text in stops for text in texts])
    options = list(dict.fromkeys([*stops, *infill.characters_of(cased)]))
    evidence = scorer.evidence(scorer.sites[is_stop[tokens.symbols[scorer.sites]]], options)
    return stops, evidence[:, : len(stops)]


@lru_cache(8)
def quotes_of(cased: CompiledPrior) -> dict[str, tuple[str, str]]:
    """For each folded quote, the opening and closing marks that the language likes best."""
    found = {}
    for plain, marks in QUOTES.items():
        seen = [mark for mark in marks if mark in cased.alphabet.symbols] or [plain]
        opening, closing = (
            seen[infill.log_probs([pattern.format(mark) for mark in seen], cased).argmax()]
            for pattern in (" {}", "{} ")
        )
        found[plain] = opening, closing
    return found
