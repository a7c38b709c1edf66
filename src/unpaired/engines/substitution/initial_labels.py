"""First labels for symbols of which little is known, by solving them as a homophonic cipher."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unpaired.core.report import Finding, grade
from unpaired.engines.substitution.counts import CipherCounts, deduplicated
from unpaired.engines.substitution.infill import NOTHING, Labels, Tokens
from unpaired.engines.substitution.problem import SubstitutionProblem
from unpaired.engines.substitution.screening import screen
from unpaired.engines.substitution.search import Hypothesis, RestartSearch
from unpaired.priors.folds import MARK, fold
from unpaired.priors.language import Language

CLEAR_LEAD = 5.0  # nats a symbol: more than the choice of a letter, about 3, can contrive
SOME_LEAD = 2.0  # less is too near the shuffled text's for even a partial verdict
SECONDS = 20.0  # restarts agree long before, unless the text is in no such language


class InitialLabels(NamedTuple):
    labels: list[str | None]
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


def initial_labels(
    tokens: Tokens,
    known: Labels,
    languages: Sequence[Language],
    spaces: bool,
    rng: np.random.Generator,
    jobs: int,
) -> InitialLabels:
    """Label the symbols that are not ``known``. ``spaces`` says whether one may be a space."""
    rows = np.column_stack([tokens.symbols, np.where(tokens.after == NOTHING, -1, len(known))])
    counts = CipherCounts(deduplicated(rows[rows >= 0]), len(known) + 1)

    def hypothesis_of(language: Language) -> Hypothesis:
        prior = language.in_fold("bare")
        letters = prior.alphabet.array
        allowed = np.tile((letters != " ") | spaces, (len(known) + 1, 1))
        for at, label in enumerate([*known, " "]):
            if label is not None:
                letter = fold(label[:1] or MARK, "bare")
                allowed[at] = letters == next(c for c in (letter, MARK, " ") if c in letters)
        return Hypothesis(SubstitutionProblem(counts, prior, allowed, one_to_one=False), language)

    likely = screen(languages, lambda some: list(map(hypothesis_of, some)), SECONDS, rng, jobs)
    (search := RestartSearch(list(map(hypothesis_of, likely)))).run(SECONDS, rng, jobs)
    key, problem = search.leader.best.key, search.leader.problem
    found = [None if c == MARK else c for c in problem.prior.alphabet.array[key[:-1]].tolist()]
    return InitialLabels(found, search.lead / max(len(problem.free), 1), search.leader.language)
