"""The families of ciphers take turns, until a solution convinces or time is up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from unpaired.core.errors import InputError
from unpaired.priors.forms import in_form
from unpaired.tasks.decipher.clock import Clock
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.solution import Solution

# A family is a function from a cryptogram and a contest to its turns. In each turn it does a fixed
# amount of work, offers what it has found, and yields. It returns when it has no more to try.
Turns = Iterator[None]


class Contest:
    def __init__(self, clock: Clock, rng: np.random.Generator, jobs: int) -> None:
        self.clock, self.rng, self.jobs = clock, rng, jobs
        self.curve: list[float] = []
        """The best lead for each letter, after each offer."""
        self.refusal: InputError | None = None
        """Why a family could not take part, for when no other has anything to show."""
        self._offers: dict[object, tuple[Solution, Turns | None]] = {}
        """Each with the family whose turn it was."""
        self._lacked_cribs = False
        self._queue: deque[Turns] = deque()

    @property
    def leader(self) -> Solution | None:
        solutions = (solution for solution, _ in self._offers.values())
        return max(solutions, key=lambda each: (each.lead, each.is_settled), default=None)

    @property
    def lead(self) -> float:
        return self.leader.lead if self.leader else -np.inf

    @property
    def is_over(self) -> bool:
        """Time is not up until there is a guess to show."""
        if (leader := self.leader) is None:
            return False
        return self.clock() or (leader.is_settled and leader.is_convincing)

    def offered_for(self, source: Cryptogram) -> Solution | None:
        """The latest substitution for this view of the cipher."""
        return self._offers.get(source, (None,))[0]

    def offer(self, solution: Solution) -> None:
        """Enter a solution. A substitution replaces the one before it for the same view."""
        if not _has_cribs(solution):
            self._lacked_cribs = True
            return
        slot = solution.source if solution.search else solution
        self._offers[slot] = solution, next(iter(self._queue), None)
        self.curve.append(self.lead / len(solution.source.letters))

    def run(self, families: Iterable[Turns], show: Callable[[float], object]) -> None:
        """Give the families their turns, telling ``show`` what share of the time is gone."""
        self._queue.extend(families)
        with self.clock.running():
            while self._queue and not self.is_over:
                try:
                    next(self._queue[0])
                except StopIteration:
                    self._queue.popleft()
                else:
                    self._queue.rotate(0 if self._is_closing_in() else -1)
                show(self.clock.share_gone)
        self._queue.clear()

    def failure(self, kind: str | None) -> InputError | None:
        """Why there is nothing to show, if that is so."""
        if self.refusal and self.lead < 0:
            return self.refusal
        if self.leader:
            return None
        if self._lacked_cribs or kind in (None, "simple", "homophonic"):
            return InputError("no key was found that has all the cribs; leave one out")
        return InputError(
            f"it cannot be of the kind {kind}, which takes the letters of a known alphabet and "
            "must agree with any known symbols; check how it was read, or leave the kind out"
        )

    def _is_closing_in(self) -> bool:
        """Whether the family whose turn it was has the lead, and only needs to confirm it."""
        best = max(self._offers.values(), key=lambda offer: offer[0].lead, default=None)
        if best is None or best[1] is not self._queue[0]:
            return False
        return best[0].is_promising and not best[0].is_settled


def _has_cribs(solution: Solution) -> bool:
    """Searches aim for the cribs, but a long text may have them beyond the part that was seen."""
    if not (cribs := solution.source.clues.cribs):
        return True
    if solution.search and solution.search.leader.problem.cribs:
        return True
    text = in_form(solution.spelled(), "letters")
    return all(in_form(crib, "letters") in text for crib in cribs)
