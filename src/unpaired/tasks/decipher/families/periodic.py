"""Periodic ciphers over a known tableau: Vigenère, Beaufort, Porta and their kin, and autokeys.

Letter frequencies rank the tableaux and periods. The keys of the best few are then annealed.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from unpaired.core.arrays import Floats, Ints
from unpaired.kernels import periodic
from unpaired.priors.language import Language
from unpaired.tasks.decipher.contest import Contest, Turns
from unpaired.tasks.decipher.cryptogram import Cryptogram
from unpaired.tasks.decipher.fluency import log_probs_of
from unpaired.tasks.decipher.lettered import Lettered, letterings
from unpaired.tasks.decipher.solution import Reading, Solution
from unpaired.tasks.decipher.steps import Periodic

FAMILY_COST = 3.0  # nats
# Each tableau, whether the key goes on with the plaintext, and the nats for how seldom it is used.
SYSTEMS = [
    ("Vigenère", False, 0.5),
    ("Beaufort", False, 2.0),
    ("Porta", False, 4.0),
    ("Vigenère", True, 2.0),
    ("Beaufort", True, 4.0),
    ("variant Beaufort", True, 4.0),
]
COUNTED_LAYOUT_COST = 2.0  # for a key that moves on at spaces too, as a careless program's does
RENAMING_COST = 2.0  # for calling a Vigenère key by another name
SAMPLE = 1200  # letters to search on: 30 for each letter of the longest key
MARGIN = 16.0  # nats that frequencies may leave a setting behind chance, and context make up
# Nats of unevenness, past which a cipher is likely not periodic and waits, or is hardly so at all.
SOMEWHAT_UNEVEN = 1.0
UNEVEN = 10.0
SETTINGS_A_TURN = (4, 12, 32)
TEMPERATURES = np.array([2, 2, 1.5, 1.5, 1, 1, 0.5, 0, 0])
LETTERS_A_SETTING = 240  # a text shorter than this gets several restarts
RUNNERS_UP = 2  # letters for each place of the key, which are tried under the whole prior
CRIB_PLACES = 3  # the likeliest, each of which gets a search


@dataclass(frozen=True, eq=False)
class Setting:
    """All of a periodic cipher but its key."""

    lettered: Lettered
    name: str
    tableau: Ints
    period: int
    autokey: bool = False
    counts_layout: bool = False
    cost: float = 0.0

    @property
    def identity(self) -> Hashable:
        return self.lettered.ring, self.name, self.period, self.autokey, self.counts_layout

    @cached_property
    def ticks(self) -> Ints:
        return _ticks(self.lettered, self.counts_layout)

    def decipher(self, keys: Ints, count: int | None = None) -> Ints:
        text, keys = self.lettered.text[:count], keys.astype(np.uint8)
        return periodic.decipher(self.tableau, text, self.ticks, keys, self.autokey)

    def column_scores(self) -> Floats:
        """(languages, period, key letters): how well each column's frequencies would fit."""
        given = self.tableau, self.lettered.text[:SAMPLE], self.ticks, self.period, self.autokey
        size = len(self.lettered.ring)
        counts = periodic.column_counts(*given).reshape(-1, size)
        scores = self.lettered.log_shares[:, :size].astype(np.float32) @ counts.T
        return np.asarray(scores.reshape(len(scores), self.period, -1))

    def step(self, name: str, key: Ints) -> Periodic:
        ring, tableau = self.lettered.ring, self.tableau.tolist()
        given = ring.symbols, list(ring.letters), tableau, key.tolist()
        return Periodic(name, *given, self.autokey, self.counts_layout)


def search(source: Cryptogram, contest: Contest, insist: bool = False) -> Turns:
    if source.clues.known:  # no symbol has one letter
        return
    if source.period == 1 and source.unevenness > SOMEWHAT_UNEVEN and not insist:
        yield
    tried: set[Hashable] = set()
    for turn, count in enumerate(SETTINGS_A_TURN):
        # A blend of the languages is quick, but does not suit one that is unlike most.
        if turn == 0 or (turn == 1 and source.unevenness < UNEVEN):
            ranked = [pair for each in letterings(source) for pair in _ranked(each, bool(turn))]
            ranked.sort(key=lambda pair: -pair[0])
        likely = [setting for lead, setting in ranked if lead > -MARGIN]
        if insist and not (likely or turn):
            likely = [setting for _, setting in ranked[:1]]
        for setting in [each for each in likely if each.identity not in tried][:count]:
            tried.add(setting.identity)
            contest.offer(_solve(setting, contest.rng))
            if contest.is_over:
                return
        yield


def _best_key(
    setting: Setting, language: Language, rng: np.random.Generator
) -> tuple[Ints, Reading]:
    lettered, letters = setting.lettered, np.arange(len(setting.tableau))
    prior = lettered.source.prior(language)
    options = setting.decipher(np.repeat(letters[:, None], setting.period, axis=1), SAMPLE)
    options, table = lettered.numbers(prior)[options], lettered.quadgrams(prior, SAMPLE)
    columns = setting.ticks[: options.shape[1]] % setting.period
    fits = setting.column_scores()[lettered.languages.index(language)]
    found = []
    for bias in _crib_biases(setting, options, fits, language):
        for _ in range(1 + LETTERS_A_SETTING // len(columns)):
            key = (fits + bias).argmax(axis=1)
            scores = periodic.anneal_key(table, options, columns, bias, key, TEMPERATURES, rng)
            found.append((key, scores))
    keys = np.array([key for key, _ in found])
    key, scores = found[lettered.scores(setting.decipher(keys, SAMPLE), language).argmax()]
    choices = np.argsort(-scores, axis=1)[:, : 1 + RUNNERS_UP]

    def neighbours(key: Ints) -> Ints:
        near = np.tile(key, (choices.size, 1))
        places = np.arange(len(key)).repeat(choices.shape[1])
        near[np.arange(len(near)), places] = choices.ravel()
        return np.vstack([near, keys])

    return lettered.climb(key, neighbours, setting.decipher, language)


def _ranked(lettered: Lettered, by_language: bool) -> Iterator[tuple[float, Setting]]:
    """Each setting, with the nats by which frequencies alone put it ahead of chance."""
    source, size = lettered.source, len(lettered.ring)
    weights = np.exp(-lettered.costs)
    blend = np.log(weights @ np.exp(lettered.log_shares[:, :size]) / weights.sum())
    text = lettered.text[:SAMPLE]
    chance = source.letters_by_chance * (text < size).sum() / len(source.letters)
    for (name, autokey, cost), counts_layout in product(SYSTEMS, {False, source.has_breaks}):
        if (autokey and counts_layout) or (name == "Porta" and size % 2):
            continue
        tableau, ticks = _tableau(name, size), _ticks(lettered, counts_layout)
        cost += FAMILY_COST + COUNTED_LAYOUT_COST * counts_layout + lettered.ring.cost
        # With one key letter, all but an autokey are simple ciphers.
        for period in range(2 - autokey, max(source.longest_period, 1) + 1):
            whole = cost + np.log(period)
            setting = Setting(lettered, name, tableau, period, autokey, counts_layout, whole)
            if by_language:
                evidence = (_evidence(setting.column_scores()) - lettered.costs).max()
            else:
                counts = periodic.column_counts(tableau, text, ticks, period, autokey)
                evidence = _evidence(counts @ blend)
            yield float(evidence - whole - chance), setting


def _evidence(scores: Floats) -> Floats:
    """The log-probability of all the columns, each averaged over its key letters."""
    top = scores.max(axis=-1, keepdims=True)
    return np.asarray((top[..., 0] + np.log(np.exp(scores - top).mean(axis=-1))).sum(axis=-1))


def _solve(setting: Setting, rng: np.random.Generator) -> Solution:
    lettered = setting.lettered
    fits = setting.column_scores().max(axis=2).sum(axis=1)
    key, reading = _best_key(setting, lettered.languages[np.argmax(fits - lettered.costs)], rng)
    if not setting.autokey:
        key = next(key[:n] for n in range(1, len(key) + 1) if _repeats_after(key, n))
    cost, name = min(_descriptions(setting, key, reading))
    name += ", which moves on at spaces too" * setting.counts_layout
    step, names = setting.step(name, key), ("", lettered.ring.name)
    return Solution(lettered.source, reading, "periodic", setting.cost + cost, step, names=names)


def _repeats_after(key: Ints, length: int) -> bool:
    return len(key) % length == 0 and bool((key[length:] == key[:-length]).all())


def _descriptions(setting: Setting, key: Ints, reading: Reading) -> Iterator[tuple[float, str]]:
    """The ways to name a key, with their costs: a word is likelier than letters at random."""
    lettered, size = setting.lettered, len(setting.lettered.ring)

    def as_word(name: str, key: Ints) -> tuple[float, str]:
        spelled = log_probs_of(reading.prior, lettered.numbers(reading.prior)[key[None]]).sum()
        cost = np.log(2) - np.logaddexp(spelled, -len(key) * np.log(len(setting.tableau)))
        word = "".join(lettered.ring.letters[number] for number in key)
        return cost, f"{name}{' autokey' * setting.autokey}, key {word.upper()}"

    yield as_word(setting.name, 2 * key if setting.name == "Porta" else key)
    if setting.name == "Vigenère" and not setting.autokey:
        cost, name = as_word("variant Beaufort", -key % size)
        yield RENAMING_COST + cost, name
        if key.max() < 10:
            yield RENAMING_COST + len(key) * np.log(10), f"Gronsfeld, key {''.join(map(str, key))}"


def _crib_biases(setting: Setting, options: Ints, fits: Floats, language: Language) -> list[Floats]:
    """For each likely place of the longest crib, -inf for the key letters that it rules out."""
    table = setting.lettered.quadgrams(setting.lettered.source.prior(language), SAMPLE)
    crib = max(np.split(table.cribs, table.crib_bounds[1:-1]), key=len)
    places = np.arange(options.shape[1] - len(crib) + 1 if len(crib) else 0)
    biases = np.zeros((len(places), *fits.shape))
    for i, letter in enumerate(crib):
        columns = setting.ticks[places + i] % setting.period
        biases[places, columns] += np.where(letter == options[:, places + i].T, 0, -np.inf)
    totals = (biases + fits).max(axis=2).sum(axis=1)
    likeliest = [at for at in np.argsort(-totals)[:CRIB_PLACES] if totals[at] > -np.inf]
    return [np.zeros(fits.shape), *biases[likeliest]]


def _ticks(lettered: Lettered, counts_layout: bool) -> Ints:
    """How far the key has moved on at each place of the text."""
    is_letter = lettered.text < len(lettered.ring)
    if not counts_layout:
        return np.cumsum(is_letter) - is_letter
    ticks, is_symbol = np.zeros(len(is_letter), int), lettered.text != len(lettered.ring)
    ticks[is_symbol] = np.flatnonzero(lettered.source.cipher.is_symbol)[: is_symbol.sum()]
    return ticks


@cache
def _tableau(name: str, size: int) -> Ints:
    key, cipher = np.ogrid[:size, :size]
    half = size // 2  # Porta's rows trade the halves of the alphabet, one of which slides
    plain = {
        "Vigenère": cipher - key,
        "Beaufort": key - cipher,
        "variant Beaufort": cipher + key,
        "Porta": np.where(cipher < half, (cipher + key) % half + half, (cipher - key) % half),
    }
    return np.asarray(plain[name][: half if name == "Porta" else size] % size, np.uint8)
