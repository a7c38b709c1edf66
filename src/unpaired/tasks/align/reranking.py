"""Each word's likeliest partners, weighed again by a log-linear model of all the evidence."""

import numpy as np
from scipy.special import softmax

from unpaired.core.arrays import Floats, Ints
from unpaired.engines.assignment import SINKHORN_ITERATIONS, assign, pairs_of
from unpaired.tasks.align.cooccurrence import CONTEXTS, Anchors, Corpus, Similarity
from unpaired.tasks.align.word_evidence import Evidence
from unpaired.tasks.align.word_search import transport_plan

CANDIDATES = 40  # for each word; 100 did no better
ROUNDS = 3
SOFT_PAIRS = 2  # anchors a word, where it may have several partners
HARD_SHARE = 0.7  # of the words, where it may not
LIKENESS_WORDS = slice(10, 200)  # frequency alone pairs the first, and later pairs are less sure
SLACK = 0.1  # lets a target go unused, or serve several words
# The weight of each kind of evidence between two languages, and within one. They are from
# `benchmarks/word_weights.py`.
WEIGHTS = {
    "search": (1.0, 1.0),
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
        count = min(SOFT_PAIRS * len(plan), plan.size)
        soft = Anchors(*np.divmod(np.argpartition(plan.ravel(), -count)[-count:], plan.shape[1]))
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
