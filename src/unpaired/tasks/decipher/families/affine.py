"""Affine ciphers, such as Caesar's and Atbash: letter x is written as ax + b."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import gcd

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.priors.forms import in_form
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.lettered import GLANCE, Lettered, letterings
from unpaired.tasks.decipher.solution import Solution

# Nats, for how seldom a key is of each sort.
PLAIN_COST = 2.0
ATBASH_COST = 3.0
SHIFT_COST = 1.0
OTHER_COST = 3.0
# How far the letters' frequencies may fall short of the language's, in nats and nats a letter.
MARGIN = 14.0
MARGIN_A_LETTER = 0.15
FINALISTS = 2  # languages whose whole prior is read


@dataclass(frozen=True, eq=False)
class AffineKeys:
    """Those that agree with what is known."""

    lettered: Lettered

    @cached_property
    def keys(self) -> list[tuple[int, int]]:
        """Each one's a and b."""
        keys, tables = _every_key(len(self.lettered.ring))
        return [key for key, fits in zip(keys, self._agree(tables), strict=True) if fits]

    @cached_property
    def tables(self) -> Ints:
        """(keys, numbers): what each of the cipher's numbers stands for."""
        tables = _every_key(size := len(self.lettered.ring))[1]
        tables = tables[self._agree(tables)]
        fixed = np.arange(size, size + 1 + len(self.lettered.others), dtype=np.uint8)
        return np.hstack([tables, np.tile(fixed, (len(tables), 1))])

    @cached_property
    def costs(self) -> Floats:
        size = len(self.lettered.ring)
        a, b = np.array(self.keys).reshape(-1, 2).T
        sorts = [(a == 1) & (b == 0), a == 1, (a == size - 1) & (b == a)]
        costs = [PLAIN_COST, SHIFT_COST + np.log(size), ATBASH_COST]
        return np.select(sorts, costs, OTHER_COST + np.log(len(_every_key(size)[0])))

    @cached_property
    def evidence(self) -> Floats:
        """(languages, keys): the nats by which frequencies alone put each ahead of chance."""
        lettered = self.lettered
        seen = np.bincount(lettered.text, minlength=self.tables.shape[1])
        counts = seen[np.argsort(self.tables, axis=1)]
        fits = lettered.log_shares @ counts.T - lettered.source.letters_by_chance
        return np.asarray(fits - self.costs - lettered.costs[:, None])

    def table_of(self, key: int) -> dict[str, str]:
        ring = self.lettered.ring
        letters = [ring.letters[number] for number in self.tables[key, : len(ring)]]
        return {**dict(zip(ring.symbols, letters, strict=True)), **ring.signs}

    def names_of(self, key: int) -> tuple[str, ...]:
        (a, b), ring = self.keys[key], self.lettered.ring
        if a == 1:
            name = f"Caesar, shift {b}" if b else ""
        else:
            name = "Atbash" if a == b == len(ring) - 1 else f"affine, {a}x + {b}"
        return name, ring.name

    def _agree(self, tables: Ints) -> Ints:
        ring, fits = self.lettered.ring, np.ones(len(tables), bool)
        letters = list(ring.letters)
        for symbol, letter in self.lettered.source.clues.known.items():
            spellings = [s for s in (letter.lower(), in_form(letter, "letters")) if s in letters]
            if symbol not in ring.symbols or not spellings:
                return np.zeros_like(fits)
            fits &= tables[:, ring.symbols.index(symbol)] == letters.index(spellings[0])
        return fits


def keys_for(source: Cryptogram) -> list[AffineKeys]:
    return [keys for keys in map(AffineKeys, letterings(source)) if keys.keys]


def could_be(source: Cryptogram) -> bool:
    """Whether the letters' frequencies allow it, in which case they do in any order."""
    return any(keys.evidence.max() >= _least(source) for keys in keys_for(source))


def search(source: Cryptogram, contest: Contest, insist: bool = False) -> Turns:
    least = _least(source)
    for keys in keys_for(source):
        lettered = keys.lettered
        is_likely = keys.evidence >= (min(least, keys.evidence.max()) if insist else least)
        is_likely |= bool(source.clues.cribs) & is_likely.any(axis=1, keepdims=True)
        glimpses, glances = keys.tables[:, lettered.text[:GLANCE]], {}
        for at in np.flatnonzero(is_likely.any(axis=1)).tolist():
            scores = lettered.scores(glimpses[is_likely[at]], lettered.languages[at].sketch)
            glances[at] = (scores - keys.costs[is_likely[at]]).max() - lettered.costs[at]
        for at in sorted(glances, key=glances.__getitem__, reverse=True)[:FINALISTS]:
            if glances[at] >= max(glances.values()) - MARGIN:
                contest.offer(_best(keys, np.flatnonzero(is_likely[at]), at))
    yield from ()


def _least(source: Cryptogram) -> float:
    return -MARGIN - MARGIN_A_LETTER * len(source.letters)


def _best(keys: AffineKeys, among: Ints, at: int) -> Solution:
    lettered, language = keys.lettered, keys.lettered.languages[at]
    plains = keys.tables[among].take(lettered.text, axis=1)
    scores = lettered.scores(plains, language) - keys.costs[among]
    key = among[scores.argmax()]
    reading, cost = lettered.reading(plains, scores, language), keys.costs[key] + lettered.ring.cost
    table, names = keys.table_of(key), keys.names_of(key)
    return Solution(lettered.source, reading, "affine", cost, table=table, names=names)


@cache
def _every_key(size: int) -> tuple[list[tuple[int, int]], Ints]:
    """With the table that undoes each."""
    keys = [(a, b) for a in range(1, size) if gcd(a, size) == 1 for b in range(size)]
    a, b = np.array(keys).T[..., None]
    return keys, np.argsort((a * np.arange(size) + b) % size, axis=1).astype(np.uint8)
