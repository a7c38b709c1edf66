"""One restart of the search for a substitution key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.parallel import Shared
from unpaired.engines.substitution.digest import Digest
from unpaired.kernels.annealing import Windows, anneal
from unpaired.kernels.automaton import IMPOSSIBLE, likeliest, refine
from unpaired.priors.compiled import CompiledPrior

# A key crystallises in a narrow band of temperatures. Their unit is the symbols' mean count.
HOT, COLD = 0.68, 0.48
QUENCH = np.linspace(COLD, 0, 24, dtype=np.float32)
SHORT, REUSE = 72, 4.0  # symbols; and the nats charged there for giving a letter to two
WORTH = 0.015  # the share of a symbol's draws that earns a letter an exact trial
ROWS_A_CALL = 1_000_000  # some milliseconds of work, after which the clock is read


class Crib(NamedTuple):
    """Letters that are somewhere in the plaintext."""

    letters: Ints
    places: Ints
    """Where they could start."""


class Attempt(NamedTuple):
    puzzle: "Puzzle"
    """As it was solved: with its cribs in place."""
    key: Ints
    score: float
    """The log-probability of the passages."""
    odds: Floats
    """(symbols, letters): what one change to the key would add to the score."""
    votes: Floats
    """(symbols, letters): how often each was drawn on the way."""
    sweeps: int


@dataclass(frozen=True, eq=False)
class Puzzle(Shared):
    """A cipher, a prior, and the keys that are allowed."""

    digest: Digest
    prior: CompiledPrior
    allowed: Array
    """(symbols, letters) of booleans."""
    one_to_one: bool
    cribs: Sequence[Crib] = ()

    @cached_property
    def free(self) -> Ints:
        """The symbols that have a choice, rarest first."""
        order = np.argsort(self.digest.counts, kind="stable")
        return np.asarray(order[self.allowed[order].sum(axis=1) > 1], np.uint64)

    @property
    def is_short(self) -> bool:
        """Whether short n-grams prefer many wrong keys, so that each one passed must be scored."""
        return len(self.digest.text) <= SHORT

    def pinned(self, symbols: Ints, letters: Ints) -> Self:
        allowed = self.allowed.copy()
        allowed[symbols] = False
        if self.one_to_one:
            allowed[:, letters] = False
        allowed[symbols, letters] = True
        return replace(self, allowed=allowed)

    def prepare(self) -> None:
        """Count the text, and load the kernels by a search on its first few symbols."""
        _ = self._windows, self.digest.passages
        opening = Digest(self.digest.text[: SHORT + 1], self.digest.symbols)
        replace(self, digest=opening, cribs=()).attempt(1, np.random.default_rng(0), lambda: True)

    def attempt(self, sweeps: int, rng: np.random.Generator, stop: Callable[[], bool]) -> Attempt:
        """Anneal a random key, cutting that short once ``stop()``, and refine it."""
        if self.cribs:
            return self._attempt_with_cribs(sweeps, rng, stop)
        key = (self.allowed + rng.random(self.allowed.shape)).argmax(axis=1).astype(np.uint8)
        votes = np.zeros(self.allowed.shape, np.float32)
        heat = HOT + (COLD - HOT) / sweeps * np.arange(sweeps, dtype=np.float32)
        piece = 1 + ROWS_A_CALL // int(self._windows.starts[-1] + 1)
        trails = []
        for done in range(0, sweeps, piece):
            trail = self._anneal(key, heat[done : done + piece], rng, votes)
            trails += [trail] if self.is_short else []
            if stop():
                sweeps = min(sweeps, done + piece)
                break
        if not self.is_short:
            return self._quenched(key, rng, votes, sweeps)
        keys, size = np.concatenate(trails), len(self.prior.alphabet)
        best = likeliest(self.prior.automaton, self.digest.text, keys, size, REUSE)
        return self._refined(keys[best].copy(), votes > WORTH * sweeps, votes, sweeps)

    def reheat(self, attempt: Attempt, rng: np.random.Generator) -> Attempt:
        """Shake a key enough that neighbouring rare symbols can change together."""
        return self._quenched(attempt.key.copy(), rng, attempt.votes, attempt.sweeps)

    def adopt(self, attempt: Attempt) -> Attempt:
        """An attempt at the other kind of key, made into one of this kind."""
        key = attempt.key.copy()
        strays = ~self.allowed[np.arange(len(key)), key]
        key[strays] = self.allowed[strays].argmax(axis=1)
        worth = attempt.votes > WORTH * attempt.sweeps
        return self._refined(key, worth, attempt.votes, attempt.sweeps)

    def polish(self, attempt: Attempt) -> Attempt:
        """The attempt after every letter has had an exact trial for every symbol."""
        return self._refined(attempt.key.copy(), self.allowed.copy(), attempt.votes, attempt.sweeps)

    def _anneal(self, key: Ints, heat: Floats, rng: np.random.Generator, votes: Floats) -> Ints:
        tables = self.prior.rows, len(self.prior.alphabet), *self._windows, self._bias, self.free
        return anneal(*tables, key, heat * self._mean_count, int(rng.integers(1 << 63)), votes)

    def _quenched(self, key: Ints, rng: np.random.Generator, votes: Floats, sweeps: int) -> Attempt:
        """Only the letters that are drawn as the key cools get an exact trial, which is slow."""
        self._anneal(key, QUENCH, rng, late := np.zeros_like(votes))
        return self._refined(key, late > 0, votes, sweeps)

    def _refined(self, key: Ints, worth: Array, votes: Floats, sweeps: int) -> Attempt:
        odds = self._bias[:, : len(self.prior.alphabet)].astype(float)
        texts = self.prior.automaton, self.digest.passages
        score = refine(*texts, self._bias, self.free, key, self.one_to_one, worth, odds)
        return Attempt(self, key, score, odds, votes, sweeps)

    def _attempt_with_cribs(
        self, sweeps: int, rng: np.random.Generator, stop: Callable[[], bool]
    ) -> Attempt:
        """Solve without the cribs, put each where that leans towards it, and solve again."""
        puzzle, text = replace(self, cribs=()), self.digest.text
        scout = puzzle.attempt(sweeps, rng, stop)
        leaning = np.log(scout.votes / scout.sweeps + 1 / len(self.prior.alphabet))
        for letters, places in self.cribs:
            table = np.where(puzzle.allowed, leaning, -np.inf)
            fits = sum(table[text[places + i], letter] for i, letter in enumerate(letters))
            draw = fits + rng.gumbel(size=len(places))
            if draw.max() == -np.inf:  # the cribs already placed leave this one no room
                return scout._replace(score=IMPOSSIBLE)
            puzzle = puzzle.pinned(text[places[draw.argmax()] :][: len(letters)], letters)
        return puzzle.attempt(sweeps, rng, stop)

    @cached_property
    def _windows(self) -> Windows:
        return self.digest.windows(len(self.prior.rows))

    @cached_property
    def _mean_count(self) -> float:
        entries = np.diff(self._windows.starts)[self.free]
        return float(entries.sum() / len(self.prior.rows) / max(len(entries), 1))

    @cached_property
    def _bias(self) -> Floats:
        bias = np.full((len(self.allowed), self.prior.rows.shape[2]), IMPOSSIBLE, np.float32)
        bias[:, : len(self.prior.alphabet)][self.allowed] = 0
        return bias
