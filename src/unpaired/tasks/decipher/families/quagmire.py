"""Periodic ciphers in which a mixed alphabet slides against a straight one: Quagmire I and II."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import lgamma

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels.lanes import NARROW_LANES
from unpaired.kernels.periodic import anneal_alphabets
from unpaired.priors.language import Language
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.families.periodic import Setting
from unpaired.tasks.decipher.lettered import Lettered, letterings
from unpaired.tasks.decipher.solution import Solution

CIPHER, PLAIN = 0, 1  # which alphabet is the mixed one
FAMILY_COST = 7.0  # nats, with the period
SAMPLE = 600  # letters that the annealer reads; the columns' frequencies are from all
STEPS = 4000
# Nats a letter: a plain alphabet crystallises between these, and a cipher alphabet does not melt.
TEMPERATURES = {PLAIN: (0.04, 0.02), CIPHER: (0.02, 0.008)}
BEAM = 300  # sets of shifts; the first three columns have 676, and more soon tell them apart
STARTS = 2  # of the best of those, which are annealed
LANGUAGES_A_TURN = 4
HOPEFUL = 0.15  # nats a letter above frequencies alone, from which a result is worth a climb
LEAST_SHARE = 1e-3  # of a letter, so that a name does not rule out the right shift


@dataclass(frozen=True, eq=False)
class Quagmire:
    """A key is each cipher letter's place, the plain alphabet and the shifts, end to end."""

    lettered: Lettered
    language: Language
    period: int

    def anneal(self, side: int, start: Ints, rng: np.random.Generator) -> tuple[float, Ints]:
        """The nats a letter that a key gains over frequencies alone, and the key."""
        lettered, cells = self.lettered, self._cells[:SAMPLE]
        prior = lettered.source.prior(self.language)
        alphabets = np.tile(np.arange(len(start), dtype=np.uint8), (2, 1))
        alphabets[side] = start
        table, numbers = lettered.quadgrams(prior, SAMPLE), lettered.numbers(prior)
        temperatures = len(cells) * np.linspace(*TEMPERATURES[side], STEPS)
        given = table, cells, self._counts, numbers, self._log_shares, alphabets, side
        score, found, shifts = anneal_alphabets(*given, temperatures, rng)
        return score / len(cells) + prior.entropies[0], np.append(found, shifts)

    def likely_places(self) -> list[Ints]:
        """Starts for a mixed cipher alphabet, which annealing alone seldom finds.

        A beam search adds one column's shift at a time. The counts are Poisson, and each cipher
        letter's place is summed out by itself, so that no alphabet need be chosen until the end.
        """
        size = len(self.lettered.ring)
        shift, place = np.ogrid[:size, :size]
        shares = np.exp(self._log_shares)[(place - shift) % size].clip(min=LEAST_SHARE)
        beliefs, scores = np.zeros((size, 1, size)), np.zeros(1)  # (letters, beam, places)
        for column, counts in enumerate(self._counts):
            expected = counts.sum() * shares[: size if column else 1]
            fits = counts[:, None, None] * np.log(expected) - expected  # (letters, shifts, places)
            fits -= fits.max(axis=(1, 2), keepdims=True)
            masses = np.exp(beliefs) @ np.exp(fits).transpose(0, 2, 1)
            totals = scores[:, None] + np.log(masses + 1e-300).sum(axis=0)
            kept, shifts = np.divmod(np.argsort(-totals, axis=None)[:BEAM], totals.shape[1])
            beliefs = beliefs[:, kept] + fits[:, shifts]
            tops = beliefs.max(axis=2, keepdims=True)
            beliefs, scores = beliefs - tops, scores[kept] + tops.sum(axis=(0, 2))
        return [_assigned(beliefs[:, at]) for at in range(STARTS)]

    def solution(self, side: int, key: Ints) -> Solution:
        lettered, size = self.lettered, len(self.lettered.ring)
        key, reading = lettered.climb(key, partial(self._near, side), self._decipher, self.language)
        step = self._setting(key).step(self._name(side, key), np.arange(self.period))
        cost = FAMILY_COST + lettered.ring.cost + lgamma(size + 1) + self.period * np.log(size)
        return Solution(lettered.source, reading, "periodic", cost, step)

    @cached_property
    def _blank(self) -> Setting:
        return Setting(self.lettered, "Quagmire", np.zeros((0, 0), np.uint8), self.period)

    @cached_property
    def _cells(self) -> Ints:
        columns = self._blank.ticks % self.period
        return np.asarray(columns * len(self._log_shares) + self.lettered.text, np.uint32)

    @cached_property
    def _counts(self) -> Floats:
        counts = np.bincount(self._cells, minlength=self.period * len(self._log_shares))
        return counts.reshape(self.period, -1)[:, : len(self.lettered.ring)].astype(np.float32)

    @property
    def _log_shares(self) -> Floats:
        return np.asarray(self.lettered.log_shares[self.lettered.languages.index(self.language)])

    def _parts(self, key: Ints) -> list[Ints]:
        size = len(self.lettered.ring)
        return np.split(key.astype(int), [size, 2 * size])

    def _setting(self, key: Ints) -> Setting:
        places, plain, shifts = self._parts(key)
        tableau = plain[(places - shifts[:, None]) % len(plain)]
        return replace(self._blank, tableau=tableau.astype(np.uint8))

    def _decipher(self, keys: Ints) -> Ints:
        size = len(self.lettered.ring)
        places, plain, shifts = np.split(keys.astype(int), [size, 2 * size], axis=1)
        meanings = np.tile(np.arange(len(self._log_shares)), (len(keys), self.period, 1))
        slid = (places[:, None] - shifts[..., None]) % size
        meanings[..., :size] = np.take_along_axis(plain[:, None], slid, axis=2)
        return meanings.reshape(len(keys), -1).astype(np.uint8).take(self._cells, axis=1)

    def _near(self, side: int, key: Ints) -> Ints:
        """The keys with two letters swapped in the mixed alphabet, or with one shift changed."""
        size = len(self.lettered.ring)
        a, b = np.add(np.triu_indices(size, 1), side * size)
        swapped, rows = np.tile(key, (len(a), 1)), np.arange(len(a))
        swapped[rows, a], swapped[rows, b] = key[b], key[a]
        columns, shifts = np.indices((self.period, size)).reshape(2, -1)
        slid = np.tile(key, (len(shifts), 1))
        slid[np.arange(len(slid)), 2 * size + columns] = shifts
        return np.vstack([swapped, slid])

    def _name(self, side: int, key: Ints) -> str:
        """The keyword is what stands under the plain alphabet's A, row by row."""
        places, plain, shifts = self._parts(key)
        cipher, first = np.argsort(places), plain.argmin()
        mixed = np.roll(plain, -first) if side == PLAIN else np.roll(cipher, -places[0])
        word, alphabet = (
            "".join(self.lettered.ring.letters[number] for number in numbers).upper()
            for numbers in (cipher[(first + shifts) % len(plain)], mixed)
        )
        return f"Quagmire {'I' if side == PLAIN else 'II'}, key {word}, alphabet {alphabet}"


def search(source: Cryptogram, contest: Contest) -> Turns:
    """Each turn tries the likeliest language again, and a few of the others."""
    if source.period < 2 or source.clues.known:
        return
    costs = {
        Quagmire(each, language, source.period): len(source.letters) * np.log(len(each.ring)) + cost
        for each in letterings(source)
        for language, cost in zip(each.languages, each.costs, strict=True)
        if len(each.ring) <= NARROW_LANES
    }
    ranked = sorted(costs, key=costs.__getitem__)
    for first in range(0, max(len(ranked), 4 * LANGUAGES_A_TURN), LANGUAGES_A_TURN):
        for quagmire in dict.fromkeys([*ranked[:1], *ranked[first : first + LANGUAGES_A_TURN]]):
            starts = [
                (PLAIN, contest.rng.permutation(len(quagmire.lettered.ring))) for _ in range(2)
            ]
            for side, start in [*starts, *((CIPHER, each) for each in quagmire.likely_places())]:
                gain, key = quagmire.anneal(side, start, contest.rng)
                if gain >= HOPEFUL:
                    contest.offer(quagmire.solution(side, key))
                if contest.is_over:
                    return
        yield


def _assigned(beliefs: Floats) -> Ints:
    """A place for each letter, the surest first."""
    places, odds = np.full(len(beliefs), -1), np.exp(beliefs)
    for cell in np.argsort(-odds / odds.sum(axis=1, keepdims=True), axis=None):
        letter, place = divmod(cell, len(beliefs))
        if places[letter] < 0 and place not in places:
            places[letter] = place
    return places
