"""One key from many restarts, with a confidence for each symbol."""

from typing import NamedTuple

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.substitution.annealing import Attempt
from unpaired.engines.substitution.contest import Rival, is_clear

# No prior fits a text as well as it claims to, so its odds are taken at a discount.
DISCOUNT = 1.5
UNCLEAR_DISCOUNT = 2.5  # and the restarts have met only some of the rival keys
SPREAD = 1.2  # nats, times the root of the number of symbols, within which scores are luck


class Solution(NamedTuple):
    key: Ints
    confidence: Floats


def consensus(rival: Rival, best: Attempt) -> Solution:
    """The best key, or where no restart has solved a homophonic cipher, the restarts' vote."""
    if is_clear(best) or rival.puzzle.one_to_one or rival.puzzle.cribs:
        return Solution(best.key, _confidence(best, rival.attempts + rival.neighbours))
    # The top score is then mostly luck, while the letters that many restarts lean to are often
    # right.
    scores = np.array([attempt.score for attempt in rival.attempts])
    weights = _softmax(scores / (SPREAD * np.sqrt(len(best.key))))
    votes, ends = np.zeros((2, *best.votes.shape))
    for weight, attempt in zip(weights, rival.attempts, strict=True):
        votes += weight * attempt.votes
        ends[np.arange(len(ends)), attempt.key] += weight
    shares = votes / votes.sum(axis=1, keepdims=True).clip(min=1e-30) + ends / 2
    return Solution(shares.argmax(axis=1), shares.max(axis=1) / shares.sum(axis=1))


def _confidence(best: Attempt, attempts: list[Attempt]) -> Floats:
    """A letter's share against single changes to the key, or against other restarts' keys."""
    alone = _softmax(best.odds / DISCOUNT)[np.arange(len(best.key)), best.key]
    distinct = {attempt.key.tobytes(): attempt for attempt in [*attempts, best]}.values()
    discount = DISCOUNT if is_clear(best) else UNCLEAR_DISCOUNT
    weights = _softmax(np.array([attempt.score for attempt in distinct]) / discount)
    together = weights @ (np.array([attempt.key for attempt in distinct]) == best.key)
    return np.asarray(np.minimum(alone, together))


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
