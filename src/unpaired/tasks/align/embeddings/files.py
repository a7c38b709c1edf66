"""Vectors in and out, for ``align --kind embeddings`` and ``apply``."""

from pathlib import Path

from unpaired.core.errors import InputError, naming
from unpaired.io import arrays
from unpaired.io.vectors import Vectors, read_vectors
from unpaired.tasks.align.embeddings.aligning import SpaceAlignment


def read(path: Path, output: Path | None) -> Vectors:
    """What is wrong at a file's start, or with the output asked of it, is told before the fit."""
    with naming(path):
        names, _ = next(iter(vectors := read_vectors(path)))
        if output and not arrays.is_numpy(output) and not names:
            raise InputError(
                f"its vectors have no names, so there is no lexicon for {output}; end that in "
                ".npy for the mapped vectors"
            )
    return vectors


def write_mapped(alignment: SpaceAlignment, source: Path, output: Path) -> int:
    """Every vector of the file, in its order. Returns their number."""
    with naming(source):
        mapped = alignment.mapped(read_vectors(source))
        return arrays.stream_numpy(output, mapped, len(alignment.affine.offset))
