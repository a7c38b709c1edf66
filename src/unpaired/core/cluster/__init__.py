"""Running tasks on Dask, through joblib. What this needs is the extra ``cluster``."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from unpaired.core.errors import needing
from unpaired.core.parallel import CLUSTER


@contextmanager
def on_cluster(scheduler: Any) -> Iterator[None]:
    """Run the restarts, pages and images of everything inside on a Dask cluster's workers.

    ``scheduler`` is its address, or a ``distributed.Client``. It and its workers need this
    release of unpaired, but none of your files. A seed gives the result that it does here.
    """
    with needing("cluster"):
        from unpaired.core.cluster.workers import connected
    with connected(scheduler) as workers:
        before = CLUSTER.set(workers)
        try:
            yield
        finally:
            CLUSTER.reset(before)
