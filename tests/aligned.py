"""Tables, texts and embeddings with a planted alignment."""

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


def meanings(seed, count=2000, world=0, size=24):
    """Items on forty subjects, some commoner than others."""
    rng = np.random.default_rng(200 + world)
    subjects, shares = rng.normal(size=(40, size)), rng.dirichlet([4] * 40)
    rng = np.random.default_rng(seed)
    items = subjects[rng.choice(40, count, p=shares)] + 0.6 * rng.normal(size=(count, size))
    return items * np.arange(1, size + 1) ** -0.3


def encoded(items, width):
    """Each width is another encoder, with its own axes, centre, scale and noise."""
    rng = np.random.default_rng(width)
    axes = np.linalg.qr(rng.normal(size=(width, items.shape[1])))[0].T
    vectors = items @ axes + rng.normal(size=width)
    return np.float32(width * (vectors + 0.03 * rng.normal(size=vectors.shape)))


def top_1(mapped, answers):
    distances = np.square(answers).sum(axis=1) - 2 * mapped @ answers.T
    return np.mean(distances.argmin(axis=1) == np.arange(len(answers)))
