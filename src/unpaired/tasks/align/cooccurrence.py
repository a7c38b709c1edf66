"""Words as their co-occurrence counts, and the similarity of two texts' words by those."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.align.tokens import is_mark


class Window(NamedTuple):
    offsets: list[int]
    weight: float


# Adjacent words tell a word's grammar, and distant ones its subject. The weights sum to 1.
WINDOWS = (
    Window([-1], weight=0.15),
    Window([1], weight=0.15),
    Window([-1, -2, -3], weight=0.24),
    Window([1, 2, 3], weight=0.24),
    Window([*range(-24, 0), *range(1, 25)], weight=0.22),
)
CONTEXTS = 2000  # the commonest words, which alone count as context; memory grows with it
CONTEXT_DISCOUNT = 0.15  # the power of its count by which a context counts less for being common
CONTEXT_SMOOTHING = 5  # added to that count, or the rarest contexts would count most
PASSAGE = 200  # words; long beside the widest window, which would otherwise span the cuts
MIN_PASSAGES = 20  # a short text is cut finer
LAST_ANCHOR_WEIGHT = 0.1  # against the surest's 1, since later anchors are more often wrong
FREQUENCY_WEIGHT = 0.01  # small, as translations differ in frequency
FREQUENCY_DRIFT = 0.1  # the variance of that difference in logarithms, however long the texts
EMBEDDING_WEIGHT = 0.15  # embeddings steady rare words, but blur words that are alike
DIMENSIONS = 150  # of an embedding; more keep more detail, and more noise
WHITENING = 0.75  # 0.5 would give plain principal components, and 1 whitened ones


@dataclass(frozen=True, eq=False)
class Corpus:
    words: list[Symbol]
    """Commonest first."""
    text: Ints
    """Places in ``words``, or their number for any other word."""

    @classmethod
    def of(cls, tokens: list[Symbol], size: int, rng: np.random.Generator) -> Self:
        counts = Counter(tokens)
        # Ties are broken by chance, since the order of first use would tell of a translation.
        kinds = list(counts)
        shuffled = (kinds[at] for at in rng.permutation(len(kinds)))
        words = sorted(shuffled, key=lambda word: -counts[word])[:size]
        places = {word: at for at, word in enumerate(words)}
        return cls(words, np.array([places.get(token, len(words)) for token in tokens]))

    def halves(self) -> tuple["Corpus", "Corpus"]:
        """Alternate passages, so that both halves have all of the text's subjects."""
        length = int(np.clip(len(self.text) // MIN_PASSAGES, 1, PASSAGE))
        second = np.arange(len(self.text)) // length % 2 == 1
        return Corpus(self.words, self.text[~second]), Corpus(self.words, self.text[second])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.text, minlength=len(self.words) + 1)[:-1]

    @cached_property
    def marks(self) -> Array:
        return np.array(list(map(is_mark, self.words)))

    def cooccurrences(self, offsets: list[int]) -> Floats:
        """(words, contexts): how often each context is at one of these offsets from each word."""
        size, width = len(self.words), min(len(self.words), CONTEXTS)
        rows, columns = self.text * (width + 1), self.text.clip(max=width)
        counts = np.zeros((size + 1) * (width + 1), np.float32)
        for d in offsets:
            cells = rows[:-d] + columns[d:] if d > 0 else rows[-d:] + columns[:d]
            np.add.at(counts, cells, np.float32(1))
        return counts.reshape(size + 1, -1)[:size, :width]

    def cooccurrence_features(self) -> list[Floats]:
        """(contexts, words) for each of the ``WINDOWS``: square roots of counts, centred."""
        views = []
        for window in WINDOWS:
            counts = self.cooccurrences(window.offsets)
            # A word's count beside itself would vouch for whatever pair it is already in.
            np.fill_diagonal(counts, 0)
            discounts = (counts.sum(axis=0) + CONTEXT_SMOOTHING) ** -CONTEXT_DISCOUNT
            view = unit_columns((np.sqrt(counts) * discounts).T)
            views.append(np.ascontiguousarray(view - view.mean(axis=1, keepdims=True)))
        return views


class Anchors(NamedTuple):
    """Pairs that are taken as right, the surest first."""

    rows: Ints
    columns: Ints

    @property
    def weights(self) -> Floats:
        return np.linspace(1, LAST_ANCHOR_WEIGHT, len(self.rows), dtype=np.float32)


class Similarity:
    """Compares the words of two texts by their neighbours among the anchors."""

    def __init__(self, source: Corpus, target: Corpus, bonus: Floats) -> None:
        self.shape = len(source.words), len(target.words)
        self.views = [side.cooccurrence_features() for side in (source, target)]
        a, b = ((side.counts + 0.5).astype(np.float32) for side in (source, target))
        squares = (np.log(a / len(source.text))[:, None] - np.log(b / len(target.text))) ** 2
        squares /= 4 * (1 / a[:, None] + 1 / b + FREQUENCY_DRIFT)
        self._unary = bonus - FREQUENCY_WEIGHT * np.log1p(squares)
        self._unary -= source.marks[:, None] != target.marks

    def given(self, anchors: Anchors, size: int, weights: Floats | None = None) -> Floats:
        """(source, target) for the ``size`` commonest words of each: about a cosine."""
        plan = csr_array((anchors.weights if weights is None else weights, anchors))
        rows, columns = plan.sum(axis=1), plan.sum(axis=0)
        cosines = self._unary[:size, :size].copy()
        for window, mine, theirs in zip(WINDOWS, *self.views, strict=True):
            a, b = mine[: len(rows), :size], theirs[: len(columns), :size]
            a, b = a / np.sqrt(rows @ a**2 + 1e-12), b / np.sqrt(columns @ b**2 + 1e-12)
            cosines += (window.weight * a.T) @ (plan @ b)
        return np.asarray(cosines)

    def with_procrustes(self, anchors: Anchors, size: int, weights: Floats | None = None) -> Floats:
        """``given``, plus the cosine of embeddings that orthogonal Procrustes fits to the anchors.

        An embedding pools all of a word's neighbours with their like, which steadies a rare word.
        """
        (a, b), weights = self._embeddings, anchors.weights if weights is None else weights
        products = (a[:, anchors.rows] * weights) @ b[:, anchors.columns].T
        left, singular_values, right = np.linalg.svd(products, full_matrices=False)
        scale = np.sqrt(singular_values)[:, None]
        cosines = unit_columns(scale * left.T @ a[:, :size]).T @ unit_columns(
            scale * right @ b[:, :size]
        )
        return np.asarray(self.given(anchors, size, weights) + EMBEDDING_WEIGHT * cosines)

    @cached_property
    def _embeddings(self) -> list[Floats]:
        return list(map(_embedded, self.views))


def _embedded(views: list[Floats]) -> Floats:
    """(dimensions, words), along the principal axes of the commonest words' features."""
    products = sum(w.weight * v[:, :CONTEXTS].T @ v for w, v in zip(WINDOWS, views, strict=True))
    count = min(views[0].shape[1], CONTEXTS)
    leading = max(count - DIMENSIONS, 0), count - 1
    values, axes = scipy.linalg.eigh(np.asarray(products)[:, :count], subset_by_index=leading)
    return unit_columns((axes * values.clip(min=1e-3) ** -WHITENING).T @ products)


def unit_columns(columns: Floats) -> Floats:
    return np.asarray(columns / np.sqrt(np.einsum("ij,ij->j", columns, columns) + 1e-12))
