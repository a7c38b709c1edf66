"""One key from many restarts, with a confidence for each symbol."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.substitution.problem import RestartResult
from unpaired.engines.substitution.search import Hypothesis

# No prior fits a text as well as it claims to, so its scores are tempered.
TEMPERATURE = 1.5
UNCLEAR_TEMPERATURE = 2.5  # and the restarts have met only some of the competing keys
SPREAD = 1.2  # nats, times the root of the number of symbols, within which scores are luck


def consensus(hypothesis: Hypothesis) -> tuple[Ints, Floats]:
    """The best key, or where no restart has solved a homophonic cipher, the restarts' vote."""
    best = hypothesis.best
    if best.is_clear or hypothesis.problem.one_to_one or hypothesis.problem.cribs:
        return best.key, _confidence(best, hypothesis.results + hypothesis.neighbours)
    # The top score is then mostly luck, while the letters that many restarts lean to are often
    # right.
    scores = np.array([result.score for result in hypothesis.results])
    weights = softmax(scores / (SPREAD * np.sqrt(len(best.key))))
    draws, ends = np.zeros((2, *best.draws.shape))
    for weight, result in zip(weights, hypothesis.results, strict=True):
        draws += weight * result.draws
        ends[np.arange(len(ends)), result.key] += weight
    shares = draws / draws.sum(axis=1, keepdims=True).clip(min=1e-30) + ends / 2
    return shares.argmax(axis=1), shares.max(axis=1) / shares.sum(axis=1)


def _confidence(best: RestartResult, results: list[RestartResult]) -> Floats:
    """A letter's share against single changes to the key, or against other restarts' keys."""
    alone = softmax(best.deltas / TEMPERATURE)[np.arange(len(best.key)), best.key]
    distinct = {result.key.tobytes(): result for result in [*results, best]}.values()
    temperature = TEMPERATURE if best.is_clear else UNCLEAR_TEMPERATURE
    weights = softmax(np.array([result.score for result in distinct]) / temperature)
    together = weights @ (np.array([result.key for result in distinct]) == best.key)
    return np.asarray(np.minimum(alone, together))


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
