"""A substitution cipher, and one restart of simulated annealing on its key."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.core.parallel import Shared
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.kernels.annealing import Windows, anneal
from unpaired.kernels.automaton import IMPOSSIBLE, best_key, hill_climb
from unpaired.priors.compiled import CompiledPrior

Stop = Callable[[], bool]

# A key crystallises in this narrow band of temperatures. Their unit is the symbols' mean count.
START_TEMPERATURE = 0.68
END_TEMPERATURE = 0.48
QUENCH = np.linspace(END_TEMPERATURE, 0, 24, dtype=np.float32)
SHORT_TEXT = 72  # symbols, up to which the annealer's short n-grams prefer many wrong keys
REUSE_PENALTY = 4.0  # nats for giving a letter to two symbols, which would flatter a short text
MIN_DRAW_SHARE = 0.015  # of a symbol's draws, for a letter to earn an exact trial, which is slow
ROWS_A_CALL = 1_000_000  # some milliseconds of work, after which the clock is read
CLEAR_FIT = 0.6  # prose fits about 1, and letters in no order 0
CLEAR_NATS = 3.0  # for each free symbol: about what the choice of a letter can contrive
NO_AFFINITY = np.zeros((0, 0), np.float32)


class Crib(NamedTuple):
    """Letters that are somewhere in the plaintext."""

    letters: Ints
    places: Ints
    """Where they could start."""


class RestartResult(NamedTuple):
    problem: "SubstitutionProblem"
    """As it was solved: with its cribs in place."""
    key: Ints
    score: float
    """The log-probability of the passages."""
    deltas: Floats
    """(symbols, letters): what one change to the key would add to the score."""
    draws: Floats
    """(symbols, letters): how often the Gibbs sampler drew each."""
    sweeps: int

    @property
    def log_likelihood_ratio(self) -> float:
        """Against the same symbols in no order."""
        return self.score - self.problem.cipher.unigram_log_prob

    @property
    def fit(self) -> float:
        """That ratio for each letter, as a share of what is usual in the language."""
        each = self.log_likelihood_ratio / self.problem.cipher.scored
        return float(each / self.problem.prior.mutual_information)

    @property
    def is_clear(self) -> bool:
        """Whether the text reads like the language, by more than a key could contrive."""
        contrived = CLEAR_NATS * len(self.problem.free)
        return self.fit >= CLEAR_FIT and self.log_likelihood_ratio >= contrived


@dataclass(frozen=True, eq=False)
class SubstitutionProblem(Shared):
    """A cipher, a prior, and the keys that are allowed."""

    cipher: CipherCounts
    prior: CompiledPrior
    allowed: Array
    """(symbols, letters) of booleans."""
    one_to_one: bool
    cribs: Sequence[Crib] = ()
    affinity: Floats = field(default_factory=lambda: NO_AFFINITY)
    """(symbols, symbols): nats in favour of two sharing a letter, which guide the annealer."""

    @cached_property
    def free(self) -> Ints:
        """The symbols that have a choice, rarest first."""
        order = np.argsort(self.cipher.unigrams, kind="stable")
        return np.asarray(order[self.allowed[order].sum(axis=1) > 1], np.uint64)

    @property
    def is_short(self) -> bool:
        return len(self.cipher.text) <= SHORT_TEXT

    def pinned(self, symbols: Ints, letters: Ints) -> Self:
        allowed = self.allowed.copy()
        allowed[symbols] = False
        if self.one_to_one:
            allowed[:, letters] = False
        allowed[symbols, letters] = True
        return replace(self, allowed=allowed)

    def prepare(self) -> None:
        """Count the text, and load the kernels by a search on its first few symbols."""
        _ = self._windows, self.cipher.passages
        opening = CipherCounts(self.cipher.text[: SHORT_TEXT + 1], self.cipher.symbols)
        replace(self, cipher=opening, cribs=()).restart(1, np.random.default_rng(0), lambda: True)

    def restart(self, sweeps: int, rng: np.random.Generator, stop: Stop) -> RestartResult:
        """Anneal a random key, cutting that short once ``stop()``, and refine it."""
        if self.cribs:
            return self._restart_with_cribs(sweeps, rng, stop)
        key = (self.allowed + rng.random(self.allowed.shape)).argmax(axis=1).astype(np.uint8)
        draws, visited = np.zeros(self.allowed.shape, np.float32), []
        cooling = (END_TEMPERATURE - START_TEMPERATURE) / sweeps
        schedule = START_TEMPERATURE + cooling * np.arange(sweeps, dtype=np.float32)
        batch = 1 + ROWS_A_CALL // int(self._windows.starts[-1] + 1)
        # Too strong a guide clumps the symbols, and nothing tells how strong, so restarts vary.
        guide = self.affinity * np.float32(rng.random()) if self.affinity.size else NO_AFFINITY
        for done in range(0, sweeps, batch):
            keys = self._anneal(key, schedule[done : done + batch], rng, draws, guide)
            if self.is_short:
                visited.append(keys)
            if stop():
                sweeps = min(sweeps, done + batch)
                break
        if not self.is_short:
            return self.quench(key, draws, sweeps, rng)
        # The last key is no likelier than any other that was passed, so each is scored in full.
        keys, size = np.concatenate(visited), len(self.prior.alphabet)
        best = best_key(self.prior.automaton, self.cipher.text, keys, size, REUSE_PENALTY)
        return self.refine(keys[best], draws, sweeps, draws > MIN_DRAW_SHARE * sweeps)

    def quench(
        self, key: Ints, draws: Floats, sweeps: int, rng: np.random.Generator
    ) -> RestartResult:
        """Cool a key to zero, and refine it among the letters that are drawn on the way."""
        self._anneal(key := key.copy(), QUENCH, rng, late := np.zeros_like(draws))
        return self.refine(key, draws, sweeps, late > 0)

    def refine(self, key: Ints, draws: Floats, sweeps: int, candidates: Array) -> RestartResult:
        """Climb from ``key`` under the whole prior, by the ``candidates`` (symbols, letters)."""
        key, deltas = key.copy(), self._bias[:, : len(self.prior.alphabet)].astype(float)
        given = self.prior.automaton, self.cipher.passages, self.cipher.columns, self._bias
        score = hill_climb(*given, self.free, key, self.one_to_one, candidates.copy(), deltas)
        return RestartResult(self, key, score, deltas, draws, sweeps)

    def adopt(self, other: RestartResult) -> RestartResult:
        """A key of the other kind, made into one of this kind."""
        is_allowed = self.allowed[np.arange(len(other.key)), other.key]
        key = np.where(is_allowed, other.key, self.allowed.argmax(axis=1)).astype(np.uint8)
        candidates = other.draws > MIN_DRAW_SHARE * other.sweeps
        return self.refine(key, other.draws, other.sweeps, candidates)

    def _anneal(
        self,
        key: Ints,
        schedule: Floats,
        rng: np.random.Generator,
        draws: Floats,
        guide: Floats = NO_AFFINITY,
    ) -> Ints:
        tables = self.prior.rows, len(self.prior.alphabet), *self._windows, self.cipher.columns
        temperatures, seed = schedule * self._mean_count, int(rng.integers(1 << 63))
        return anneal(*tables, guide, self._bias, self.free, key, temperatures, seed, draws)

    def _restart_with_cribs(
        self, sweeps: int, rng: np.random.Generator, stop: Stop
    ) -> RestartResult:
        """Solve without the cribs, draw each one's place from that posterior, and solve again."""
        problem, text = replace(self, cribs=()), self.cipher.text
        unguided = problem.restart(sweeps, rng, stop)
        log_posterior = np.log(unguided.draws / unguided.sweeps + 1 / len(self.prior.alphabet))
        for letters, places in self.cribs:
            table = np.where(problem.allowed, log_posterior, -np.inf)
            scores = sum(table[text[places + i], letter] for i, letter in enumerate(letters))
            noisy = scores + rng.gumbel(size=len(places))
            if noisy.max() == -np.inf:  # the cribs already placed leave this one no room
                return unguided._replace(score=IMPOSSIBLE)
            problem = problem.pinned(text[places[noisy.argmax()] :][: len(letters)], letters)
        return problem.restart(sweeps, rng, stop)

    @cached_property
    def _windows(self) -> Windows:
        return self.cipher.windows(len(self.prior.rows))

    @cached_property
    def _mean_count(self) -> float:
        entries = np.diff(self._windows.starts)[self.free]
        return float(entries.sum() / len(self.prior.rows) / max(len(entries), 1))

    @cached_property
    def _bias(self) -> Floats:
        bias = np.full((len(self.allowed), self.prior.rows.shape[2]), IMPOSSIBLE, np.float32)
        bias[:, : len(self.prior.alphabet)][self.allowed] = 0
        return bias
