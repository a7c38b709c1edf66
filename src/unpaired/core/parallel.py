"""The one runner of restarts and other separate tasks, on threads or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.core.errors import needing, whole_number

if TYPE_CHECKING:
    from unpaired.core.cluster import Cluster

Task = TypeVar("Task")
Result = TypeVar("Result")
Search = Callable[[np.random.Generator], Result]


class Shared:
    """Marks what is large and never changes, such as a prior. A cluster's workers get it once."""


CLUSTER: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(scheduler: Any) -> Iterator[None]:
    """Run the restarts, pages and images of everything inside on a Dask cluster's workers.

    They need this release of unpaired with the extra ``cluster``, but none of your files. A seed
    gives the result that it does here, and a worker that dies loses nothing.

    Parameters
    ----------
    scheduler
        Its address, or a ``distributed.Client``. With ``None`` the work stays here.

    Returns
    -------
    A context manager.

    Raises
    ------
    InputError
        If the scheduler does not answer or is lost, or its workers are missing or unsuitable.

    Examples
    --------
    >>> address = None  # or such as "tcp://HOST:8786"
    >>> with up.on_cluster(address):
    ...     model = up.Decipherer("en", time=1).fit("Zrrg zr ng gur byq zvyy nsgre qnex.")
    """
    with ExitStack() as stack:
        if scheduler is not None:
            with needing("cluster"):
                from unpaired.core.cluster import connected
            stack.callback(CLUSTER.reset, CLUSTER.set(stack.enter_context(connected(scheduler))))
        yield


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


def run_each(
    searches: Sequence[Search[Result]], rng: np.random.Generator, jobs: int
) -> Iterator[Result]:
    """Each search with a generator of its own. The results do not depend on ``jobs``."""
    return spread(call, map(partial, searches, rng.spawn(len(searches))), jobs)


@contextmanager
def restart_stream(
    rng: np.random.Generator, jobs: int
) -> Iterator[Callable[[Sequence[Search[Result]]], Iterator[Result]]]:
    """Restarts of a millisecond, each with its own generator, for a caller that plans as it goes.

    Yields a function from searches to their results, which come in order as they are ready.
    Those not yet started are dropped on leaving. joblib would add ten milliseconds to each call.
    """
    pool, cluster = ThreadPoolExecutor(jobs), CLUSTER.get()

    def run(searches: Sequence[Search[Result]]) -> Iterator[Result]:
        tasks = map(partial, searches, rng.spawn(len(searches)))
        if cluster:
            return cluster.map(call, tasks)
        return pool.map(call, tasks) if jobs > 1 else map(call, tasks)

    try:
        yield run
    finally:
        pool.shutdown(cancel_futures=True)


def warm_up(work: Callable[[], None]) -> None:
    """Do ``work`` here and on each thread of a cluster, so that a timed search starts ready."""
    work()
    if cluster := CLUSTER.get():
        list(cluster.map(call, [work] * cluster.threads))
