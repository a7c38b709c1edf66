"""What the user knows of a cipher, and the keys which that leaves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Ints
from unpaired.core.errors import InputError
from unpaired.engines.substitution.counts import CipherCounts
from unpaired.engines.substitution.problem import Crib, SubstitutionProblem
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.forms import in_form
from unpaired.tasks.decipher.body import body_of
from unpaired.tasks.decipher.ciphertext import Ciphertext
from unpaired.tasks.decipher.key import cut
from unpaired.tasks.decipher.notation import Notation

MANY_KNOWN = 10  # symbols, which make a whole key and not a guess
SQUARE_SIDES = (5, 6)
FEWEST_IN_PAIRS = 40  # characters; so many letters of a language are never so few different ones
MOSTLY_LETTERS = 0.6
SIMPLE_FIX = "correct that, or let the kind be homophonic"


@dataclass(frozen=True)
class Clues:
    known: dict[str, str]
    """A letter for each of some symbols, both as typed."""
    cribs: list[str]
    nulls: frozenset[str]

    @classmethod
    def of(cls, notation: Notation, known: Mapping[Any, Any], cribs: Any, nulls: Any) -> Self:
        silent = {s for text in _strings("nulls", nulls) for s in notation.symbols_in(text)}
        pairs: dict[str, str] = {}
        for run, plain in known.items():
            symbols, plain = notation.symbols_in(str(run)), str(plain)
            if not plain:
                silent.update(symbols)
                continue
            letters = [plain] if len(symbols) == 1 else _letters_of(plain, notation)
            if len(letters) != len(symbols):
                raise InputError(
                    f"the known {run!r} has {len(symbols)} symbols, but {plain!r} has "
                    f"{len(letters)} letters; give one letter for each symbol"
                )
            for symbol, letter in zip(symbols, letters, strict=True):
                if pairs.setdefault(symbol, letter).lower() != letter.lower():
                    raise InputError(
                        f"the symbol {symbol!r} is known as both {pairs[symbol]!r} and "
                        f"{letter!r}; keep one"
                    )
        if both := silent & set(pairs):
            raise InputError(f"the symbol {min(both)!r} is both a null and known; keep one")
        return cls(pairs, _strings("cribs", cribs), frozenset(silent))

    @property
    def digraphs(self) -> dict[str, str]:
        """The known symbols that stand for two letters."""
        return {s: pair.lower() for s, pair in self.known.items() if _is_digraph(pair)}

    def letters_in(self, alphabet: Alphabet) -> dict[str, int]:
        """The known letters by their numbers. The search takes a digraph for its first letter."""
        firsts = {s: pair[0] for s, pair in self.digraphs.items() if alphabet.unit == "characters"}
        return {s: _number(letter, alphabet) for s, letter in (self.known | firsts).items()}

    def problem(
        self, symbols: list[str], counts: CipherCounts, prior: CompiledPrior, simple: bool
    ) -> SubstitutionProblem:
        """The search that these clues leave. It is an InputError if they leave no key."""
        allowed = np.ones((counts.symbols, len(prior.alphabet)), bool)
        numbers, known = {s: n for n, s in enumerate(symbols)}, self.letters_in(prior.alphabet)
        if simple:
            _check_distinct(known, prior.alphabet)
            allowed[:, list(known.values())] = False
        pins = {numbers[symbol]: letter for symbol, letter in known.items() if symbol in numbers}
        if has_breaks := counts.symbols > len(symbols):
            assert prior.space is not None
            if simple and prior.space in pins.values():
                raise InputError(f"a known symbol is a space, beside the word breaks; {SIMPLE_FIX}")
            allowed[:, prior.space], pins[len(symbols)] = False, prior.space
        pinned = np.array(list(pins.items()), int).reshape(-1, 2).T
        problem = SubstitutionProblem(counts, prior, allowed, simple).pinned(*pinned)
        spare = len(prior.alphabet) - len({*known.values(), *pins.values()})
        if simple and counts.symbols - len(pins) > spare:
            raise InputError(
                f"{len(set(symbols) | set(known))} different symbols are too many for a simple "
                f"cipher of {len(prior.alphabet) - has_breaks} letters; check how it was read, "
                "name any nulls, or let the kind be homophonic"
            )
        cribs = [_crib(text, problem) for text in self.cribs]
        return replace(problem, cribs=sorted(cribs, key=lambda crib: len(crib.places)))


def read_with_clues(
    ciphertext: Any, split: str | None, spaces: str | None, known: Any, cribs: Any, nulls: Any
) -> tuple[Ciphertext, Clues]:
    """The cipher and its clues. They help to tell how it is written, above all if it is short."""
    if known is not None and not isinstance(known, Mapping):
        raise InputError("known must be a dict from symbols to letters, such as {'X': 'e'}")
    pieces, notation = cut(ciphertext, split, spaces)
    if isinstance(ciphertext, str) and split is None:
        if implied := _split_implied(known or {}, notation, body := body_of(ciphertext)):
            pieces, notation = cut(ciphertext, implied, spaces)
        elif notation.split == "characters" and nulls is not None:
            signs = {ord(c): None for c in "".join(_strings("nulls", nulls)) if not c.isalpha()}
            without = Notation.detect(body.translate(signs | {32: " "}), None, spaces)
            if without.split == "letters":
                pieces, notation = without.cut(body), without
    clues = Clues.of(notation, known or {}, cribs, nulls)
    return Ciphertext.of(pieces, notation, clues.nulls), clues


def in_pairs(cipher: Ciphertext) -> bool:
    """Whether it has as few characters as the sides of a Polybius square, such as ADFGX."""
    return len(cipher.symbols) in SQUARE_SIDES and cipher.count >= FEWEST_IN_PAIRS


def could_be_letters(cipher: Ciphertext) -> bool:
    """Whether a text with odd capitals, digits or signs could be one of letters all the same."""
    if cipher.notation.split != "characters":
        return False
    is_letter = np.array([piece.isalpha() for piece in cipher.pieces])
    return bool(is_letter[cipher.sequence].sum() >= MOSTLY_LETTERS * cipher.count)


def _split_implied(known: Mapping[Any, Any], notation: Notation, body: str) -> str | None:
    """What a key says that a symbol is, where the text alone suggests otherwise."""
    letters = {str(symbol): str(letter).lower() for symbol, letter in known.items()}
    if notation.split == "letters" and len(letters) > MANY_KNOWN:
        cased = any(letters.get(s.swapcase(), letter) != letter for s, letter in letters.items())
        return "characters" if cased else None
    if notation.split == "characters" and letters and "".join(body.split()).isdecimal():
        return "pairs" if all(len(s) == 2 > len(letter) for s, letter in letters.items()) else None
    return None


def _is_digraph(letters: str) -> bool:
    return len(letters) == 2 and letters.isalpha()


def _strings(name: str, given: Any) -> list[str]:
    if given is None or isinstance(given, str):
        return [given] if given else []
    if isinstance(given, Integral):
        return [str(given)]
    if not isinstance(given, Iterable):
        raise InputError(f"{name} must be a string or a list of them, not {given!r}")
    return [str(each) for each in given]


def _letters_of(plain: str, notation: Notation) -> list[str]:
    if notation.spaces == "symbol":
        return list(plain)
    return [character for character in plain if character.isalnum()]


def _number(letter: str, alphabet: Alphabet) -> int:
    numbers = {str(symbol): number for number, symbol in enumerate(alphabet.symbols)}
    for spelling in (letter, in_form(letter, "letters"), letter.upper()):
        if spelling in numbers:
            return numbers[spelling]
    raise InputError(
        f"{letter!r} is not among the prior's letters ({alphabet.listing()}); correct it"
    )


def _check_distinct(known: dict[str, int], alphabet: Alphabet) -> None:
    holders: dict[int, str] = {}
    for symbol, letter in known.items():
        if holders.setdefault(letter, symbol) != symbol:
            raise InputError(
                f"the known symbols {holders[letter]!r} and {symbol!r} are both "
                f"{alphabet.symbols[letter]!r}, which a simple cipher cannot have; {SIMPLE_FIX}"
            )


def _crib(text: str, problem: SubstitutionProblem) -> Crib:
    """The crib, with each place where its letters repeat as the symbols do."""
    alphabet, symbols = problem.prior.alphabet, problem.cipher.text
    if alphabet.unit != "characters":
        spelled = text.split()
    elif set(text) <= set(alphabet.symbols):
        spelled = list(text)
    else:
        form = "letters" if problem.prior.space is None else "spaced"
        spelled = list(in_form(text, form).strip())
    letters: Ints = np.array([_number(letter, alphabet) for letter in spelled], int)
    places = np.arange(len(symbols) - len(letters) + 1)
    for i, letter in enumerate(letters):
        places = places[problem.allowed[symbols[places + i], letter]]
        for j in range(i):
            if letters[j] != letter or problem.one_to_one:
                same = symbols[places + i] == symbols[places + j]
                places = places[same == (letters[j] == letter)]
    if not (len(letters) and len(places)):
        raise InputError(
            f"the crib {text!r} fits nowhere in the cipher; correct it or leave it out"
        )
    return Crib(letters, places)
