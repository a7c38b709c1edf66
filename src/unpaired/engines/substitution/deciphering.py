"""The whole search for a key: a contest, a polish for its winner, and the same search on noise."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from unpaired.core.parallel import restart_stream, warm_up
from unpaired.engines.substitution.annealing import Attempt
from unpaired.engines.substitution.contest import Contest, Deadline, Rival, gain_of
from unpaired.engines.substitution.digest import Digest
from unpaired.kernels.automaton import GAP

PATIENCE = 4  # reheats in a row that find nothing better
SHUFFLED_SHARE = 1 / 8  # of the time, and of the leader's restarts
BEYOND_DOUBT = 5.0  # nats a symbol, several times what any shuffled cipher gains
LEAST_SECONDS = 0.02  # for the shuffled cipher, even if the search overran


def solve(
    contest: Contest,
    seconds: float,
    rng: np.random.Generator,
    jobs: int,
    show: Callable[[float], object],
) -> None:
    """Run the contest and finish its leader, telling ``show`` what share of the time is gone."""
    # Counting the text and loading the kernels are not charged to the search.
    puzzles = [rival.puzzle for rival in contest.rivals]  # which a cluster is thus sent too
    warm_up(lambda: puzzles[0].prepare())
    start = time.monotonic()

    def tick() -> None:
        show(min((time.monotonic() - start) / seconds, 1))

    contest.run(Deadline(seconds * (1 - SHUFFLED_SHARE)), rng, jobs, tick)
    if contest.has_key and len(contest.leader.puzzle.free):
        _polish(contest.leader, rng)
        deadline = Deadline(max(start + seconds - time.monotonic(), LEAST_SECONDS))
        ending, contest.ending = contest.ending, "interrupted"  # a verdict needs this search too
        contest.shuffled_gain = _shuffled_gain(contest.leader, deadline, rng, jobs)
        contest.ending = ending


def _polish(leader: Rival, rng: np.random.Generator) -> None:
    """Shake the leader's best key and give it every exact trial."""
    assert leader.best
    best, vain = leader.best, 0
    while vain < PATIENCE:
        leader.neighbours.append(shaken := best.puzzle.reheat(best, rng))
        best, vain = (shaken, 0) if shaken.score > best.score + 1e-6 else (best, vain + 1)
    leader.best = best.puzzle.polish(best)


def _shuffled_gain(leader: Rival, late: Deadline, rng: np.random.Generator, jobs: int) -> float:
    """What the search gains when the symbols are out of order, and only word breaks are not."""
    assert leader.best
    digest, prior = leader.puzzle.digest, leader.puzzle.prior
    text = digest.passages.text[digest.passages.text != GAP]
    is_break = leader.puzzle.allowed.sum(axis=1) == 1
    is_break &= prior.space is not None and leader.puzzle.allowed[:, prior.space]
    text[~is_break[text]] = rng.permutation(text[~is_break[text]])
    puzzle = replace(leader.puzzle, digest=Digest(text, digest.symbols), cribs=())

    attempts: list[Attempt] = []
    beyond_doubt = gain_of(leader.best) >= BEYOND_DOUBT * len(puzzle.free)
    count = 1 if beyond_doubt else max(2, int(SHUFFLED_SHARE * len(leader.attempts)))
    with restart_stream(rng, jobs) as run:
        # One is always finished, or a busy machine would make any key look far ahead of chance.
        stops = [Deadline(np.inf), *[late] * (count - 1)]
        for attempt in run([partial(puzzle.attempt, leader.best.sweeps, stop=s) for s in stops]):
            attempts.append(attempt)
            if late():
                break
    return max(map(gain_of, attempts)) * len(text) / int(puzzle.digest.seen.sum())
