"""The search for a key: random restarts, shared among hypotheses until they agree or time is up.

Hypotheses differ in language or in kind of key. Each scores the same passages, so their scores can
be compared. The winner is then tested against the same search on the shuffled cipher.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from unpaired.core.parallel import restart_stream, warm_up
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.engines.substitution.problem import RestartResult, SubstitutionProblem
from unpaired.kernels.automaton import GAP, IMPOSSIBLE
from unpaired.priors.language import Language

Ending = Literal["agreed", "time", "interrupted"]

ROUND = 16  # restarts that are planned at once, and so the most threads that can help
FIRST_TRIES = 2  # restarts for every hypothesis, before any can win
EXTRA_SHARES = 3  # of the restarts, beside the one of each hypothesis, for a favoured one
SAME_TEXT = 0.9  # two keys agree if they read this share of the text alike, as rare symbols vary
QUORUM = 3  # restarts that must agree on a clear solution
WEAK_QUORUM = 12  # and on any other, which may be a local optimum that is easy to reach
PATIENCE = 4  # reheats in a row that find nothing better
NULL_SHARE = 1 / 8  # of the time and of the leader's restarts, for the shuffled cipher
NULL_SECONDS = 0.02  # the least that it gets, even if the search overran
BEYOND_DOUBT = 5.0  # nats a symbol, several times what any shuffled cipher gains


class Deadline:
    """Says when called whether time is up. On another machine it has the time that was left."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def __call__(self) -> bool:
        return time.monotonic() > self._end

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def end(self) -> None:
        self._end = -np.inf

    def __reduce__(self) -> tuple[type, tuple[float]]:
        return Deadline, (self.left,)


@dataclass(eq=False)
class Hypothesis:
    """A language and a kind of key, with the restarts that it has had."""

    problem: SubstitutionProblem
    language: Language
    complexity_penalty: float = 0.0
    """Nats by which it must beat the others, because its keys have more freedom."""
    results: list[RestartResult] = field(default_factory=list)
    neighbours: list[RestartResult] = field(default_factory=list)
    """Keys reached from the best one, which therefore do not count as agreeing."""
    best: RestartResult = field(init=False, repr=False)
    planned: int = 0
    agreeing: int = 0
    """The results that agree with the best, which is one of them."""

    @property
    def penalised_score(self) -> float:
        return self.best.score - self.complexity_penalty if self.results else -np.inf

    def record(self, result: RestartResult) -> None:
        if not self.results or result.score > self.best.score:
            self.best = result
            self.agreeing = self._count_agreeing([*self.results, result])
        else:
            self.agreeing += self._count_agreeing([result])
        self.results.append(result)

    def plan(self) -> int:
        """The sweeps of the next restart. They grow, as nothing tells how hard a cipher is."""
        symbols = max(len(self.problem.free), 16)
        self.planned += 1
        if self.problem.is_short:
            return symbols * min(8 * self.planned, 128)
        return int(symbols * min(3 + self.planned / 2, symbols / 2))

    def polish(self, rng: np.random.Generator) -> None:
        """Reheat the best key, so that rare symbols can change together; then try every letter."""
        best, problem, in_vain = self.best, self.best.problem, 0
        while in_vain < PATIENCE:
            self.neighbours.append(new := problem.quench(best.key, best.draws, best.sweeps, rng))
            best, in_vain = (new, 0) if new.score > best.score + 1e-6 else (best, in_vain + 1)
        self.best = problem.refine(best.key, best.draws, best.sweeps, problem.allowed)

    def _count_agreeing(self, results: Sequence[RestartResult]) -> int:
        if not len(free := self.problem.free):
            return len(results)
        same = np.array([result.key[free] for result in results]) == self.best.key[free]
        counts = self.problem.cipher.unigrams[free]
        return int((same @ counts / counts.sum() >= SAME_TEXT).sum())


class RestartSearch:
    """Given the same seed, a search that ends in agreement ends alike on any number of threads."""

    def __init__(self, hypotheses: Sequence[Hypothesis]) -> None:
        self.hypotheses = hypotheses
        self.curve: list[float] = []
        """The leader's log-likelihood ratio for each letter, after each restart."""
        self.null_ratio: float | None = None
        """The best log-likelihood ratio on the shuffled cipher, once that has been searched."""
        self.has_agreed = False
        self.ending: Ending = "interrupted"  # until it has been concluded

    @property
    def leader(self) -> Hypothesis:
        return max(self.hypotheses, key=lambda hypothesis: hypothesis.penalised_score)

    @property
    def has_key(self) -> bool:
        return self.leader.penalised_score > IMPOSSIBLE / 2

    @property
    def lead(self) -> float:
        """The nats by which the best key is ahead of the shuffled cipher's."""
        return self.leader.best.log_likelihood_ratio - (self.null_ratio or 0)

    def run(self, seconds: float, rng: np.random.Generator, jobs: int) -> None:
        self.prepare()
        late, later = Deadline(seconds * (1 - NULL_SHARE)), Deadline(seconds)
        for _ in self.rounds(late, rng, jobs):
            pass
        self.conclude(later.left, rng, jobs)

    def prepare(self) -> None:
        """Count the text and load the kernels, which is not charged to the search."""
        problems = [each.problem for each in self.hypotheses]  # which a cluster is thus sent too
        warm_up(lambda: problems[0].prepare())

    def rounds(self, late: Deadline, rng: np.random.Generator, jobs: int) -> Iterator[None]:
        """Yield after each round of restarts, until they agree or it is ``late``."""
        turns, ending = [*self.hypotheses] * FIRST_TRIES, None
        while not (ending or self.has_agreed):
            stop = Deadline(late.left)
            with restart_stream(rng, jobs) as run:
                try:
                    restarts = [partial(h.problem.restart, h.plan(), stop=stop) for h in turns]
                    for hypothesis, result in zip(turns, run(restarts), strict=True):
                        if ending := self._record(hypothesis, result, stop()):
                            break
                finally:
                    stop.end()
            self.has_agreed, turns = ending == "agreed", self._next_round()
            yield

    def conclude(self, seconds: float, rng: np.random.Generator, jobs: int) -> None:
        """Polish the leader's key, and test it against the shuffled cipher."""
        late = Deadline(seconds)
        if self.has_key and len(self.leader.problem.free):
            self.leader.polish(rng)
            stop = Deadline(max(late.left, NULL_SECONDS))
            self.null_ratio = permutation_test(self.leader, stop, rng, jobs)
        self.ending = "agreed" if self.has_agreed else "time"

    def _record(self, hypothesis: Hypothesis, result: RestartResult, late: bool) -> Ending | None:
        hypothesis.record(result)
        if hypothesis is self.leader and hypothesis.best is result and not hypothesis.problem.cribs:
            for other in self.hypotheses:  # a good key of one kind is a good start for the other
                if other is not hypothesis and other.problem.prior is hypothesis.problem.prior:
                    other.record(other.problem.adopt(result))
        leader = self.leader
        self.curve.append(leader.best.log_likelihood_ratio / leader.problem.cipher.scored)
        all_tried = len(self.curve) >= FIRST_TRIES * len(self.hypotheses)
        if all_tried and leader.agreeing >= (QUORUM if leader.best.is_clear else WEAK_QUORUM):
            return "agreed"
        return "time" if late else None

    def _next_round(self) -> list[Hypothesis]:
        """Whose restarts come next, by weighted round robin.

        Until a cipher is solved its scores say little about its language, so every hypothesis stays
        in. The leader is favoured, and so is the first, which is the likeliest beforehand.
        """
        if (leader := self.leader).best.is_clear:
            return [leader] * ROUND
        turns = []
        for at, hypothesis in enumerate(self.hypotheses):
            share = 1 + EXTRA_SHARES * ((hypothesis is leader) + (at == 0))
            turns += [((hypothesis.planned + extra) / share, at) for extra in range(ROUND)]
        return [self.hypotheses[at] for _, at in sorted(turns)[:ROUND]]


def permutation_test(
    leader: Hypothesis, late: Deadline, rng: np.random.Generator, jobs: int
) -> float:
    """The best log-likelihood ratio with all the symbols shuffled but word breaks."""
    problem, cipher, space = leader.problem, leader.problem.cipher, leader.problem.prior.space
    text = cipher.passages.text[cipher.passages.text != GAP]
    is_break = problem.allowed.sum(axis=1) == 1
    is_break &= space is not None and problem.allowed[:, space]
    text[~is_break[text]] = rng.permutation(text[~is_break[text]])
    shuffled = replace(problem, cipher=CipherCounts(text, cipher.symbols), cribs=())

    beyond_doubt = leader.best.log_likelihood_ratio >= BEYOND_DOUBT * len(shuffled.free)
    count = 1 if beyond_doubt else max(2, int(NULL_SHARE * len(leader.results)))
    # One is always finished, or a busy machine would make any key look far ahead of chance.
    stops, best = [Deadline(np.inf), *[late] * (count - 1)], -np.inf
    with restart_stream(rng, jobs) as run:
        for result in run([partial(shuffled.restart, leader.best.sweeps, stop=s) for s in stops]):
            best = max(best, result.log_likelihood_ratio)
            if late():
                break
    return best * len(text) / shuffled.cipher.scored
