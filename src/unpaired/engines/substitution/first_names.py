"""A first reading of a draft of which little is known: as a homophonic cipher."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unpaired.core.report import Finding, grade
from unpaired.engines.substitution.annealing import Puzzle
from unpaired.engines.substitution.blanks import NOTHING, Draft, Names
from unpaired.engines.substitution.contest import Contest, Rival, gain_of
from unpaired.engines.substitution.deciphering import solve
from unpaired.engines.substitution.digest import Digest, without_copies
from unpaired.priors.folds import MARK, fold
from unpaired.priors.language import Language

CLEAR_LEAD, SOME_LEAD = 5.0, 2.0
SECONDS = 20.0  # restarts agree long before, unless the text is in no such language


class FirstNames(NamedTuple):
    names: list[str | None]
    """A bare letter or a space for each symbol; ``None`` for a mark."""
    lead: float
    """Over the same search on the shuffled text, in nats for each symbol that was free."""
    language: Language


def lead_finding(lead: float) -> Finding:
    return Finding(
        grade(lead >= CLEAR_LEAD, lead >= SOME_LEAD),
        f"The first reading was {lead:.1f} nats a symbol ahead of the best for the same symbols "
        f"shuffled; {CLEAR_LEAD:.0f} rule out luck.",
    )


def first_names(
    draft: Draft,
    known: Names,
    languages: Sequence[Language],
    spaces: bool,
    rng: np.random.Generator,
    jobs: int,
) -> FirstNames:
    """Name the symbols that are not ``known``. ``spaces`` says whether one may be a space."""
    rows = np.column_stack([draft.symbols, np.where(draft.after == NOTHING, -1, len(known))])
    digest, rivals = Digest(without_copies(rows[rows >= 0]), len(known) + 1), []
    for language in languages:
        prior = language.in_fold("bare")
        letters = prior.alphabet.array
        allowed = np.tile((letters != " ") | spaces, (len(known) + 1, 1))
        for at, name in enumerate([*known, " "]):
            if name is not None:
                letter = fold(name[:1] or MARK, "bare")
                allowed[at] = letters == next(c for c in (letter, MARK, " ") if c in letters)
        rivals.append(Rival(Puzzle(digest, prior, allowed, one_to_one=False)))
    solve(contest := Contest(rivals), SECONDS, rng, jobs, lambda _: None)
    best = contest.leader.best
    assert best
    found = best.puzzle.prior.alphabet.array[best.key[:-1]].tolist()
    return FirstNames(
        [None if letter == MARK else letter for letter in found],
        (gain_of(best) - (contest.shuffled_gain or 0)) / max(len(best.puzzle.free), 1),
        languages[rivals.index(contest.leader)],
    )
