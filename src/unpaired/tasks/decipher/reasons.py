"""Why a cipher was not solved, as far as its statistics can say."""

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.tasks.decipher.solution import Solution

CONTRIVED_NATS = (12.0, 2.6)  # what a substitution can gain by luck, and more for each symbol
LANGUAGE_LIKE = 0.8  # of the language's index of coincidence, which a transposition keeps
SIGMAS = 4  # rare by chance
EXCESS = 0.15  # as in a long text even a trifling excess is many sigmas


def likely_reason(solution: Solution) -> str:
    source, prior = solution.source.as_written, solution.reading.prior
    text, symbols = source.letters, len(source.cipher.symbols)
    nats = CONTRIVED_NATS[0] + CONTRIVED_NATS[1] * symbols
    if len(text) < (unicity_distance := int(nats / prior.mutual_information)):
        return (
            f"the text is too short to fix a key. {symbols:,} different symbols take about "
            f"{unicity_distance:,} in all, and there are {len(text):,}. "
            "More text, known symbols or a crib would help."
        )
    pairs = text[:-1] * symbols + text[1:]
    if _exceeds(pairs[::2], index_of_coincidence(pairs[1::2]), 2 * EXCESS):
        return (
            "pairs of symbols repeat, but mostly at even places. That is the mark of a cipher on "
            "pairs, such as Playfair or Hill, which is not searched for."
        )
    if source.period > 1:
        return (
            f"symbols repeat {source.period} places apart, as in a cipher with a key of "
            f"{source.period} letters, but no such key was found. More time or a crib may find it."
        )
    if source.clues.known or source.clues.cribs:
        return "a known symbol or a crib is wrong. Try it without them."
    if _exceeds(pairs, index_of_coincidence(text) ** 2, EXCESS):
        return (
            "the order of the symbols has structure, but not this language's. "
            "Try another prior or kind, or check how the cipher was read."
        )
    shares = np.delete(prior.frequencies, [] if prior.space is None else prior.space)
    if index_of_coincidence(text) >= LANGUAGE_LIKE * (shares @ shares) / shares.sum() ** 2:
        return (
            "the symbols are as uneven as a language's letters, but their order says nothing. "
            "That is the mark of a transposition, of a sort or a width that was not found."
        )
    return (
        "the symbols look random. If this is a homophonic cipher, more time, known symbols or a "
        "crib may solve it."
    )


def _exceeds(text: Ints, chance: float, excess: float) -> bool:
    """Whether symbols coincide clearly more often than by ``chance``."""
    found, expected = np.array([index_of_coincidence(text), chance]) * len(text) ** 2 / 2
    return bool(found - expected > max(SIGMAS * np.sqrt(expected + 1), excess * expected))


def index_of_coincidence(text: Ints) -> float:
    """The chance that two symbols are the same."""
    same = np.unique(text, return_counts=True)[1]
    return int(same @ (same - 1)) / max(len(text) * (len(text) - 1), 1)
