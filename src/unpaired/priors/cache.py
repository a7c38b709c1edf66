"""Compiled priors, kept so that a cipher does not wait for them.

A bundled language takes about a second to compile, so it is kept in the user's cache folder.
"""

import io
import threading
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from unpaired.core.alphabet import Alphabet
from unpaired.core.arrays import Array
from unpaired.core.cache import cached
from unpaired.kernels import annealing, automaton
from unpaired.priors import bundled, compiled, folds, smoothing
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.ngram import table_of
from unpaired.priors.table import CountTable

_PARTS = ("rows", "states", "arcs", "frequencies", "entropies")
_tables: WeakKeyDictionary[CountTable, CompiledPrior] = WeakKeyDictionary()
_once = threading.Lock()  # or each thread of a batch would compile its own


@dataclass(frozen=True, eq=False)
class _Bundled(CompiledPrior):
    name: tuple[str, str]

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers have it already."""
        return compile_language, self.name


def compile_table(table: CountTable) -> CompiledPrior:
    with _once:
        if table not in _tables:
            _tables[table] = CompiledPrior.of(table)
        return _tables[table]


def compile_language(code: str, form: str) -> CompiledPrior:
    """A bundled language in one of its forms, or in a fold of its text."""
    with _once:
        return _language(code, form)


@cache
def _language(code: str, form: str) -> CompiledPrior:
    source = "text" if form in folds.FOLDS else form

    def make() -> list[Array]:
        table = table_of(bundled.load_prior(f"{code}:{source}"))
        made = CompiledPrior.of(table if source == form else folds.fold_table(table, form))
        return [made.rows, *made.automaton, made.frequencies, made.entropies]

    rows, states, arcs, shares, entropies = cached(f"{code}-{form}", _stamp(code), _PARTS, make)
    alphabet = Alphabet(tuple(bundled.describe(code).meta["tables"][source]["alphabet"]))
    alphabet = alphabet if source == form else folds.fold_alphabet(alphabet, form)
    machine = automaton.Automaton(states, arcs)
    return _Bundled(alphabet, rows, machine, shares, entropies, (code, form))


@cache
def _stamp(code: str) -> str:
    """Changes with the language's counts, or with the code that lays them out."""
    with (bundled.FOLDER / f"{code}.npz").open("rb") as file:
        file.seek(-8192, io.SEEK_END)  # a zip file ends with its members' checksums
        stamp = zlib.crc32(file.read())
    for module in (annealing, automaton, compiled, folds, smoothing):
        stamp = zlib.crc32(Path(str(module.__file__)).read_bytes(), stamp)
    return f"{stamp:08x}"
