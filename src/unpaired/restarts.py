"""The one restart runner."""

from collections.abc import Callable
from typing import TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from unpaired.errors import whole_number

Result = TypeVar("Result")


def count_jobs(jobs: int | None) -> int:
    """How many threads to use; ``None`` or -1 means one a core."""
    return int(joblib.cpu_count()) if jobs in (None, -1) else whole_number("jobs", jobs, 1)


def generator(seed: int | None) -> np.random.Generator:
    """The source of all chance in a fit, from the user's seed."""
    return np.random.default_rng(None if seed is None else whole_number("seed", seed, 0))


def run_restarts(
    search: Callable[[np.random.Generator], Result],
    count: int,
    rng: np.random.Generator,
    jobs: int,
) -> list[Result]:
    """Run ``search`` ``count`` times, each with a generator of its own spawned from ``rng``.

    The results, and their order, do not depend on ``jobs``.
    """
    # The restarts are the parallelism. BLAS threads inside them would only fight for the cores.
    with threadpool_limits(1, user_api="blas"):
        parallel = joblib.Parallel(jobs, prefer="threads")
        return list(parallel(joblib.delayed(search)(child) for child in rng.spawn(count)))
