"""Periodic ciphers whose alphabets may be any at all, as in Quagmire III and IV."""

from dataclasses import replace
from functools import partial

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.engines.substitution.search import RestartSearch
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.consensus import consensus
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import MOST_SYMBOLS, Cryptogram
from unpaired.tasks.decipher.families import substitution
from unpaired.tasks.decipher.solution import Reading, Solution
from unpaired.tasks.decipher.steps import Periodic

FAMILY_COST = 7.0  # nats, with the period
FEWEST_ROWS = 30  # letters for each alphabet; fewer do not fix it


def search(source: Cryptogram, contest: Contest) -> Turns:
    """A symbol in each column is a symbol of its own, which makes this a homophonic cipher."""
    cipher, period = source.cipher, source.period
    is_long = len(source.letters) >= FEWEST_ROWS * period
    if period < 2 or not is_long or source.clues.known or len(cipher.symbols) > MOST_SYMBOLS:
        return
    count, places = len(cipher.symbols), np.flatnonzero(cipher.is_symbol)
    sequence = (cipher.sequence == 1).astype(np.int32)  # layout becomes spaces and line ends
    sequence[places] = 2 + np.arange(len(places)) % period * count + cipher.codes(breaks=False)
    pieces = [" ", "\n", *map(str, range(period * count))]
    notation = replace(cipher.notation, split="characters", punctuated=False)
    columned = replace(source, written=Ciphertext(notation, pieces, sequence).without(()))

    columns = [int(cell) // count for cell in columned.cipher.symbols]
    found = substitution.prepared(columned, contest, "homophonic", columns)
    if isinstance(found, RestartSearch):
        solution = partial(_solution, source, columned, contest.rng)
        yield from substitution.turns(found, contest, solution)


def _solution(
    source: Cryptogram, columned: Cryptogram, rng: np.random.Generator, search: RestartSearch
) -> Solution:
    symbols, period, prior = source.cipher.symbols, source.period, search.leader.problem.prior
    if search.has_agreed:
        search.leader.polish(rng)
    key, confidence = consensus(search.leader)
    letters = [*map(str, prior.alphabet.symbols), DOUBT]
    cells = np.array(columned.cipher.symbols, int)
    tableau = np.full((period, len(symbols)), len(letters) - 1)
    tableau.flat[cells] = key[: len(cells)]
    counts = np.bincount(columned.letters, minlength=len(cells))
    cost = FAMILY_COST
    for column in range(period):
        own = np.flatnonzero(cells // len(symbols) == column)
        cost += substitution.key_cost(counts[own], key[own], len(prior.alphabet))
    rows = (substitution.alphabet_of(symbols, [letters[n] for n in row]) for row in tableau)
    name = f"{period} alphabets in turn"
    if written := ", then ".join(filter(None, rows)):
        name += f", A to Z as {written}"
    step = Periodic(name, symbols, letters, tableau.tolist(), list(range(period)))
    plain = key.astype(np.uint8)[columned.cipher.codes(source.has_breaks)[: len(source.codes)]]
    reading = Reading(search.leader.language, prior, plain, 1 - confidence[columned.letters].mean())
    return Solution(source, reading, "periodic", cost, step, is_settled=search.has_agreed)
