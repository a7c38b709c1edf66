"""Small tasks whose answer is known because it was planted."""

import numpy as np

import unpaired as up

# No renaming of the classes leaves this chain the same.
CHAIN = np.array(
    [
        [0.05, 0.70, 0.20, 0.05],
        [0.10, 0.05, 0.15, 0.70],
        [0.30, 0.05, 0.60, 0.05],
        [0.45, 0.40, 0.10, 0.05],
    ]
)
STEPS = 64


def walk(length, seed, chain=CHAIN):
    labels, thresholds = [0], np.cumsum(chain, axis=1)
    for draw in np.random.default_rng(seed).random(length - 1):
        labels.append(int(np.searchsorted(thresholds[labels[-1]], draw)))
    return np.array(labels)


# Runs: which class follows which, and how long each lasts on average.
FOLLOWS = np.array([[0, 0.9, 0.1, 0], [0.1, 0, 0.8, 0.1], [0.1, 0.1, 0, 0.8], [0.9, 0, 0.1, 0]])
DURATIONS = np.array([12, 4, 20, 7])


def runs(count, seed, follows=FOLLOWS, durations=DURATIONS, length=24):
    """So many sequences, each of ``length`` runs."""
    rng, sequences = np.random.default_rng(seed), []
    for _ in range(count):
        order = walk(length, rng.integers(1 << 30), follows)
        sequences.append(order.repeat(1 + rng.poisson(durations[order] - 1)))
    return sequences


def prior(chain=CHAIN):
    return up.NGramPrior(order=3).fit(walk(20_000, 1000, chain))


def vectors(labels, seed=0, noise=0.15):
    """A blob for each class, in units that differ a thousandfold between features."""
    points = np.eye(6)[labels] + np.random.default_rng(seed).normal(0, noise, (len(labels), 6))
    return (points * [1, 1000, 1, 0.01, 1, 1] + 50).astype(np.float32)


def images(labels, seed=0, colour=False):
    """A bar, a post, a cross or a frame, with noise."""
    shapes = np.zeros((4, 10, 12))
    shapes[[0, 2], 4:6, :] = shapes[1:3, :, 5:7] = shapes[3, 1:9, 1:11] = 1
    shapes[3, 3:7, 3:9] = 0
    pixels = shapes[labels][..., None] * [1, 0.5, 0.8] if colour else shapes[labels]
    return (200 * pixels + np.random.default_rng(seed).integers(0, 50, pixels.shape)).astype(
        np.uint8
    )


def strokes(count, seed=0, colour=False):
    """Two bright bars on black, anywhere: easy to know, but not from their mean."""
    rng, pixels = np.random.default_rng(seed), np.zeros((count, 10, 12))
    for image, row, column in zip(pixels, *rng.integers(2, 7, (2, count)), strict=True):
        image[row : row + 2, 2:10] = image[2:8, column : column + 2] = 1
    return (250 * (pixels[..., None] * [1, 0.4, 0.8] if colour else pixels)).astype(np.uint8)


def mixtures(count, seed):
    """Rows of 12 correlated values from 0 to 1. No two columns have the same statistics."""
    weights = np.random.default_rng(99).normal(0, 1.5, (3, 12))
    causes = np.random.default_rng(seed).exponential(size=(count, 3)) - 1
    return 1 / (1 + np.exp(-causes @ weights - np.linspace(-1.5, 0.5, 12)))


def fit(items, given=None, *, lengths=None, labels=None, groups=None, initial=None, **settings):
    model = up.SequenceClassifier(given or prior(), **{"steps": STEPS, **settings})
    return model.fit(items, lengths=lengths, labels=labels, groups=groups, initial=initial)
