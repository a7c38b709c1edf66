"""Fits the constants with which words are reranked and given their confidences.

    python benchmarks/word_weights.py [weights] [confidences]

Both use ciphers of the training books, and the half of the lexicon that is not held out.
"""

import argparse
from collections.abc import Iterator
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

import unpaired as up
from align import BOOKS, prose
from unpaired.engines.assignment import SINKHORN_ITERATIONS
from unpaired.paper.bags import words_of
from unpaired.paper.en_es import is_held_out
from unpaired.paper.spelling import alternating_blocks
from unpaired.tasks.align import reranking, verdict, words
from unpaired.tasks.align.lexicon import read_lexicon
from workloads import data_folder

CIPHERS = {
    "pride-and-prejudice": 106_000,
    "a-tale-of-two-cities": 106_000,
    "moby-dick": 200_000,
    "walden": 40_000,
}
BOOK_AGAINST_BOOK = [("pride-and-prejudice", "frankenstein"), ("middlemarch", "moby-dick")]
TRANSLATIONS = ["Don Quixote", "one unrelated novel a side", "several unrelated books a side"]
SCORED_WORDS = 1000
DECAY = 0.001


class Case(NamedTuple):
    name: str
    texts: list[str]
    truth: set[tuple[str, str]]

    def fit(self) -> up.Aligner:
        return up.Aligner(seed=100, jobs=1).fit(self.texts[0], target=self.texts[1])


def cases() -> Iterator[Case]:
    """The aligner reads no spelling, so two English texts are as hard as a cipher."""
    for name, length in CIPHERS.items():
        text = words_of(prose(f"en/train/{name}"))[:length]
        sides = [" ".join(side) for side in alternating_blocks(np.array(text), 500)]
        yield Case(name, sides, {(word, word) for word in text})
    for names in BOOK_AGAINST_BOOK:
        sides = [prose(f"en/train/{name}") for name in names]
        yield Case(" and ".join(names), sides, {(word, word) for word in words_of(sides[0])})
    lexicon = read_lexicon(data_folder() / "lexicon/en-es.tsv")
    for name in TRANSLATIONS:
        tuning = {(a, b) for a, b in lexicon if not is_held_out(a)}
        yield Case(name, [prose(*side) for side in BOOKS[name]], tuning)


class Lesson:
    """A case as the search leaves it, with which of its candidates are right."""

    def __init__(self, case: Case) -> None:
        with patch.object(words, "reranked", wraps=words.reranked) as spy:
            case.fit()
        source, target, *_ = spy.call_args.args
        self.state = reranking.Reranking(*spy.call_args.args)
        listed = zip(source.words, self.state.candidates, strict=True)
        right = np.array([[(a, target.words[b]) in case.truth for b in own] for a, own in listed])
        right[SCORED_WORDS:] = False
        self.right, self.candidates = torch.tensor(right), torch.tensor(self.state.candidates)

    def gather(self) -> list[str]:
        found, likeness = self.state.evidence()
        self.evidence = torch.tensor(np.stack(list(found.values()), axis=-1), dtype=torch.float32)
        self.blend = torch.tensor([1 - likeness, likeness])
        return list(found)

    def loss(self, weights: torch.Tensor) -> torch.Tensor:
        """Through the scaling that ``Reranking.improve`` does."""
        odds = chances = (self.evidence @ (weights @ self.blend)).softmax(dim=1)
        shares = torch.ones(int(self.candidates.max()) + 1)
        for _ in range(SINKHORN_ITERATIONS):
            used = torch.zeros(len(shares)).index_add(0, self.candidates.ravel(), chances.ravel())
            shares = shares / (used + reranking.SLACK * shares)
            chances = torch.nn.functional.normalize(odds * shares[self.candidates], p=1)
        self.state.chances = chances.detach().numpy()
        return -((chances * self.right).sum(dim=1)[self.right.any(dim=1)] + 0.01).log().mean()


def _fitted(lessons: list[Lesson], count: int) -> torch.Tensor:
    found = torch.eye(count, 1).repeat(1, 2).requires_grad_()
    optimiser = torch.optim.LBFGS([found], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = sum(each.loss(found) for each in lessons) / len(lessons) + DECAY * (found**2).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return found.detach()


def weights() -> None:
    """Prints ``reranking.WEIGHTS``. Each round learns from the anchors that the last one gave."""
    torch.set_flush_denormal(True)  # tiny chances would slow it greatly
    lessons = list(map(Lesson, cases()))
    for _ in range(reranking.ROUNDS):
        names, *_ = [lesson.gather() for lesson in lessons]
        found = _fitted(lessons, len(names))
    for name, (two, one) in zip(names, found.tolist(), strict=True):
        print(f'    "{name}": ({two:.2f}, {one:.2f}),')


def confidences() -> None:
    """Prints ``verdict.WORD_WEIGHTS``. In a cipher, a word that the target lacks is wrong."""
    runs = {}
    for case in cases():
        with patch.object(verdict, "confidence_evidence", wraps=verdict.confidence_evidence) as spy:
            links = case.fit().mapping_.items()
        listed = {a for a, _ in case.truth}
        scored = np.array([a in listed for a, _ in links])
        right = np.array([link in case.truth for link in links])
        runs[case.name] = verdict.confidence_evidence(*spy.call_args.args)[scored], right[scored]

    def regression(without: str = "") -> LogisticRegression:
        kept = (run for name, run in runs.items() if name != without)
        evidence, right = map(np.concatenate, zip(*kept, strict=True))
        return LogisticRegression(fit_intercept=False).fit(evidence, right)

    print(dict(zip(verdict.WORD_WEIGHTS, regression().coef_[0].round(2).tolist(), strict=True)))
    for name, (evidence, right) in runs.items():
        said = regression(name).predict_proba(evidence)[:, 1]
        sure = right[said >= verdict.SURE]
        figures = f"{right.mean():.0%} right, said {said.mean():.0%}; {sure.sum()} of {len(sure)}"
        print(f"{name}, left out: {figures} sure")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (weights, confidences)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    for part in parser.parse_args().parts:
        parts[part]()
