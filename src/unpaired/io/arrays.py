"""NumPy's files and the idx files of MNIST."""

import io
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.atomic import replacing, write_atomically
from unpaired.core.errors import InputError

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def is_numpy(path: Path) -> bool:
    return path.suffix.lower() in (".npy", ".npz")


def read_numpy(path: Path) -> dict[str, Array]:
    """The arrays of an ``.npz`` by name, or the one of an ``.npy``, memory-mapped."""
    with path.open("rb") as file:
        if not file.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise InputError("this is empty or not a NumPy file; write it with numpy.save")
    try:
        loaded = np.load(path, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            size = sum(member.file_size for member in loaded.zip.infolist())
            limits.check_bytes(size, limits.TABLE_BYTES, "save one .npy, which may be any size")
            return {name: np.asarray(array) for name, array in loaded.items()}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # NumPy and zipfile raise whatever a damaged header leads them to
        if "object" in str(error).lower():
            raise InputError(
                "it holds Python objects, often from rows of unequal length, and those are never "
                "unpickled; save a numeric array, or an .npz with one array for each sequence"
            ) from None
        raise InputError(f"the file is damaged ({error}); copy or save it again") from None


def read_only_array(path: Path) -> Array:
    if len(found := read_numpy(path)) != 1:
        raise InputError(f"it holds {len(found)} arrays; save one alone, as .npy")
    return next(iter(found.values()))


def write_numpy(path: Path, array: Array) -> None:
    np.save(buffer := io.BytesIO(), array)
    write_atomically(path, buffer.getvalue())


def stream_numpy(path: Path, chunks: Iterable[Array], width: int) -> int:
    """Write rows of single precision as they come, and count them."""

    def write_header(count: int) -> None:  # NumPy pads it, so that any count fits
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, width)}
        np.lib.format.write_array_header_1_0(file, header)

    with replacing(path) as file:
        write_header(count := 0)
        for rows in chunks:
            file.write(np.ascontiguousarray(rows, "<f4").data)
            count += len(rows)
        file.seek(0)
        write_header(count)
    return count


def is_idx(data: bytes) -> bool:
    return len(data) >= 4 and data[:2] == b"\0\0" and data[2] in _IDX_TYPES and 0 < data[3] <= 4


def parse_idx(data: bytes) -> Array:
    dtype, start = np.dtype(_IDX_TYPES[data[2]]), 4 + 4 * data[3]
    shape = [int.from_bytes(data[at : at + 4]) for at in range(4, start, 4)]
    if len(data) != (size := start + math.prod(shape) * dtype.itemsize):
        raise InputError(
            f"its idx header promises {size:,} bytes but it has {len(data):,}; copy it again"
        )
    return np.frombuffer(data, dtype, offset=start).reshape(shape)
