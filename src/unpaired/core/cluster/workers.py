"""A connection to a Dask scheduler, and what can go wrong with it."""

import logging
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

import joblib
from distributed import Client, KilledWorker
from distributed.comm.core import CommClosedError
from joblib._dask import DaskDistributedBackend

from unpaired.core.cluster.parcels import Sender, perform
from unpaired.core.errors import InputError
from unpaired.core.parallel import Result, Task

SECONDS = 5  # to wait for the scheduler, and then for a first worker


class Workers:
    def __init__(self, client: Any) -> None:
        self._client, self._store = client, Sender(client)
        self._name = f"the cluster at {client.scheduler.address}"

    @property
    def threads(self) -> int:
        with self._explained():
            return int(sum(self._client.nthreads().values()))

    def map(
        self, work: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Generator[Result, None, None]:
        """Results come in order. The tasks of a worker that dies are given to another."""
        with self._explained():
            self._store.withdraw()
            parallel, packed = _Parallel(self._client), self._store.dumps(work)
            calls = (joblib.delayed(perform)(packed, self._store.dumps(task)) for task in tasks)
            results = parallel(calls)
            try:
                yield from map(self._store.loads, results)
            finally:
                with warnings.catch_warnings(action="ignore"):  # that the rest are not wanted
                    results.close()

    def check(self) -> None:
        try:
            self._client.wait_for_workers(1, SECONDS)
        except TimeoutError:
            address = self._client.scheduler.address
            raise InputError(
                f"{self._name} has no worker; start one with `dask worker {address}`"
            ) from None

        def release() -> str:  # sent whole, to a worker that may lack this module
            from importlib import metadata, util

            return metadata.version("unpaired") if util.find_spec("unpaired") else "none"

        for worker, theirs in self._client.run(release).items():
            if theirs != release():
                raise InputError(
                    f"the worker at {worker} needs release {release()} of unpaired, and has "
                    f"{theirs}; install that one there"
                )

    def clear(self) -> None:
        if self._client.status == "running":
            self._store.withdraw(everything=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise InputError(
                f"one task killed several workers of {self._name}; give them more memory"
            ) from None
        except Exception as error:
            is_cut = isinstance(error, CommClosedError | CancelledError)
            if not is_cut and self._client.status == "running":
                raise
            raise InputError(f"{self._name} was lost; start it again, and rerun") from None


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Two at least: for a cluster of one thread joblib would do the work here."""
        return max(2, int(sum(self.client.nthreads().values())))


class _Parallel(joblib.Parallel):
    """joblib would wait for ever on a scheduler that has gone."""

    def __init__(self, client: Any) -> None:
        self._client = client
        super().__init__(-1, _Backend(client=client), return_as="generator")

    @property
    def timeout(self) -> float | None:
        return None if self._client.status == "running" else 0

    @timeout.setter
    def timeout(self, _: None) -> None: ...


@contextmanager
def connected(scheduler: Any) -> Iterator[Workers]:
    with ExitStack() as stack:
        if not isinstance(client := scheduler, Client):
            stack.enter_context(_quietly())
            client = stack.enter_context(_client_of(str(scheduler)))
        (workers := Workers(client)).check()
        stack.callback(workers.clear)
        yield workers


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each failure that is explained here, and warns of a large page."""
    loggers = [
        logging.getLogger(name)
        for name in ("distributed", "distributed.client", "tornado.application", "asyncio")
    ]
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        for logger in loggers:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


def _client_of(address: str) -> Any:
    try:
        return Client(address, timeout=SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"no Dask scheduler answers at {address!r}; start one with `dask scheduler`, and give "
            "its address as tcp://HOST:PORT"
        ) from None
