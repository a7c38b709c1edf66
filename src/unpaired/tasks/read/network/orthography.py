"""How a document spells what the prior's language would: a noisy channel, learned by Viterbi EM.

The prior scores "avoir" and "été" while the page says "auoir" and "ete", and the page's spelling
is what is written (after Garrette and Alpert-Abrams 2016).
"""

import string
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unpaired.core.arrays import Array, Floats, Ints
from unpaired.engines.substitution.infill import FULL_GAIN
from unpaired.kernels.automaton import GAP
from unpaired.kernels.ctc import CAPITAL, CASELESS, SMALL, Channel
from unpaired.kernels.decoding import END, letter_log_probs
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.folds import DIGIT, fold
from unpaired.priors.forms import in_form
from unpaired.priors.language import Language

MARKS = " .,;:!?'’\"“”()[]-—/&*§¶%£$°"
# What else a written character may be in modern spelling.
VARIANTS = {
    "LATIN": {"u": "v", "v": "u", "i": "j", "j": "i", "y": "i", "z": "s", "ſ": "s", "ß": "ss"}
    | {"&": "et and und e", "⁊": "et and und e", "ꝑ": "per par", "ꝓ": "pro", "ꝯ": "con com us"}
    | {"ã": "an am", "ẽ": "en em", "ĩ": "in im", "õ": "on om", "ũ": "un um"}
    | {"ñ": "nn", "m̃": "mm", "p̃": "pre", "q̃": "que qui"},
    "CYRILLIC": {"ѣ": "е", "і": "и", "ѳ": "ф"},
}
SILENT = "-ъ"  # a hyphen that breaks a word, and the hard sign that once ended one
# The chance of each of those, and of a lost accent, before the document is seen. A silent one must
# cost more than a character's bonus, or self-training learns to see it everywhere.
VARIANT = 0.03
NOVEL = 0.002  # and of a character that the prior lacks
FIGURES = {"/": 0.1}  # and of a mark in a date or a fraction, which prose knows only as a number
FAITH = 30.0  # characters' worth of belief in those chances
RARE = 1e-5  # the share of the prior's text below which a symbol is foreign, or a slip
QUOTED = 3e-5  # and the share from which a style of quote is the language's own
# The chance of a capital after two characters, each small, capital or without case.
CAPITALS = np.array([[0.001, 0.1, 0.15], [0.01, 0.98, 0.6], [0.001, 0.1, 0.4]]).ravel()
RAREST = 0.002  # the least share that a class is taken to have
SURPRISE = -6.0  # the most nats that a name or a slip counts against a text


def characters_of(language: Language) -> list[str]:
    """The network's classes for a language: blank, its characters, and those of its old books."""
    usual, script = _usual(language.in_fold("folded")), language.script
    letters = {c for c in usual if c.isalpha()} | set(string.ascii_lowercase * (script == "LATIN"))
    signs = {c for c in usual if unicodedata.category(c)[0] == "M"}
    quotes = set("«»„") & _usual(language.in_fold("cased"), QUOTED)
    capitals = {c for c in _usual(language.in_fold("cased")) if _folded(c) in letters}
    capitals |= {c.upper() for c in letters if len(c.upper()) == 1}
    old = VARIANTS.get(script, {}).keys() - {"ſ"} - ({"ß"} - letters)
    return ["", *sorted({*MARKS, *string.digits, *letters, *capitals, *signs, *quotes, *old})]


def graphemes(text: str) -> list[str]:
    """Each character with any accents that Unicode does not join to it."""
    found: list[str] = []
    for character in in_form(text, "text").strip():
        if found and unicodedata.name(character, "").startswith("COMBINING"):
            found[-1] += character
        else:
            found.append(character)
    return found


def _usual(prior: CompiledPrior, least: float = RARE) -> set[str]:
    return set(prior.alphabet.array[prior.frequencies > least].tolist())


def _folded(character: str) -> str:
    return fold(character[0], "folded") + character[1:] if character else ""


@dataclass(frozen=True, eq=False)
class Orthography:
    characters: Sequence[str]
    language: Language
    counts: Counter[tuple[str, str]]
    """Of each modern spelling and what was written for it."""

    @property
    def prior(self) -> CompiledPrior:
        return self.language.in_fold("folded")

    @cached_property
    def spellings(self) -> list[tuple[int, str, float]]:
        """Each class, a modern spelling of it, and the chance of it for that at the start."""
        return [
            (number, modern, chance)
            for number, character in enumerate(self.characters[1:], 1)
            for modern, chance in self._spellings_of(_folded(character))
        ]

    @cached_property
    def classes(self) -> Ints:
        """Of each spelling."""
        return np.array([number for number, _, _ in self.spellings])

    @cached_property
    def is_letter(self) -> Array:
        return np.array([character[:1].isalpha() for character in self.characters])

    @cached_property
    def rarity(self) -> Floats:
        """Of each class in the prior, in nats beyond the usual."""
        shares = dict(zip(self.prior.alphabet.symbols, self.prior.frequencies, strict=True))
        own = np.array([shares.get(_folded(character), 0) for character in self.characters])
        return np.asarray(-np.log(own.clip(min=RAREST)) - self.prior.entropies[0])

    def refitted(self, used: Ints) -> Self:
        """To the spellings that a reading of the document used."""
        counts = Counter[tuple[str, str]]()
        for spelling, count in Counter(used.tolist()).items():
            number, modern, _ = self.spellings[spelling]
            counts[modern, _folded(self.characters[number])] += count
        return replace(self, counts=counts)

    def gains(self, spellings: Ints) -> Floats:
        """For each: the nats by which the language's context raises its chance."""
        letters, log_probs = self._scored(spellings)
        is_known = letters >= 0
        log_probs[is_known] -= np.log(self.prior.frequencies[letters[is_known]].clip(min=RAREST))
        return np.asarray((log_probs * is_known).sum(axis=1).clip(min=SURPRISE))

    def fit(self, classes: Ints, gains: Floats) -> float:
        """Of a text's letters: about 1 in prose, and 0 or less in no order."""
        usual = max(FULL_GAIN * float(np.ptp(self.prior.entropies[:3])), 0.1)
        own = gains[self.is_letter[classes]]
        return float(own.sum() / max(len(own), 1) / usual)

    def log_prob(self, classes: Ints) -> float:
        """Of a text that is spelled as the prior's is."""
        return float(self._scored(self.channel.first[classes])[1].sum())

    def _scored(self, spellings: Ints) -> tuple[Ints, Floats]:
        letters = self.channel.letters[spellings]
        log_probs = np.zeros(letters.shape)
        log_probs[letters != END] = letter_log_probs(self.prior.automaton, letters[letters != END])
        return letters, log_probs

    @cached_property
    def channel(self) -> Channel:
        symbols = {symbol: at for at, symbol in enumerate(self.prior.alphabet.symbols)}
        letters = np.full((len(self.spellings), 3), END)
        for row, (_, modern, _) in zip(letters, self.spellings, strict=True):
            row[: len(modern)] = [symbols.get(letter, GAP) for letter in modern]
        folds = list(map(_folded, self.characters))
        cases = [
            CAPITAL if c.isupper() else SMALL if c.islower() else CASELESS for c in self.characters
        ]
        case_chances = np.column_stack([1 - CAPITALS, CAPITALS, np.ones(len(CAPITALS))])
        return Channel(
            np.searchsorted(self.classes, np.arange(len(folds) + 1)),
            letters,
            self._log_probs(),
            np.unique(folds, return_inverse=True)[1],
            np.array(cases),
            np.log(case_chances),
            list(self.characters).index(" "),
        )

    @cached_property
    def _script(self) -> str:
        return self.language.script

    def _spellings_of(self, written: str) -> Iterator[tuple[str, float]]:
        usual, variants = _usual(self.prior), VARIANTS.get(self._script, {}).get(written, "")
        others = {v for v in variants.split() if set(v) <= usual}
        if written in usual or written == " ":
            yield written, 1.0
        elif not others:
            yield written[0] if written[0] in usual else "\0", NOVEL * (1 + 9 * (written == DIGIT))
        if bare := in_form(written, "letters"):
            is_accented = len(unicodedata.normalize("NFD", written)) > 1
            others |= {bare} & usual if is_accented and not variants else set()
            others |= {c for c in usual if unicodedata.normalize("NFD", c)[0] == written}
        if written in FIGURES and DIGIT in usual:
            yield DIGIT, FIGURES[written]
        if written in SILENT:
            yield "", VARIANT
        yield from ((modern, VARIANT) for modern in sorted(others - {written}))

    def _log_probs(self) -> Floats:
        totals, chances = Counter[str](), []
        for (modern, _), count in self.counts.items():
            totals[modern] += count
        for number, modern, chance in self.spellings:
            if len(modern) == 1 and modern != "\0":  # the rest are not counted when unabbreviated
                seen = self.counts[modern, _folded(self.characters[number])]
                chance = (seen + FAITH * chance) / (totals[modern] + FAITH)
            chances.append(chance)
        return np.log(chances)
