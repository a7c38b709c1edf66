"""How kernels are compiled and spread over threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar, cast

import numba

FASTMATH = {"reassoc", "contract", "nsz"}  # sums may be reordered, but infinities stay exact

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")


def kernel(function: Function) -> Function:
    """Compile ``function`` on first use, releasing the GIL so that threads can share the work.

    numba's own ``parallel=True`` would reset torch's thread count. Its cache does not notice
    edits in other files, so delete ``__pycache__`` after editing a kernel that another calls.
    """
    jit = partial(numba.njit, nogil=True, error_model="numpy", fastmath=FASTMATH)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # no folder is writable: compile in every process instead
        return cast(Function, jit()(function))


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int) -> list[Result]:
    """``work`` applied to each task, in order, on up to ``jobs`` threads."""
    if jobs == 1 or len(tasks) <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, tasks))
