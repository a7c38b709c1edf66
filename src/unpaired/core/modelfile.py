"""The one file format for models and priors: safetensors with JSON metadata."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.atomic import PathLike, write_atomically
from unpaired.core.errors import InputError, naming

FORMAT = 2  # docs/reference.md marks what it added


class Saved(NamedTuple):
    """What a file holds: everything that JSON can say in ``meta``, the rest in ``arrays``."""

    kind: str
    meta: dict[str, Any]
    arrays: Mapping[str, Array]


def nest(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """``arrays`` with their names moved under ``prefix``."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays that ``nest`` put under ``prefix``."""
    names = [name for name in arrays if name.startswith(f"{prefix}/")]
    return {name.removeprefix(f"{prefix}/"): arrays[name] for name in names}


def settings_of(model: object, *names: str) -> dict[str, Any]:
    """These attributes in types that JSON can hold, though NumPy's were given."""
    return {name: np.asarray(getattr(model, name)).tolist() for name in names}


def write(path: PathLike, saved: Saved) -> None:
    header = {"format": FORMAT, "kind": saved.kind, **saved.meta}
    # safetensors silently scrambles an array that is not contiguous.
    arrays = {name: np.asarray(array, order="C") for name, array in saved.arrays.items()}
    # One entry, because safetensors writes several in an order that varies.
    metadata = {"unpaired": json.dumps({"sha256": _digest(header, arrays), **header})}
    write_atomically(path, safetensors.numpy.save(arrays, metadata))


def _digest(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> str:
    """Damaged weights would otherwise open, and give wrong answers under a good verdict."""
    layout = {name: [array.dtype.name, array.shape] for name, array in sorted(arrays.items())}
    digest = hashlib.sha256(json.dumps([header, layout], allow_nan=False).encode())
    for name in layout:
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def is_model_file(path: Path) -> bool:
    """Whether the file starts as safetensors does, though it may be damaged further on."""
    with path.open("rb") as file:
        return file.read(10)[4:] == b'\0\0\0\0{"'


@contextmanager
def read(path: PathLike) -> Iterator[Saved]:
    """Open a file, and name it in any ``InputError`` from the caller's block.

    What passes the checksum is as we wrote it, so any other error there is our bug, and shows.
    """
    with naming(path):
        if not Path(path).is_file():
            raise InputError("no such file; check the path")
        if not is_model_file(Path(path)):
            raise InputError("not a saved model or prior; make one with --save or `prior build`")
        limits.check_bytes(Path(path).stat().st_size, limits.MODEL_BYTES, "save a smaller one")
        try:
            saved = _verified(path)
        except InputError:
            raise
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"the file is damaged ({error}); copy or save it again") from None
        yield saved


def _verified(path: PathLike) -> Saved:
    with safetensors.safe_open(path, "np") as file:
        if (header := (file.metadata() or {}).get("unpaired")) is None:
            raise InputError("not written by unpaired; give a file made with --save")
        meta = json.loads(header)
        if (version := meta["format"]) > FORMAT:
            raise InputError(
                f"written in format {version}, newer than this release's {FORMAT}; upgrade unpaired"
            )
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if meta.pop("sha256") != _digest(meta, arrays):
        raise ValueError("its checksum is wrong")
    return Saved(meta.pop("kind"), meta, arrays)
