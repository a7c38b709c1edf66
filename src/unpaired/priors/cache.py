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
from unpaired.priors import bundled, compiled, folds, forms, smoothing
from unpaired.priors.bundled import Variant
from unpaired.priors.compiled import CompiledPrior
from unpaired.priors.table import CountTable

_PARTS = ("rows", "states", "arcs", "frequencies", "entropies")
_tables: WeakKeyDictionary[CountTable, CompiledPrior] = WeakKeyDictionary()
_once = threading.Lock()  # or each thread of a batch would compile its own


@dataclass(frozen=True, eq=False)
class _Bundled(CompiledPrior):
    name: tuple[str, str, Variant]

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers have it already."""
        return compile_language, self.name


def compile_table(table: CountTable) -> CompiledPrior:
    with _once:
        if table not in _tables:
            _tables[table] = CompiledPrior.of(table)
        return _tables[table]


def compile_language(code: str, form: str, variant: Variant = "full") -> CompiledPrior:
    """A bundled language in one of its forms, or in a fold of its text."""
    with _once:
        return _language(code, form, variant)


@cache
def _language(code: str, form: str, variant: Variant) -> CompiledPrior:
    source = "text" if form in folds.FOLDS else form

    def make() -> list[Array]:
        table = bundled.Tables(code, variant)[source]
        made = CompiledPrior.of(table if source == form else folds.fold_table(table, form))
        return [made.rows, *made.automaton, made.frequencies, made.entropies]

    name = f"{code}-{form}" if variant == "full" else f"{code}-{variant}-{form}"
    rows, states, arcs, shares, entropies = cached(name, _stamp(code), _PARTS, make)
    alphabet = Alphabet(tuple(bundled.describe(code)[source]["alphabet"]))
    alphabet = alphabet if source == form else folds.fold_alphabet(alphabet, form)
    machine = automaton.Automaton(states, arcs)
    return _Bundled(alphabet, rows, machine, shares, entropies, (code, form, variant))


@cache
def _stamp(code: str) -> str:
    """Changes with the language's counts, or with the code that lays them out."""
    stamp = _stamp_of_code()
    for layer in bundled.layers_of(code):
        with layer.open("rb") as file:
            file.seek(-8192, io.SEEK_END)  # a zip file ends with its members' checksums
            stamp = zlib.crc32(file.read(), stamp)
    return f"{stamp:08x}"


@cache
def _stamp_of_code() -> int:
    modules = annealing, automaton, bundled, compiled, folds, forms, smoothing
    return zlib.crc32(b"".join(Path(str(module.__file__)).read_bytes() for module in modules))
