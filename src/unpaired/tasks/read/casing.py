"""Undoing the fold: which symbols are capitals, and which way each quote faces."""

from functools import lru_cache

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.engines.substitution.infill import (
    InfillScorer,
    Labels,
    SymbolText,
    characters_of,
    log_probs,
)
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import QUOTES

STOPS = ".,;:?!"
SWEEPS = 4
MOST = 4.0  # nats that one place can give, as the prior has seen few words in capitals


def capital_odds(draft: SymbolText, labels: Labels, cased: CompiledPrior) -> Floats:
    """For each symbol, the log-odds from its contexts that it is a capital."""
    scorer, odds = InfillScorer(draft, labels, cased), np.zeros(len(labels))
    letters = np.array([(label or "").lower() for label in labels])
    symbols = draft.symbols[scorer.sites]
    for letter in set(letters.tolist()):
        if _capital(letter) != letter:
            own = letters[symbols] == letter
            lower, upper = scorer.scores(scorer.sites[own], [letter, _capital(letter)]).T
            # Half of the capital's rarity is taken out, as the channel's term would have it.
            rarity = -np.diff(log_probs([letter, _capital(letter)], cased))[0] / 2
            np.add.at(odds, symbols[own], (upper - lower + rarity).clip(-MOST, MOST))
    return odds


def with_case(
    draft: SymbolText, labels: Labels, cased: CompiledPrior, leaning: Floats
) -> list[str | None]:
    """The names in their likeliest case. ``leaning`` is the log-odds that other evidence gives."""

    def spelled(odds: Floats) -> list[str | None]:
        pairs = zip(labels, odds, strict=True)
        return [_capital(label) if label and lead > 0 else label for label, lead in pairs]

    result = spelled(leaning)
    for _ in range(SWEEPS):
        result = spelled(leaning + capital_odds(draft, result, cased))
    return result


def _capital(label: str) -> str:
    return label.upper() if len(label.upper()) == len(label) else label


def stop_evidence(
    draft: SymbolText, texts: Labels, cased: CompiledPrior
) -> tuple[list[str], Floats]:
    """The stops, and (symbols, stops) of evidence for each: only case tells them well apart."""
    stops = [stop for stop in STOPS if stop in cased.alphabet.symbols]
    scorer = InfillScorer(draft, texts, cased)
    is_stop = np.array([text in stops for text in texts])
    options = list(dict.fromkeys([*stops, *characters_of(cased)]))
    evidence = scorer.evidence(scorer.sites[is_stop[draft.symbols[scorer.sites]]], options)
    return stops, evidence[:, : len(stops)]


@lru_cache(8)
def quotes_of(cased: CompiledPrior) -> dict[str, tuple[str, str]]:
    """For each folded quote, the opening and closing marks that the language likes best."""
    found = {}
    for plain, marks in QUOTES.items():
        seen = [mark for mark in marks if mark in cased.alphabet.symbols] or [plain]
        opening, closing = (
            seen[log_probs([pattern.format(mark) for mark in seen], cased).argmax()]
            for pattern in (" {}", "{} ")
        )
        found[plain] = opening, closing
    return found
