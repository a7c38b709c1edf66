"""Transpositions of letters that are plain or in an affine cipher, as their frequencies show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import transposition
from unpaired.kernels.scoring import Quadgrams, quick_score
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.language import Language
from unpaired.tasks.decipher.along import SOME_DOUBTS
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.families import affine, routes
from unpaired.tasks.decipher.fluency import WORST_GAIN, log_probs_of
from unpaired.tasks.decipher.lettered import Lettered
from unpaired.tasks.decipher.solution import Reading, Solution
from unpaired.tasks.decipher.steps import ROUTES, Transposition

# How far the letters' frequencies may fall short of the language's, in nats and nats a letter.
MARGIN = 6.0
MARGIN_A_LETTER = 0.1
SHORTEST = 8  # letters; fewer are an anagram of too much
WIDEST = (15, 20, 25, 30, 30, 30, 30, 30)  # columns, in each turn; each anneals twice as long
FEWEST_ROWS = 3
SAMPLE = 400  # letters that keys of different widths are compared on
DEPTH = 40  # rows that tell whether two columns are neighbours
STEPS = 25  # in the first turn, for each pair of columns
# In nats times the root of the number of rows, as is the noise in a pair of columns' score.
TEMPERATURES = (1.6, 0.5)
GRID_TEMPERATURES = (0.6, 0.1)  # likewise, with the number of letters
MOST_ROWS = 24  # that are put in order; the joins between more do not tell them apart
CLIMB_SAMPLE = 2000  # letters, unless a key orders long runs of them


@dataclass(frozen=True, eq=False)
class Anagram:
    """A text whose letters are known, in a language, and whose order is not."""

    lettered: Lettered
    language: Language
    table: Ints
    """What each of the cipher's numbers stands for."""

    @cached_property
    def text(self) -> Ints:
        return np.asarray(self.table[self.lettered.places[routes.movable(self.lettered.source)]])

    @cached_property
    def prior(self) -> CompiledPrior:
        return self.lettered.source.prior(self.language)

    def is_hopeful(self, step: Transposition) -> bool:
        """Whether the text in that order is likelier than in none."""
        return self.score(step) > self._orderless

    def score(self, step: Transposition) -> float:
        plain = routes.start_of(self._numbered, step, SAMPLE)
        return quick_score(self._quadgrams, plain) - routes.cost_of(step)

    def linked(
        self, route: str, width: int, effort: int, rng: np.random.Generator
    ) -> Transposition:
        """The order of columns in which neighbours make the likeliest bigrams."""
        noise = np.sqrt(min(len(self.text) // width, DEPTH))
        temperatures = noise * np.linspace(*TEMPERATURES, effort * STEPS * width**2)
        given = self._numbered, ROUTES[route], rng.permutation(width), _bigrams(self.prior), DEPTH
        key = transposition.anneal_links(*given, temperatures, rng)[1]
        return Transposition(route, width, key.tolist(), self.lettered.source.has_breaks)

    def annealed(
        self, start: Transposition, effort: int, rng: np.random.Generator
    ) -> Transposition:
        """The same for any route, by reading the whole text under each key."""
        text, key = self._numbered, np.array(start.key)
        count = min(len(text), len(self.lettered.text) if start.route == "downwards" else SAMPLE)
        noise = np.sqrt(min(count, SAMPLE))
        temperatures = noise * np.linspace(*GRID_TEMPERATURES, effort * STEPS * len(key) ** 2 // 2)
        given = text, ROUTES[start.route], start.width, key, count, self._quadgrams
        return replace(start, key=transposition.anneal_order(*given, temperatures, rng)[1].tolist())

    def settled(self, step: Transposition) -> tuple[Transposition, Reading]:
        """The best key near this one under the whole prior, and its text."""
        source = self.lettered.source
        count = len(self.text) if source.is_whole else len(source.codes)

        def decipher(keys: Ints) -> Ints:
            most = count if step.route == "downwards" else min(count, CLIMB_SAMPLE)
            return routes.starts_of(self.text, step, keys, most)

        near = partial(routes.neighbours, step)
        key, reading = self.lettered.climb(np.array(step.key), near, decipher, self.language)
        step = replace(step, key=key.tolist())
        if step.route == "blocks":
            rivals = [step, replace(step, route="whole blocks")]
            plains = np.array([routes.start_of(self.text, rival, count) for rival in rivals])
            step = rivals[self.lettered.scores(plains, reading.language).argmax()]
        plain = routes.start_of(self.text, step, count)
        is_break = plain == len(self.lettered.ring)
        plain = plain[~(is_break & np.append(False, is_break[:-1]))]
        # Keys that only move the text along by a letter or two disagree everywhere, yet both read.
        plain, doubt = self.lettered.numbers(reading.prior)[plain], min(reading.doubt, SOME_DOUBTS)
        return step, reading._replace(plain=plain, doubt=doubt)

    @cached_property
    def _numbered(self) -> Ints:
        return np.asarray(self.lettered.numbers(self.prior)[self.text])

    @cached_property
    def _quadgrams(self) -> Quadgrams:
        return self.lettered.quadgrams(self.prior, SAMPLE)

    @cached_property
    def _orderless(self) -> float:
        return float(np.log(self.prior.frequencies)[self._numbered[:SAMPLE]].sum())


def search(source: Cryptogram, contest: Contest, insist: bool = False) -> Turns:
    choices = affine.keys_for(source)
    if not choices or (len(source.letters) < SHORTEST and not insist):
        return
    keys = max(choices, key=lambda keys: keys.evidence.max())
    if keys.evidence.max() < -MARGIN - MARGIN_A_LETTER * len(source.letters) and not insist:
        return
    at, key = map(int, np.unravel_index(keys.evidence.argmax(), keys.evidence.shape))
    anagram = Anagram(keys.lettered, keys.lettered.languages[at], keys.tables[key])
    table, names = keys.table_of(key), keys.names_of(key)

    def offer(step: Transposition) -> Transposition:
        step, reading = anagram.settled(step)
        cost = routes.cost_of(step) + keys.costs[key] + keys.lettered.ring.cost
        contest.offer(Solution(source, reading, "transposition", cost, step, table, names))
        return step

    best = -np.inf
    for turn in range(len(WIDEST)):
        for step in _candidates(anagram, turn, contest.rng):
            score = anagram.score(step)
            if score > best and (anagram.is_hopeful(step) or (insist and best == -np.inf)):
                best = score
                for rival in _with_rows_ordered(anagram, offer(step), contest.rng):
                    offer(rival)
            if contest.is_over:
                return
        # A longer search cannot better a text that is short, or that reads already.
        if turn and (len(source.letters) < routes.FEWEST_LETTERS or contest.lead > 0):
            return
        yield


def _candidates(anagram: Anagram, turn: int, rng: np.random.Generator) -> Iterator[Transposition]:
    length, effort, source = len(anagram.text), 2**turn, anagram.lettered.source
    if turn == 0:
        for width in range(2, min(MOST_ROWS, length // FEWEST_ROWS) + 1):
            down = Transposition("downwards", width, list(range(width)), source.has_breaks)
            if width**2 < length and anagram.is_hopeful(down):
                yield anagram.annealed(down, effort, rng)
        yield max(routes.unkeyed(length, source.has_breaks), key=anagram.score)
    for width in range(2, min(WIDEST[turn], length // FEWEST_ROWS) + 1):
        yield anagram.linked("columns", width, effort, rng)
        yield anagram.linked("blocks", width, effort, rng)
    if turn:
        for grid in routes.grids(length, source.has_breaks):
            yield anagram.annealed(grid, effort // 2, rng)


def _with_rows_ordered(
    anagram: Anagram, step: Transposition, rng: np.random.Generator
) -> Iterator[Transposition]:
    """Keys with the same rows in another order. Rows that read well may still be out of turn."""
    rows, length = -(-len(anagram.text) // step.width), len(anagram.text)
    if not 1 < rows <= MOST_ROWS or step.route not in ("columns", "blocks"):
        return
    if step.route == "columns" and step.key == sorted(step.key):
        for width in {rows, round(length / step.width)} - {1}:
            start = replace(step, route="downwards", width=width, key=list(range(width)))
            yield anagram.annealed(start, 1, rng)
    elif length % step.width == 0:
        route = "grid columns" if step.route == "columns" else "grid rows"
        rival = anagram.annealed(replace(step, route=route, key=[*step.key, *range(rows)]), 1, rng)
        if anagram.score(rival) > anagram.score(step):
            yield rival


@lru_cache(8)
def _bigrams(prior: CompiledPrior) -> Floats:
    """(letters, letters): the nats that a letter gains from the one before it."""
    size = len(prior.alphabet)
    pairs = np.indices((size, size), np.uint8).reshape(2, -1).T.copy()
    gains = log_probs_of(prior, pairs)[:, 1].reshape(size, size) - np.log(prior.frequencies)
    return np.asarray(gains.clip(min=WORST_GAIN))
