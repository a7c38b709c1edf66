"""The one restart runner."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.errors import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")
Search = Callable[[np.random.Generator], Result]


def count_jobs(jobs: int | None) -> int:
    """How many threads to use; ``None`` or -1 means one a core."""
    return int(joblib.cpu_count()) if jobs in (None, -1) else whole_number("jobs", jobs, 1)


def generator(seed: int | None) -> np.random.Generator:
    """The source of all chance in a fit, from the user's seed."""
    return np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))


def spread(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """``work`` applied to each task. Results come in order, and few are held at a time."""
    # The tasks are the parallelism. BLAS threads inside them would only fight for the cores.
    with threadpool_limits(1, user_api="blas"):
        parallel = joblib.Parallel(jobs, prefer="threads", return_as="generator")
        yield from parallel(map(joblib.delayed(work), tasks))


def run_restarts(
    search: Search[Result],
    count: int,
    rng: np.random.Generator,
    jobs: int,
) -> list[Result]:
    """Run ``search`` ``count`` times, each with a generator of its own spawned from ``rng``.

    The results, and their order, do not depend on ``jobs``.
    """
    return list(spread(search, rng.spawn(count), jobs))


@contextmanager
def restart_stream(
    rng: np.random.Generator, jobs: int
) -> Iterator[Callable[[Sequence[Search[Result]]], Iterator[Result]]]:
    """``run_restarts`` for a caller that decides as it goes, with searches of a millisecond.

    Yields a function from searches to their results, which come in order as they are ready.
    Those not yet started are dropped on leaving. joblib would add ten milliseconds to each call.
    """
    pool = ThreadPoolExecutor(jobs)

    def run(searches: Sequence[Search[Result]]) -> Iterator[Result]:
        apply = pool.map if jobs > 1 else map
        return apply(lambda search, child: search(child), searches, rng.spawn(len(searches)))

    try:
        yield run
    finally:
        pool.shutdown(cancel_futures=True)
