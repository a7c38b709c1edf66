"""A first reading of a draft of which nothing is known: as a homophonic cipher."""

from typing import NamedTuple

import numpy as np

from unpaired.priors.compiled import Compiled
from unpaired.priors.folds import MARK
from unpaired.solvers.annealing import Puzzle
from unpaired.solvers.blanks import NOTHING, Draft
from unpaired.solvers.contest import Contest, Rival, gain_of
from unpaired.solvers.deciphering import solve
from unpaired.solvers.digest import Digest, without_copies

SECONDS = 20.0  # restarts agree long before, even on nonsense


class FirstNames(NamedTuple):
    names: list[str | None]
    """A bare letter or a space for each symbol; ``None`` for a mark."""
    lead: float
    """Over the same search on the shuffled text, in nats for each symbol that was free."""


def first_names(
    draft: Draft, count: int, prior: Compiled, rng: np.random.Generator, jobs: int
) -> FirstNames:
    """Name ``count`` symbols under a ``bare`` prior."""
    rows = np.column_stack([draft.symbols, np.where(draft.after == NOTHING, -1, count)])
    allowed = np.ones((count + 1, len(prior.alphabet)), bool)
    allowed[:, prior.space] = allowed[count] = False
    allowed[count, prior.space] = True
    digest = Digest(without_copies(rows[rows >= 0]), count + 1)
    contest = Contest([Rival(Puzzle(digest, prior, allowed, one_to_one=False))])
    solve(contest, SECONDS, rng, jobs, lambda _: None)
    best = contest.leader.best
    assert best
    letters = (str(prior.alphabet.symbols[letter]) for letter in best.key[:count])
    lead = (gain_of(best) - (contest.shuffled_gain or 0)) / count
    return FirstNames([None if letter == MARK else letter for letter in letters], lead)
