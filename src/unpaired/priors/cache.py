"""Compiled priors, kept so that a cipher does not wait for them.

A bundled language takes about a second to compile, so it is kept in the user's cache folder and
mapped into memory. The folder may be deleted at any time, and need not be writable.
"""

import contextlib
import io
import threading
import zlib
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
import platformdirs

from unpaired.alphabet import Alphabet
from unpaired.atomic import write_atomically
from unpaired.kernels import annealing, automaton
from unpaired.priors import bundled, compiled, folds, smoothing
from unpaired.priors.compiled import Compiled
from unpaired.priors.ngram import table_of
from unpaired.priors.table import CountTable

_PARTS = ("rows", "states", "arcs", "frequencies", "entropies")
_tables: WeakKeyDictionary[CountTable, Compiled] = WeakKeyDictionary()
_once = threading.Lock()  # or each thread of a batch would compile its own


def compile_table(table: CountTable) -> Compiled:
    with _once:
        if table not in _tables:
            _tables[table] = Compiled.of(table)
        return _tables[table]


def compile_language(code: str, form: str) -> Compiled:
    """A bundled language in one of its forms, or in a fold of its text."""
    with _once:
        return _language(code, form)


@cache
def _language(code: str, form: str) -> Compiled:
    folder = platformdirs.user_cache_path("unpaired") / "languages"
    paths = [folder / f"{code}-{form}-{part}-{_stamp(code)}.npy" for part in _PARTS]
    source = "text" if form in folds.FOLDS else form
    with contextlib.suppress(OSError, ValueError, EOFError):
        # Copy-on-write, because numba would compile each kernel again for read-only arrays.
        rows, states, arcs, *rest = (np.asarray(np.load(path, mmap_mode="c")) for path in paths)
        alphabet = Alphabet(tuple(bundled.describe(code).meta["tables"][source]["alphabet"]))
        alphabet = alphabet if source == form else folds.fold_alphabet(alphabet, form)
        return Compiled(alphabet, rows, automaton.Automaton(states, arcs), *rest)
    table = table_of(bundled.load_prior(f"{code}:{source}"))
    made = Compiled.of(table if source == form else folds.fold_table(table, form))
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for stale in set(folder.glob(f"{code}-{form}-*.npy")) - set(paths):
            stale.unlink()
        arrays = made.rows, *made.automaton, made.frequencies, made.entropies
        for path, array in zip(paths, arrays, strict=True):
            np.save(buffer := io.BytesIO(), array)
            write_atomically(path, buffer.getvalue())
    return made


@cache
def _stamp(code: str) -> str:
    """Changes with the language's counts, or with the code that lays them out."""
    with (bundled.FOLDER / f"{code}.npz").open("rb") as file:
        file.seek(-8192, io.SEEK_END)  # a zip file ends with its members' checksums
        stamp = zlib.crc32(file.read())
    for module in (annealing, automaton, compiled, folds, smoothing):
        stamp = zlib.crc32(Path(str(module.__file__)).read_bytes(), stamp)
    return f"{stamp:08x}"
