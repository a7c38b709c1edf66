"""Tables and texts with a planted alignment."""

import numpy as np

TRUTH = np.random.default_rng(1).permutation(12).tolist()
WORDS = [
    "".join(letters) for letters in np.random.default_rng(2).choice([*"abcdefghijklm"], (80, 6))
]
_ROT13 = str.maketrans("abcdefghijklm", "nopqrstuvwxyz")


def rows(seed, source=0):
    """Twelve standard normal columns, which only their correlations tell apart."""
    mixing = np.random.default_rng(100 + source).normal(size=(12, 12))
    return np.random.default_rng(seed).normal(size=(3000, 12)) @ (mixing / np.hypot.reduce(mixing))


def shuffled(table):
    return table[:, np.argsort(TRUTH)]


def babble(seed, length=20_000):
    """A Markov chain over the words."""
    odds = np.random.default_rng(3).gamma(0.15, size=(80, 80)) / np.arange(3, 83) ** 0.7
    steps, text = (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1), [0]
    for chance in np.random.default_rng(seed).random(length):
        text.append(np.searchsorted(steps[text[-1]], chance))
    return " ".join(WORDS[word] for word in text)


def renamed(text):
    return text.translate(_ROT13)
