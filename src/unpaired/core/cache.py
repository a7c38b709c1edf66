"""Arrays that take a second to make, kept in the user's cache folder and mapped into memory.

The folder may be deleted at any time, and need not be writable.
"""

import contextlib
import io
from collections.abc import Callable, Sequence

import numpy as np
import platformdirs

from unpaired.core.arrays import Array
from unpaired.core.atomic import write_atomically


def cached(
    name: str, stamp: str, parts: Sequence[str], make: Callable[[], list[Array]]
) -> list[Array]:
    """What ``make`` returns, an array for each of ``parts``. ``stamp`` changes when they would."""
    folder = platformdirs.user_cache_path("unpaired")
    paths = [folder / f"{name}-{part}-{stamp}.npy" for part in parts]
    with contextlib.suppress(OSError, ValueError, EOFError):
        # Copy-on-write, because numba would compile each kernel again for read-only arrays.
        return [np.asarray(np.load(path, mmap_mode="c")) for path in paths]
    arrays = make()
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for stale in set(folder.glob(f"{name}-*.npy")) - set(paths):
            stale.unlink()
        for path, array in zip(paths, arrays, strict=True):
            np.save(buffer := io.BytesIO(), array)
            write_atomically(path, buffer.getvalue())
    return arrays
