"""The company that words keep, and how alike two texts' words are in that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array

from unpaired.core.alphabet import Symbol
from unpaired.core.arrays import Array, Floats, Ints
from unpaired.tasks.align.tokens import is_mark

CONTEXTS = 2000  # the commonest words, which alone count as company
NEAR, FAR = 3, 24  # words
# Next on the left and right, near on the left and right, and far on either side.
WEIGHTS = (0.15, 0.15, 0.24, 0.24, 0.22)
RARITY = 0.15  # the power of its count by which a common neighbour is marked down
FREQUENCY = 0.01
SPELLING = 0.25
DIMENSIONS, EMBEDDED = 150, 0.15  # of the embeddings, and their weight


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
        second = np.arange(len(self.text)) // int(np.clip(len(self.text) // 20, 1, 200)) % 2 == 1
        return Corpus(self.words, self.text[~second]), Corpus(self.words, self.text[second])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.text, minlength=len(self.words) + 1)[:-1]

    @cached_property
    def marks(self) -> Array:
        return np.array(list(map(is_mark, self.words)))

    def neighbours(self, offsets: list[int]) -> Floats:
        """(words, contexts): how often each context is at one of these offsets from each word."""
        size, width = len(self.words), min(len(self.words), CONTEXTS)
        rows, columns = self.text * (width + 1), self.text.clip(max=width)
        counts = np.zeros((size + 1) * (width + 1), np.float32)
        for d in offsets:
            cells = rows[:-d] + columns[d:] if d > 0 else rows[-d:] + columns[:d]
            np.add.at(counts, cells, np.float32(1))
        return counts.reshape(size + 1, -1)[:size, :width]

    def company(self) -> list[Floats]:
        """(contexts, words) for each of the ``WEIGHTS``."""
        near, far = range(1, NEAR + 1), range(1, FAR + 1)
        views = []
        for offsets in [-1], [1], [-d for d in near], [*near], [*far, *(-d for d in far)]:
            counts = self.neighbours(offsets)
            # A word's count beside itself would vouch for whatever pair it is already in.
            np.fill_diagonal(counts, 0)
            view = _unit((np.sqrt(counts) * (counts.sum(axis=0) + 5) ** -RARITY).T)
            views.append(np.ascontiguousarray(view - view.mean(axis=1, keepdims=True)))
        return views


class Anchors(NamedTuple):
    """Pairs that are taken as right, the surest first."""

    rows: Ints
    columns: Ints

    @property
    def trust(self) -> Floats:
        return np.linspace(1, 0.1, len(self.rows), dtype=np.float32)


class Likeness:
    """Compares the words of two texts by their neighbours among the anchors."""

    def __init__(self, source: Corpus, target: Corpus, bonus: Floats) -> None:
        self.shape = len(source.words), len(target.words)
        self._views = list(zip(source.company(), target.company(), strict=True))
        a, b = ((side.counts + 0.5).astype(np.float32) for side in (source, target))
        squares = (np.log(a / len(source.text))[:, None] - np.log(b / len(target.text))) ** 2
        squares /= 4 * (1 / a[:, None] + 1 / b + 0.1)
        self._alone = (
            bonus - FREQUENCY * np.log1p(squares) - (source.marks[:, None] != target.marks)
        )

    def given(self, anchors: Anchors, size: int, trust: Floats | None = None) -> Floats:
        """(source, target) for the ``size`` commonest words of each: about a cosine."""
        plan = csr_array((anchors.trust if trust is None else trust, anchors))
        rows, columns = plan.sum(axis=1), plan.sum(axis=0)
        likeness = self._alone[:size, :size].copy()
        for weight, (mine, theirs) in zip(WEIGHTS, self._views, strict=True):
            a, b = mine[: len(rows), :size], theirs[: len(columns), :size]
            a, b = a / np.sqrt(rows @ a**2 + 1e-12), b / np.sqrt(columns @ b**2 + 1e-12)
            likeness += (weight * a.T) @ (plan @ b)
        return np.asarray(likeness)

    def thoroughly(self, anchors: Anchors, size: int, trust: Floats) -> Floats:
        """``given``, and the cosine of their embeddings once those are turned to fit the anchors.

        An embedding pools all of a word's neighbours with their like, which steadies a rare word.
        """
        a, b = self._embeddings
        left, agreement, right = np.linalg.svd(
            (a[:, anchors.rows] * trust) @ b[:, anchors.columns].T, full_matrices=False
        )
        scale = np.sqrt(agreement)[:, None]
        cosines = _unit(scale * left.T @ a[:, :size]).T @ _unit(scale * right @ b[:, :size])
        return np.asarray(self.given(anchors, size, trust) + EMBEDDED * cosines)

    @cached_property
    def _embeddings(self) -> list[Floats]:
        return [_embedded(views) for views in zip(*self._views, strict=True)]


def spelled_alike(source: list[Symbol], target: list[Symbol]) -> Floats:
    """(source, target): a bonus for words that share most of their pairs of letters."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    pairs = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(1, 2), strip_accents="unicode", dtype=np.float32
    ).fit_transform(map(str, source + target))
    cosines = (pairs[: len(source)] @ pairs[len(source) :].T).toarray()
    return np.asarray(SPELLING * (2 * cosines - 1).clip(min=0))


def _embedded(views: Sequence[Floats]) -> Floats:
    """(dimensions, words), along the leading axes of the commonest words' company."""
    products = sum(w * view[:, :CONTEXTS].T @ view for w, view in zip(WEIGHTS, views, strict=True))
    count = min(views[0].shape[1], CONTEXTS)
    leading = max(count - DIMENSIONS, 0), count - 1
    values, axes = scipy.linalg.eigh(np.asarray(products)[:, :count], subset_by_index=leading)
    return _unit((axes * values.clip(min=1e-3) ** -0.75).T @ products)


def _unit(columns: Floats) -> Floats:
    return np.asarray(columns / np.sqrt(np.einsum("ij,ij->j", columns, columns) + 1e-12))
