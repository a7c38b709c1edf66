"""Embeddings, with names or without, read a chunk at a time since they may not fit in memory."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from unpaired.core import items, limits
from unpaired.core.arrays import Array, Floats
from unpaired.core.errors import InputError, refuse_file_name, within_limit
from unpaired.io import arrays, numerals, tables, text
from unpaired.io.sheets import read_sheet

CHUNK = 4096  # rows
_HEADER = re.compile(r"\d+ (\d+)")  # word2vec's: how many rows, and their width
_WORD_VECTOR = re.compile(r"\S+([ \t]-?\d\.\d+(e-?\d+)?){8}")


class Chunk(NamedTuple):
    names: list[str] | None
    values: Array


@dataclass(frozen=True)
class Vectors:
    _chunks: Callable[[], Iterable[Chunk]]
    is_ranked: bool = False
    """Whether the commonest come first, as in a file of word vectors."""
    is_single: bool = False
    """Whether it was one flat vector."""

    @classmethod
    def of(cls, given: Any) -> Self:
        """From an array, a data frame, rows, or a mapping from names to rows."""
        if isinstance(given, cls):
            return given
        refuse_file_name(given, "the vectors")
        names = None
        if isinstance(given, Mapping):
            names, given = list(map(str, given)), list(given.values())
        elif hasattr(given, "iloc"):
            names = None if given.index.dtype.kind in "iu" else list(map(str, given.index))
            # A series may hold the rows.
            given = (
                given.tolist() if given.ndim == 1 else _dimensions(_matrix(items.as_array(given)))
            )
        values = _stacked(given) if isinstance(given, list | tuple) else items.as_array(given)
        return cls(partial(_slices, names, _matrix(values)), is_single=values.ndim == 1)

    def __iter__(self) -> Iterator[Chunk]:
        """Of finite, single-precision rows that are all of one width."""
        done, width = 0, None
        for names, given in self._chunks():
            with np.errstate(over="ignore", invalid="ignore"):
                values = np.asarray(given, np.float32)
                is_finite = np.isfinite(np.einsum("ij,ij->i", values, values))
            if values.shape[1] != (width := width or values.shape[1]):
                raise _ragged(f"row {done + 1:,}", values.shape[1], width)
            within_limit(width, limits.VECTOR_WIDTH, "a width of {:,} is", "give a vector a row")
            if not is_finite.all():
                at = int(is_finite.argmin())
                raise InputError(
                    f"row {done + at + 1:,}{f' ({names[at]!r})' if names else ''} has NaN, a gap "
                    "or an infinite or huge value; remove that vector, or encode it again"
                )
            done += len(values)
            yield Chunk(names, values)
        if not done:
            raise InputError("there are no vectors; check that it was written in full")


def read_vectors(path: Path) -> Vectors:
    """From ``.npy``, Parquet, a table, or the text of word2vec, fastText or GloVe."""
    if arrays.is_numpy(path):
        return Vectors(partial(_numpy_chunks, path))
    if path.suffix.lower() == ".parquet":
        return Vectors(partial(_parquet_chunks, path))
    if tables.is_table(path):
        return Vectors(partial(_table_chunks, path))
    return Vectors(partial(_text_chunks, path), is_ranked=True)


def holds_word_vectors(path: Path) -> bool:
    """Whether a text file starts as one of word vectors does."""
    try:
        return any(_WORD_VECTOR.match(line) for _, line in islice(_lines(path), 1, 2))
    except InputError:
        return False


def _slices(names: list[str] | None, values: Array) -> Iterator[Chunk]:
    for at in range(0, len(values), CHUNK):
        yield Chunk(names and names[at : at + CHUNK], values[at : at + CHUNK])


def _numpy_chunks(path: Path) -> Iterator[Chunk]:
    whole = _matrix(arrays.read_only_array(path))
    for at in range(0, len(whole), CHUNK):
        if isinstance(whole, np.memmap):  # a new map lets go of the pages that the last one read
            whole = _matrix(arrays.read_only_array(path))
        yield Chunk(None, whole[at : at + CHUNK])


def _parquet_chunks(path: Path) -> Iterator[Chunk]:
    """A column of lists, or else all the columns of floats. The first of text has the names."""
    import pyarrow as pa
    import pyarrow.parquet

    try:
        file, done = pyarrow.parquet.ParquetFile(path, buffer_size=limits.MB, pre_buffer=False), 0
        kinds = {field.name: str(field.type) for field in file.schema_arrow}
        lists, floats, texts = (
            [name for name, kind in kinds.items() if re.match(pattern, kind)]
            for pattern in (r"\w*list<\w+: (\w*float|double)", r"\w*float|double", r"\w*string")
        )
        lists = lists or [name for name, kind in kinds.items() if re.match(r"\w*list<.*int", kind)]
        if len(lists) > 1 or not (lists or floats):
            raise InputError(
                f"it has {len(lists)} columns of vectors; save one column of lists of numbers, "
                "or a column of floats for each dimension"
            )
        for batch in file.iter_batches(CHUNK, columns=[*(lists or floats), *texts[:1]]):
            columns = [batch[name].to_numpy(zero_copy_only=False) for name in lists or floats]
            values = _stacked(columns[0], done) if lists else np.column_stack(columns)
            names = [name or "" for name in batch[texts[0]].to_pylist()] if texts else None
            yield Chunk(names, values)
            done += len(values)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it cannot be read as .parquet ({error}); save it again") from None


def _table_chunks(path: Path) -> Iterator[Chunk]:
    """A column for each dimension, or one of lists as pandas writes them: ``[0.1, 0.2]``."""
    sheet = read_sheet(path)
    texts, first = sorted(sheet.texts), next(sheet.cells())
    lists = [at for at in texts if re.match(r"\[\s*-?\d", str(first[at]))]
    texts = [at for at in texts if at not in lists]
    names = [str(row[texts[0]]) for row in sheet.cells()] if texts else None
    if not lists:
        return _slices(names, _dimensions(_matrix(np.delete(sheet.values, texts, axis=1))))
    cells = (re.findall(r"[^\s,\[\]]+", str(row[lists[0]])) for row in sheet.cells())
    return _slices(names, _stacked([_numbers(f"row {n:,}", c) for n, c in enumerate(cells, 1)]))


def _dimensions(columns: Array) -> Array:
    """Of a table, without its empty columns, or a first one that numbers the rows."""
    columns = columns[:, ~np.isnan(columns).all(axis=0)] if np.isfinite(columns).any() else columns
    ids, is_whole = columns[:, 0], (columns == columns.round()).all(axis=0)
    is_numbered = is_whole[0] and not is_whole[1:].any() and len(np.unique(ids)) == len(ids) > 1
    return columns[:, 1:] if is_numbered and len(is_whole) > 1 else columns


def _text_chunks(path: Path) -> Iterator[Chunk]:
    lines = _lines(path)
    first = list(islice(lines, CHUNK))
    if header := first and _HEADER.fullmatch(first[0][1]):
        del first[0]
    if not first:
        return
    starts = [_fields(line)[0] for _, line in first]
    is_named = bool(header) or any(map(numerals.is_word, starts))
    width = int(header[1]) if header else len(_fields(first[0][1])) - is_named
    lines = chain(first, lines)
    while some := list(islice(lines, CHUNK)):
        names, rows = [], []
        for number, line in some:
            fields = _fields(line)
            name, values = fields[:-width], fields[-width:]
            # A name may have spaces, as ". . ." has in GloVe.
            if bool(name) != is_named or len(values) < width or _ends_in_number(name[1:]):
                raise _ragged(f"line {number:,}", len(fields) - is_named, width)
            names.append(unicodedata.normalize("NFC", " ".join(name)))
            rows.append(_numbers(f"line {number:,}", values))
        yield Chunk(names if is_named else None, _matrix(np.array(rows)))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    with path.open("rb") as raw:
        file: Any = gzip.open(raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw  # noqa: SIM115
        try:
            start = file.read(limits.MB)
            encoding = text.encoding_of(start[: start.rfind(b"\n") + 1] or start)
            if not encoding or b"\0" in start[:4096].decode(encoding, "ignore").encode():
                raise InputError(
                    "this is not text; give .npy, .parquet or word2vec's text format, which "
                    "gensim writes with binary=False"
                )
            file.seek(0)
            read = partial(io.TextIOWrapper(file, encoding, "replace").readline, limits.MB)
            lines = (line.strip("\ufeff \t\n\x1a") for line in iter(read, ""))
            yield from ((number, line) for number, line in enumerate(lines, 1) if line)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip data is damaged ({error}); copy it again") from None


def _fields(line: str) -> list[str]:
    """Other kinds of space may be part of a name."""
    return list(filter(None, line.replace("\t", " ").split(" ")))


def _ends_in_number(fields: list[str]) -> bool:
    return bool(fields and re.fullmatch(numerals.PLAIN, fields[-1]))


def _numbers(place: str, fields: list[str]) -> Floats:
    try:
        return np.array(fields, float)
    except ValueError as error:
        word = str(error).partition(": ")[2][:40]
        raise InputError(
            f"{place} has {word} in place of a number; give each vector whole, with decimal points"
        ) from None


def _stacked(rows: Sequence[Any] | Array, done: int = 0) -> Array:
    widths = [0 if row is None else np.size(row) for row in rows]
    for at, width in enumerate(widths):
        if width != widths[0]:
            raise _ragged(f"row {done + at + 1:,}", width, widths[0])
    return items.as_array(list(rows))


def _matrix(values: Array) -> Array:
    if values.ndim == 3 and values.shape[1] == 1:  # batches of one, stacked
        return values[:, 0]
    if values.ndim not in (1, 2) or not values.size or values.dtype.kind not in "biuf":
        raise InputError(
            f"it holds {values.dtype.name} of shape {values.shape}; give a row of numbers for "
            "each vector"
        )
    return values if values.ndim == 2 else values[None]


def _ragged(place: str, width: int, usual: int) -> InputError:
    return InputError(
        f"{place} has {width:,} values where {usual:,} are expected; remove it, or give vectors "
        "from one encoder"
    )
