"""The one runner of restarts and other separate tasks, on threads or on a cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core.errors import whole_number

Task = TypeVar("Task")
Result = TypeVar("Result")
Search = Callable[[np.random.Generator], Result]


class Shared:
    """Marks what is large and never changes, such as a prior. A cluster's workers get it once."""


class Cluster(Protocol):
    @property
    def threads(self) -> int: ...

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Generator[Result, None, None]: ...


CLUSTER: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def count_jobs(jobs: int | None) -> int:
    """How many threads to use; ``None`` or -1 means one a core."""
    return int(joblib.cpu_count()) if jobs in (None, -1) else whole_number("jobs", jobs, 1)


def generator(seed: int | None) -> np.random.Generator:
    """The source of all chance in a fit, from the user's seed."""
    return np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))


def spread(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """``work`` applied to each task, on the cluster if there is one, else as ``in_order`` does."""
    cluster = CLUSTER.get()
    return cluster.map(work, tasks) if cluster else in_order(work, tasks, jobs)


def in_order(work: Callable[[Task], Result], tasks: Iterable[Task], jobs: int) -> Iterator[Result]:
    """``work`` applied to each task, on threads. Results come in order, and few are held."""
    # The tasks are the parallelism. BLAS threads inside them would only fight for the cores.
    with threadpool_limits(1, user_api="blas"):
        parallel = joblib.Parallel(jobs, backend="threading", return_as="generator")
        yield from parallel(map(joblib.delayed(work), tasks))


def run_restarts(
    search: Search[Result], count: int, rng: np.random.Generator, jobs: int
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
    pool, cluster, rounds = ThreadPoolExecutor(jobs), CLUSTER.get(), ExitStack()

    def run(searches: Sequence[Search[Result]]) -> Iterator[Result]:
        tasks = zip(searches, rng.spawn(len(searches)), strict=True)
        if cluster:
            return rounds.enter_context(closing(cluster.map(_start, tasks)))
        return pool.map(_start, tasks) if jobs > 1 else map(_start, tasks)

    try:
        yield run
    finally:
        rounds.close()
        pool.shutdown(cancel_futures=True)


def warm_up(work: Callable[[], object]) -> None:
    """Do ``work`` here and on each thread of a cluster, so that a timed search starts ready."""

    def once(_: int) -> None:
        work()

    once(0)
    if cluster := CLUSTER.get():
        list(cluster.map(once, range(cluster.threads)))


def _start(task: tuple[Search[Result], np.random.Generator]) -> Result:
    return task[0](task[1])
