"""Symbols that stand for two letters, such as ch or en, in a cipher that is otherwise solved."""

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.priors.compiled import CompiledPrior
from unpaired.tasks.decipher.fluency import gains_from, gains_of, log_probs_of

SAMPLE = 1500  # symbols
PAIRS = 40  # the language's commonest, as no clerk gave a symbol to a rare one
FEWEST_TIMES = 5  # that such a symbol occurs; a slip or two can make a rarer one look like a pair
POOR = 0.75  # of the usual gain, below which the text after a symbol casts doubt on it
COST = 8.0  # nats: the choice of a pair, and how seldom a symbol is one


def digraphs_of(text: Ints, key: Ints, prior: CompiledPrior) -> dict[int, str]:
    """Each symbol that reads clearly better as a pair than as the letter which ``key`` gives it."""
    text, letters = text[:SAMPLE], prior.alphabet.array
    pairs = np.array(list(np.ndindex(len(letters), len(letters))), np.uint8)
    pairs = pairs[np.char.isalpha(letters)[pairs].all(axis=1)]
    pairs = pairs[np.argsort(-log_probs_of(prior, pairs).sum(axis=1))[:PAIRS]]
    spellings, lengths = np.column_stack([key, key]).astype(np.uint8), np.ones(len(key), int)
    counts = np.bincount(text, minlength=len(key))

    def scores(symbol: int, trials: Ints) -> Floats:
        """With the symbol spelled as each trial, and as likely as it is among that one's uses."""
        tables = np.tile(spellings, (len(trials), 1, 1))
        tables[:, symbol, : trials.shape[1]] = trials
        sizes = np.where(np.arange(len(key)) == symbol, trials.shape[1], lengths)
        plains = tables[:, text][:, np.arange(2) < sizes[text, None]].copy()
        windows = np.lib.stride_tricks.sliding_window_view(plains, trials.shape[1], axis=1)
        uses = (windows == trials[:, None]).all(axis=2).sum(axis=1)
        channel = counts[symbol] * np.log(counts[symbol] / uses)
        return np.asarray(log_probs_of(prior, plains).sum(axis=1) + channel)

    gains = gains_from(gains_of(prior, spellings[text, 0]))
    stumbles = np.bincount(text, gains - POOR * gains.mean(), len(key)) < 0
    doubted = np.flatnonzero(stumbles & (counts >= FEWEST_TIMES))
    for symbol in doubted[np.argsort(-counts[doubted])].tolist():
        as_pairs = scores(symbol, pairs)
        if as_pairs.max() - COST > scores(symbol, spellings[None, symbol, :1])[0]:
            spellings[symbol], lengths[symbol] = pairs[as_pairs.argmax()], 2
    return {int(s): "".join(letters[spellings[s]]) for s in np.flatnonzero(lengths == 2)}
