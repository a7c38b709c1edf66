"""Periodic ciphers over mixed alphabets: one alphabet in several shifts, or several unrelated."""

from dataclasses import replace
from itertools import cycle, islice
from math import lgamma

import numpy as np

from unpaired.core.alphabet import DOUBT
from unpaired.core.arrays import Ints
from unpaired.engines.substitution.search import RestartSearch
from unpaired.kernels import periodic
from unpaired.kernels.lanes import NARROW_LANES
from unpaired.priors.language import Language
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.consensus import consensus
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import MOST_SYMBOLS, Cryptogram
from unpaired.tasks.decipher.families import substitution
from unpaired.tasks.decipher.families.periodic import Setting
from unpaired.tasks.decipher.lettered import Lettered, letterings
from unpaired.tasks.decipher.solution import Reading, Solution
from unpaired.tasks.decipher.steps import Periodic

FAMILY_COST = 7.0  # nats, with the period
MIXINGS = {
    periodic.PLAIN_MIXED: "Quagmire I",
    periodic.CIPHER_MIXED: "Quagmire II",
    periodic.BOTH_ALIKE: "Quagmire III",
    periodic.BOTH_MIXED: "Quagmire IV",
}
SAMPLE = 600  # letters that the annealer reads; the columns' frequencies are from all
STEPS = 12_000
# Nats a letter. The alphabets crystallise between these.
START_TEMPERATURE = 0.05
END_TEMPERATURE = 0.015
TURNS = 200  # bounds the search where time does not
HOPEFUL = 0.15  # nats a letter above frequencies alone, from which a result is worth a climb
FEWEST_ROWS = 40  # letters for each unrelated alphabet; fewer do not fix it


def search_shifted(source: Cryptogram, contest: Contest) -> Turns:
    """Each turn tries every type, in the likeliest language and in one of the others."""
    if source.period < 2 or source.clues.known:
        return
    pairs = [
        (len(source.letters) * np.log(len(each.ring)) + cost, each, language)
        for each in letterings(source)
        for language, cost in zip(each.languages, each.costs, strict=True)
        if len(each.ring) <= NARROW_LANES
    ]
    ranked = [pair[1:] for pair in sorted(pairs, key=lambda pair: pair[0])]
    for other in islice(cycle(ranked), TURNS):
        for lettered, language in dict.fromkeys([ranked[0], other]):
            for mixing in MIXINGS:
                if contest.is_over:
                    return
                if solution := _anneal(lettered, language, mixing, contest):
                    contest.offer(solution)
        yield


def _anneal(
    lettered: Lettered, language: Language, mixing: int, contest: Contest
) -> Solution | None:
    source, size, period = lettered.source, len(lettered.ring), lettered.source.period
    prior, plain = source.prior(language), Setting(lettered, "", np.zeros((0, size)), period)
    numbers, columns = lettered.numbers(prior), plain.ticks % period
    cells = (columns * len(numbers) + lettered.text).astype(np.uint32)
    counts = np.bincount(cells, minlength=period * len(numbers)).reshape(period, -1)[:, :size]
    cells, log_shares = cells[:SAMPLE], lettered.log_shares[lettered.languages.index(language)]
    temperatures = len(cells) * np.linspace(START_TEMPERATURE, END_TEMPERATURE, STEPS)
    given = lettered.quadgrams(prior, SAMPLE), cells, counts.astype(np.float32), numbers, log_shares
    score, alphabets, shifts = periodic.anneal_alphabets(*given, mixing, temperatures, contest.rng)
    if contest.leader and score / len(cells) < HOPEFUL - prior.entropies[0]:
        return None

    # A key is the two alphabets and the shifts, end to end.
    def tableau_of(key: Ints) -> Ints:
        places, letters, shifts = np.split(key.astype(int), [size, 2 * size])
        return np.asarray(letters[(places - shifts[:, None]) % size], np.uint8)

    def decipher(keys: Ints) -> Ints:
        rows = np.arange(period)[None]
        return np.vstack([replace(plain, tableau=tableau_of(key)).decipher(rows) for key in keys])

    start = np.append(alphabets, shifts)
    key, reading = lettered.climb(start, lambda key: _near(key, size, mixing), decipher, language)
    tableau = tableau_of(key)
    step = replace(plain, tableau=tableau).step(_name(lettered, mixing, key), np.arange(period))
    cost = lgamma(size + 1) * (1 + (mixing == periodic.BOTH_MIXED)) + period * np.log(size)
    cost += FAMILY_COST + lettered.ring.cost
    return Solution(source, reading, "periodic", cost, step)


def _near(key: Ints, size: int, mixing: int) -> Ints:
    """The keys with two letters swapped in a mixed alphabet, or with one shift changed."""
    (a, b), near = np.triu_indices(size, 1), []
    sides = {periodic.PLAIN_MIXED: [size], periodic.BOTH_MIXED: [0, size]}.get(mixing, [0])
    for side in sides:
        swapped, rows = np.tile(key, (len(a), 1)), np.arange(len(a))
        swapped[rows, side + a], swapped[rows, side + b] = key[side + b], key[side + a]
        if mixing == periodic.BOTH_ALIKE:
            swapped[:, size : 2 * size] = np.argsort(swapped[:, :size], axis=1)
        near.append(swapped)
    for place in range(2 * size, len(key)):
        near.append(np.tile(key, (size, 1)))
        near[-1][:, place] = np.arange(size)
    return np.vstack(near)


def _name(lettered: Lettered, mixing: int, key: Ints) -> str:
    """The keyword is what stands under the plain alphabet's first letter, row by row."""
    ring, size = lettered.ring, len(lettered.ring)
    places, plain, shifts = np.split(key.astype(int), [size, 2 * size])
    cipher, first = np.argsort(places), int(plain.argmin())

    def spelled(numbers: Ints) -> str:
        return "".join(ring.letters[number] for number in numbers).upper()

    name = f"{MIXINGS[mixing]}, key {spelled(cipher[(first + shifts) % size])}"
    alphabets = f"plain alphabet {spelled(np.roll(plain, -first))}"
    return f"{name}, {alphabets}, cipher alphabet {spelled(np.roll(cipher, -places[0]))}"


def search_unrelated(source: Cryptogram, contest: Contest) -> Turns:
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

    def solution(search: RestartSearch) -> Solution:
        return _unrelated(source, columned, search)

    if search := substitution.prepared(columned, contest, "homophonic"):
        yield from substitution.turns(search, contest, solution)


def _unrelated(source: Cryptogram, columned: Cryptogram, search: RestartSearch) -> Solution:
    symbols, period, prior = source.cipher.symbols, source.period, search.leader.problem.prior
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
    name = ", ".join([f"{period} unrelated alphabets", *filter(None, rows)])
    step = Periodic(name, symbols, letters, tableau.tolist(), list(range(period)))
    plain = key.astype(np.uint8)[columned.cipher.codes(source.has_breaks)[: len(source.codes)]]
    reading = Reading(search.leader.language, prior, plain, 1 - confidence[columned.letters].mean())
    return Solution(source, reading, "periodic", cost, step, is_settled=search.has_agreed)
