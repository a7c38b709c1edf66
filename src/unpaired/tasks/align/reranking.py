"""Each word's likeliest partners, weighed again by a log-linear model of all the evidence."""

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.assignment import SINKHORN_ITERATIONS, assign, pairs_of
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Corpus, Similarity
from unpaired.tasks.align.word_evidence import Evidence
from unpaired.tasks.align.word_search import heaviest_pairs, transport_plan

CANDIDATES = 40  # for each word; 100 did no better
ROUNDS = 2  # in more, wrong anchors come to confirm each other
SOFT_PAIRS = 2  # anchors a word, where it may have several partners
HARD_SHARE = 0.7  # of the words, where it may not
LIKENESS_WORDS = slice(10, 200)  # frequency alone pairs the first, and later pairs are less sure
SLACK = 0.1  # lets a target go unused, or serve several words
# The weight of each kind of evidence between two languages, and within one. They are from
# `benchmarks/word_weights.py`.
WEIGHTS = {
    "search": (1.28, 0.66),
    "commonness": (1.73, 0.77),
    "frequency": (-0.13, 0.90),
    "rough frequency": (-0.52, 1.36),
    "burst": (0.67, 0.40),
    "long burst": (1.31, 0.81),
    "cosine": (0.68, 0.25),
    "pooled window 0": (-0.13, 0.41),
    "pooled window 1": (-0.05, 0.27),
    "pooled window 2": (1.09, 0.21),
    "pooled window 3": (0.13, -0.24),
    "pooled window 4": (0.76, 0.62),
    "sentence": (0.17, 0.28),
    "pooled sentence": (0.59, 0.13),
    "page": (-0.07, 1.36),
    "pooled page": (0.34, 0.41),
    "before": (-0.04, 0.58),
    "after": (0.45, 0.58),
    "second before": (0.46, 0.90),
    "second after": (0.70, 0.83),
    "two before": (0.11, 0.99),
    "either side": (0.02, 0.57),
    "two after": (-0.51, 1.15),
    "near": (-0.06, 0.91),
}


def reranked(source: Corpus, target: Corpus, similarity: Similarity, cosines: Floats) -> Floats:
    """(source, target): the chance of each pair, given the ``cosines`` that the search ended on."""
    reranking = Reranking(source, target, similarity, cosines)
    for _ in range(ROUNDS):
        reranking.improve()
    return reranking.plan


class Reranking:
    """``chances`` are (source words, candidates), and improve as they give better anchors."""

    def __init__(
        self, source: Corpus, target: Corpus, similarity: Similarity, cosines: Floats
    ) -> None:
        self._first_plan = transport_plan(cosines, similarity.shape)
        self.candidates: Ints = np.argsort(-self._first_plan, kind="stable")[:, :CANDIDATES].copy()
        self.chances = np.take_along_axis(self._first_plan, self.candidates, axis=1)
        self._evidence = Evidence(source, target, similarity, self.candidates)
        self._first = self._evidence.of_cosines(cosines)

    @property
    def plan(self) -> Floats:
        """(source, target). Words that were no candidates keep their order, far behind."""
        plan = 1e-9 * self._first_plan
        np.put_along_axis(plan, self.candidates, self.chances + 1e-9, axis=1)
        return plan

    def evidence(self) -> tuple[dict[str, Floats], float]:
        """With the likeness of the texts' grammar: near 1 for a cipher, and 0 for a translation."""
        plan = self.plan[:CONTEXTS, :CONTEXTS]
        soft = heaviest_pairs(plan, SOFT_PAIRS * len(plan))
        pairs = np.array(pairs_of(assign(-plan)))
        hard = Anchors(*pairs[:, np.argsort(-plan[*pairs])[: 1 + int(HARD_SHARE * len(plan))]])
        phrases = self._evidence.of_phrases(hard)
        found = self._evidence.of_counts | self._evidence.of_neighbours(soft, plan[soft]) | phrases
        is_alike = (phrases["before"] + phrases["after"])[LIKENESS_WORDS, 0] > 0
        return {"search": self._first, **found}, float(is_alike.sum() / max(len(is_alike), 1))

    def improve(self) -> None:
        found, likeness = self.evidence()
        weighed = (np.interp(likeness, [0, 1], WEIGHTS[name]) * found[name] for name in WEIGHTS)
        self.chances = _balanced(np.asarray(sum(weighed)), self.candidates)


def _balanced(scores: Floats, candidates: Ints) -> Floats:
    """Sinkhorn scaling on the candidates alone, after which each row sums to 1."""
    odds = chances = softmax(scores, axis=1)
    shares = np.ones(candidates.max() + 1)
    for _ in range(SINKHORN_ITERATIONS):
        shares /= np.bincount(candidates.ravel(), chances.ravel()) + SLACK * shares
        chances = odds * shares[candidates]
        chances /= chances.sum(axis=1, keepdims=True)
    return np.asarray(chances)
