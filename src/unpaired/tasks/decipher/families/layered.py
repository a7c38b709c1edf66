"""A transposition on top of a simple substitution.

The order comes first: whatever the substitution, the right order has the most repeated bigrams
and trigrams. The substitution is then solved, and its letters confirm the order.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from unpaired.core.arrays import Ints
from unpaired.engines.substitution.search import RestartSearch
from unpaired.kernels import transposition
from unpaired.tasks.decipher.alphabets import Ring
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.families import routes, substitution
from unpaired.tasks.decipher.families.transposition import Anagram
from unpaired.tasks.decipher.lettered import Lettered
from unpaired.tasks.decipher.solution import Solution
from unpaired.tasks.decipher.steps import ROUTES, Reversal, Transposition

SHORTEST = 120  # letters; fewer have too few repeats
MOST_SYMBOLS = 48  # more than any alphabet that a simple cipher has
WIDEST = (8, 10, 12, 14, 16, 16)  # columns, in each turn; each anneals twice as long
SAMPLE = 800  # letters
STEPS = 25  # in the first turn, for each pair of columns
SHUFFLES = 40  # for the mean and spread of the repeats in a text with no order
TEMPERATURES = (1.2, 0.4)  # in those standard deviations
SIGNIFICANT = 1.0  # standard deviations beyond what the best of so many keys has by luck
IN_ORDER = 8.0  # standard deviations, past which a text is likely in order as it is, and so waits
GLIMPSE = 2  # turns in which a substitution must read, if the order is right
REVERSAL_COST = 2.0  # nats


class _Repeats:
    """A text's repeats in each order, in standard deviations above those of a shuffled one."""

    def __init__(self, source: Cryptogram, rng: np.random.Generator) -> None:
        self.text, self.moves_layout = routes.movable(source).astype(np.uint8), source.has_breaks
        self.count, symbols = min(len(self.text), SAMPLE), int(self.text.max()) + 1
        self._seen = np.zeros((symbols + 1, symbols, symbols), np.uint16)
        shuffles = (rng.choice(self.text, self.count, replace=False) for _ in range(SHUFFLES))
        shuffled = [transposition.repeats(text, self._seen) for text in shuffles]
        self._mean, self._spread = np.mean(shuffled), max(float(np.std(shuffled)), 1.0)
        self.as_given = self._sigmas(self.text[: self.count])

    def surprise(self, step: Transposition) -> float:
        """Less what the best of so many keys has by luck."""
        sigmas = self._sigmas(routes.start_of(self.text, step, self.count))
        return sigmas - float(np.sqrt(2 * routes.cost_of(step)))

    def candidates(self, turn: int, rng: np.random.Generator) -> Iterator[Transposition]:
        if turn == 0:
            yield from routes.unkeyed(len(self.text), self.moves_layout)
        for width in range(2, WIDEST[turn] + 1):
            temperatures = self._spread * np.linspace(*TEMPERATURES, 2**turn * STEPS * width**2)
            for route in ("columns", "blocks"):
                given = self.text, ROUTES[route], width, rng.permutation(width), self.count, None
                key = transposition.anneal_order(*given, temperatures, rng)[1]
                yield Transposition(route, width, key.tolist(), self.moves_layout)

    def _sigmas(self, text: Ints) -> float:
        return float(transposition.repeats(text, self._seen) - self._mean) / self._spread


def search(source: Cryptogram, contest: Contest) -> Turns:
    is_simple = source.period == 1 and len(source.cipher.symbols) <= MOST_SYMBOLS
    if not is_simple or len(source.letters) < SHORTEST:
        return
    repeats = _Repeats(source, contest.rng)
    best = max(repeats.as_given, SIGNIFICANT)
    if repeats.as_given > IN_ORDER:
        yield
    for turn in range(len(WIDEST)):
        found = []
        for step in repeats.candidates(turn, contest.rng):
            found.append((repeats.surprise(step), step))
            if contest.is_over:
                return
        surprise, step = max(found, key=lambda each: each[0])
        if surprise > best:
            best = surprise
            yield from _substitute(source, step, contest)
        elif turn and (contest.lead > 0 or best == repeats.as_given):
            return
        yield


def _substitute(source: Cryptogram, step: Transposition, contest: Contest) -> Turns:
    """Solve the substitution in that order, or in its reverse, which has the same repeats."""
    for languages in dict.fromkeys([1, len(source.languages)]):  # the first by itself is quicker
        view = replace(source, languages=source.languages[:languages])
        view = view.after(step, routes.cost_of(step))
        for each in view, view.after(Reversal(by_word=False), REVERSAL_COST):
            if (found := _glimpse(each, contest)) and found.is_promising:
                yield from substitution.search_view(_confirmed(source, step, found), contest)
                return
            if contest.is_over:
                return


def _glimpse(view: Cryptogram, contest: Contest) -> Solution | None:
    if not isinstance(search := substitution.prepared(view, contest, "simple"), RestartSearch):
        return None
    for _ in islice(search.rounds(contest.clock, contest.rng, contest.jobs), GLIMPSE):
        if search.leader.best.is_clear:
            break
    return substitution.solution_of(view, search) if search.has_key else None


def _confirmed(source: Cryptogram, step: Transposition, found: Solution) -> Cryptogram:
    """The cipher in the order that reads best with the letters that were found."""
    symbols, language = source.cipher.symbols, found.reading.language
    if found.source.steps[-1] is not step or found.reading.prior is not source.prior(language):
        return found.source
    ring = Ring([str(found.table[symbol]) for symbol in symbols], symbols)
    same = np.arange(len(symbols) + 1, dtype=np.uint8)
    step, reading = Anagram(Lettered(source, ring, [language]), language, same).settled(step)
    view = replace(source, languages=found.source.languages, doubt=reading.doubt)
    return view.after(step, routes.cost_of(step))
