"""Evidence that two words are one, of kinds that are too dear to gather for every pair."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from unpaired.core.arrays import Floats, Ints
from unpaired.tasks.align.cooccurrence import (
    CONTEXTS,
    FREQUENCY_DRIFT,
    Anchors,
    Corpus,
    Similarity,
    unit_columns,
)
from unpaired.tasks.align.word_search import csls

# Each is a word's surroundings, as lists of offsets, with the strength of its Dirichlet prior.
# The words at the offsets of one list make one phrase.
PHRASES = {
    "before": ([[-1]], 30),
    "after": ([[1]], 30),
    "second before": ([[-2]], 150),
    "second after": ([[2]], 150),
    "two before": ([[-2, -1]], 300),
    "either side": ([[-1, 1]], 300),
    "two after": ([[1, 2]], 300),
    "near": ([[offset] for offset in range(-5, 6) if offset], 1500),
}
PASSAGES = {"sentence": 30, "page": 500}  # words
REPEATS = {"burst": 30, "long burst": 300}  # words within which one comes again
AXES = 35  # along which contexts are pooled with their like
AXIS_WORDS = 700  # the commonest, whose features are steady enough to give the axes
COSINE_UNIT = 20  # about the inverse of their spread, so that all weights are of one order


class Evidence:
    """Each kind is (source words, candidates), for each word's own list of target words."""

    def __init__(
        self, source: Corpus, target: Corpus, similarity: Similarity, candidates: Ints
    ) -> None:
        self.source, self.target, self.candidates = source, target, candidates
        self._similarity = similarity
        self._counts = source.counts[:, None] + 0.5, target.counts[candidates] + 0.5
        self._passages = {
            name: [_shared_passages(side, length) for side in (source, target)]
            for name, length in PASSAGES.items()
        }

    def of_cosines(self, cosines: Floats) -> Floats:
        return np.asarray(COSINE_UNIT * self._listed(csls(cosines)).clip(min=-0.5))

    @cached_property
    def of_counts(self) -> dict[str, Floats]:
        """What needs no anchors: how common a word is, and whether it comes in bursts."""
        a, b = self._counts
        noise = 1 / a + 1 / b
        squares = np.log(a / b * len(self.target.text) / len(self.source.text)) ** 2 / 4
        found = {
            "commonness": np.log(b),
            "frequency": -np.log1p(squares / noise),
            "rough frequency": -np.log1p(squares / (noise + FREQUENCY_DRIFT)),
        }
        for name, gap in REPEATS.items():
            mine, theirs = _burstiness(self.source, gap), _burstiness(self.target, gap)
            found[name] = -((mine[:, None] - theirs[self.candidates]) ** 2) / (noise + 0.05)
        return found

    def of_neighbours(self, anchors: Anchors, weights: Floats) -> dict[str, Floats]:
        """What survives translation. A word may be in several of the anchors."""
        similarity = self._similarity
        found = {
            "cosine": self.of_cosines(similarity.given(anchors, max(similarity.shape), weights))
        }
        windows = {f"window {at}": v for at, v in enumerate(zip(*similarity.views, strict=True))}
        for name, views in (windows | self._passages).items():
            sides = zip(views, anchors, strict=True)
            a, b = (view[places] * np.sqrt(weights)[:, None] for view, places in sides)
            if name in PASSAGES:
                found[name] = 10 * self._listed(unit_columns(a).T @ unit_columns(b))
            found[f"pooled {name}"] = 4 * self._listed(_pooled_cosines(a, b))
        return found

    def of_phrases(self, anchors: Anchors) -> dict[str, Floats]:
        """What holds only where both texts put words in one order. The anchors are one to one."""
        a, b = self._counts
        # Words are not drawn independently, so the evidence grows more slowly than the counts.
        scale, found = np.sqrt(2 * a * b / (a + b)), {}
        for name, (phrases, strength) in PHRASES.items():
            tables = _phrase_counts((self.source, self.target), anchors, phrases)
            found[name] = log_bayes_factors(*tables, self.candidates, strength) / scale
        return found

    def _listed(self, scores: Floats) -> Floats:
        return np.take_along_axis(scores, self.candidates, axis=1)


def log_bayes_factors(a: csr_array, b: csr_array, candidates: Ints, strength: float) -> Floats:
    """That a row of counts in ``a`` and its candidate in ``b`` share one multinomial, against two.

    The multinomials have a Dirichlet prior, whose mean is that of all the rows.
    """
    totals = a.sum(axis=0) + b.sum(axis=0)
    prior = strength * totals / max(totals.sum(), 1)
    empty = gammaln(prior)

    def marginal(counts: csr_array) -> Floats:
        terms = counts.copy()
        terms.data = gammaln(counts.data + prior[counts.indices]) - empty[counts.indices]
        return np.asarray(
            terms.sum(axis=1) - gammaln(counts.sum(axis=1) + strength) + gammaln(strength)
        )

    together = np.column_stack([marginal(a + b[rank]) for rank in candidates.T])
    return together - marginal(a)[:, None] - marginal(b)[candidates]


def _phrase_counts(
    sides: tuple[Corpus, Corpus], anchors: Anchors, phrases: list[list[int]]
) -> tuple[csr_array, csr_array]:
    """(words, phrases) for each side, with the phrases spelt in anchors so that they compare."""
    other, tables = len(anchors.rows), []
    for side, places in zip(sides, anchors, strict=True):
        spelling = np.full(len(side.words) + 1, other)
        spelling[places] = np.arange(other)
        text, shape = spelling[side.text], (other + 1,) * len(phrases[0])
        table = csr_array((len(spelling), np.prod(shape)))
        for offsets in phrases:
            parts = np.array([np.roll(text, -offset) for offset in offsets])
            # A word's count beside itself would vouch for whatever pair it is already in.
            kept = np.where(parts == other, len(offsets) == 1, parts != text).all(axis=0)
            cells = side.text[kept], np.ravel_multi_index(parts[:, kept], shape)
            table += csr_array((np.ones(kept.sum()), cells), table.shape)
        tables.append(table[:-1])
    used = np.union1d(*(table.indices for table in tables))
    return tables[0][:, used], tables[1][:, used]


def _shared_passages(corpus: Corpus, length: int) -> Floats:
    """(contexts, words): how much more often than chance the two are in one passage."""
    size, places = len(corpus.words), np.arange(len(corpus.text))
    counts = np.zeros((min(size, CONTEXTS), size), np.float32)
    for start in 0, length // 2:
        cells = corpus.text, (places + start) // length
        shape = size + 1, len(places) // length + 2
        passages = csr_array((np.ones(len(places), np.float32), cells), shape)[:size].sqrt()
        counts += (passages[:CONTEXTS] @ passages.T).toarray()
    np.fill_diagonal(counts, 0)
    chance = np.outer(counts.sum(axis=1), counts.sum(axis=0) / max(counts.sum(), 1))
    return unit_columns(np.sqrt(counts + 0.3) - np.sqrt(chance + 0.3))


def _burstiness(corpus: Corpus, gap: int) -> Floats:
    """How much more often than chance each word comes again so soon, beyond the usual word."""
    places = np.argsort(corpus.text, kind="stable")
    words = corpus.text[places]
    soon = (np.diff(words) == 0) & (np.diff(places) < gap)
    repeats = np.bincount(words[1:][soon], minlength=len(corpus.words) + 1)[:-1]
    excess = repeats / corpus.counts + np.expm1(-gap * corpus.counts / len(words))
    return np.asarray(excess - np.median(excess))


def _pooled_cosines(a: Floats, b: Floats) -> Floats:
    """Of columns, along the principal axes that both sides share."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    common = np.hstack([a[:, :AXIS_WORDS], b[:, :AXIS_WORDS]])
    axes, spreads, _ = randomized_svd(common, AXES, n_iter=2, random_state=0)
    axes = (axes * spreads.clip(min=1e-3) ** -0.3).T
    return np.asarray(unit_columns(axes @ a).T @ unit_columns(axes @ b))
