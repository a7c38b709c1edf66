"""Restarts shared among rival accounts of one cipher, until they agree or time is up.

The rivals are puzzles that differ in language or in kind of key. Each scores the same passages,
so their scores can be compared.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from unpaired.core.arrays import Floats
from unpaired.core.parallel import restart_stream
from unpaired.engines.substitution.annealing import Attempt, Puzzle
from unpaired.kernels.automaton import IMPOSSIBLE

Ending = Literal["agreed", "time", "interrupted"]

ROUND = 16  # restarts that are planned at once, and so the most threads that can help
FIRST_TRIES, FAVOUR = 2, 3
SAME = 0.9  # two keys agree if they read this share of the text alike
QUORUM, WEAK_QUORUM = 3, 12  # restarts that must agree on a clear solution, and on any other
CLEAR_FIT, CLEAR_NATS = 0.6, 3.0


class Deadline:
    """Says when called whether time is up. On another machine it has the time that was left."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def __call__(self) -> bool:
        return time.monotonic() > self._end

    def end(self) -> None:
        self._end = -np.inf

    def __reduce__(self) -> tuple[type, tuple[float]]:
        return Deadline, (self._end - time.monotonic(),)


@dataclass(eq=False)
class Rival:
    puzzle: Puzzle
    handicap: float = 0.0
    """Nats by which it must beat the others, because its keys have more freedom."""
    attempts: list[Attempt] = field(default_factory=list)
    neighbours: list[Attempt] = field(default_factory=list)
    """Keys reached from the best one, which therefore do not count as agreeing."""
    planned: int = 0
    best: Attempt | None = None
    agreeing: int = 0
    """The attempts that agree with the best, which is one of them."""

    @property
    def merit(self) -> float:
        return self.best.score - self.handicap if self.best else -np.inf

    def record(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)
        if self.best is None or attempt.score > self.best.score:
            self.best = attempt
            self.agreeing = int((self.likeness() >= SAME).sum())
        else:
            self.agreeing += bool(self.likeness(since=-1)[0] >= SAME)

    def likeness(self, since: int = 0) -> Floats:
        """For each attempt, the share of the free symbols' text that it reads as the best does."""
        assert self.best
        same = np.array([attempt.key for attempt in self.attempts[since:]]) == self.best.key
        free = self.puzzle.free
        if not len(free):
            return np.ones(len(same))
        counts = self.puzzle.digest.counts[free]
        return np.asarray(same[:, free] @ counts / counts.sum())

    def plan(self) -> int:
        """The length of the next restart. They grow, as nothing tells how hard a cipher is."""
        symbols = max(len(self.puzzle.free), 16)
        self.planned += 1
        if self.puzzle.is_short:
            return symbols * min(8 * self.planned, 128)
        return int(symbols * min(3 + self.planned / 2, symbols / 2))


def gain_of(attempt: Attempt) -> float:
    """The nats by which a key explains the order of the symbols."""
    return attempt.score - attempt.puzzle.digest.unordered


def fit_of(attempt: Attempt) -> float:
    """The gain for each letter, as a share of the language's usual gain."""
    puzzle = attempt.puzzle
    return float(gain_of(attempt) / puzzle.digest.seen.sum() / puzzle.prior.mutual_information)


def is_clear(attempt: Attempt) -> bool:
    """Whether the text reads like the language, by more than a key could contrive."""
    contrived = CLEAR_NATS * len(attempt.puzzle.free)
    return fit_of(attempt) >= CLEAR_FIT and gain_of(attempt) >= contrived


class Contest:
    """Given the same seed, a contest that ends in agreement ends alike on any number of threads."""

    def __init__(self, rivals: Sequence[Rival]) -> None:
        self.rivals = rivals
        self.curve: list[float] = []
        """The leader's gain for each letter, after each restart."""
        self.shuffled_gain: float | None = None
        """The best gain on the same symbols shuffled, once that has been searched."""
        self.ending: Ending = "interrupted"  # until it has ended in another way

    @property
    def leader(self) -> Rival:
        return max(self.rivals, key=lambda rival: rival.merit)

    @property
    def has_key(self) -> bool:
        return self.leader.merit > IMPOSSIBLE / 2

    def run(
        self, stop: Deadline, rng: np.random.Generator, jobs: int, tick: Callable[[], object]
    ) -> None:
        """Search until the deadline, calling ``tick`` now and then."""
        with restart_stream(rng, jobs) as run:
            try:
                lineup = [*self.rivals] * FIRST_TRIES
                while True:
                    searches = [partial(r.puzzle.attempt, r.plan(), stop=stop) for r in lineup]
                    for rival, attempt in zip(lineup, run(searches), strict=True):
                        if ending := self._record(rival, attempt, stop()):
                            self.ending = ending
                            return
                    tick()
                    lineup = self._lineup()
            finally:
                stop.end()

    def _record(self, rival: Rival, attempt: Attempt, late: bool) -> Ending | None:
        rival.record(attempt)
        if self.leader.best is attempt:
            for other in self.rivals:  # a good key of one kind is a good start for the other
                if (
                    other is not rival
                    and other.puzzle.prior is rival.puzzle.prior
                    and not rival.puzzle.cribs
                ):
                    other.record(other.puzzle.adopt(attempt))
        leader = self.leader
        assert leader.best
        self.curve.append(gain_of(leader.best) / int(leader.puzzle.digest.seen.sum()))
        everyone_tried = len(self.curve) >= FIRST_TRIES * len(self.rivals)
        if everyone_tried and leader.agreeing >= (QUORUM if is_clear(leader.best) else WEAK_QUORUM):
            return "agreed"
        return "time" if late else None

    def _lineup(self) -> list[Rival]:
        """The next round.

        Until a cipher is solved its scores say little about its language, so every rival stays
        in. The leader gets more, and so does the first, which is the likeliest beforehand.
        """
        leader = self.leader
        if leader.best and is_clear(leader.best):
            return [leader] * ROUND
        turns = []
        for at, rival in enumerate(self.rivals):
            share = 1 + FAVOUR * ((rival is leader) + (at == 0))
            turns += [((rival.planned + extra) / share, at) for extra in range(ROUND)]
        return [self.rivals[at] for _, at in sorted(turns)[:ROUND]]
