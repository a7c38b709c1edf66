"""Running tasks on Dask. Each ``Shared`` object travels once, and is afterwards only named.

It travels as a worker plugin. The scheduler keeps those and hands them to workers that join later,
whereas scattered data is thinned to one copy and dies with the worker that has it.
"""

import io
import logging
import pickle
import secrets
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle
from distributed import Client, KilledWorker, WorkerPlugin, as_completed
from distributed.comm.core import CommClosedError

from unpaired.core.errors import InputError
from unpaired.core.parallel import Result, Shared, Task

SECONDS = 5  # to wait for the scheduler, and then for a first worker
TASKS_PER_THREAD = 2  # one running and one ready; more would only fill the scheduler's memory


class Cluster:
    """A client, and the shared objects that it has sent."""

    def __init__(self, client: Any) -> None:
        self._client, self._name = client, f"the cluster at {client.scheduler.address}"
        self._token = secrets.token_hex(8)  # other users may share the workers
        self._sent, self._alive = set[str](), WeakValueDictionary[str, Shared]()

    @property
    def threads(self) -> int:
        with self._explained():
            return int(sum(self._client.nthreads().values()))

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results come in order. Dask gives the tasks of a worker that dies to another."""
        with self._explained():
            self.withdraw(keep=self._alive)
            packed, most = _dumps(work, self._send), TASKS_PER_THREAD * self.threads
            futures, running = deque[Any](), as_completed(loop=self._client.loop)
            for task in tasks:
                future = self._client.submit(_perform, packed, _dumps(task, self._send), pure=False)
                futures.append(future)
                running.add(future)
                if running.count() >= most:
                    next(running)
                while futures and futures[0].done():
                    yield _loads(futures.popleft().result(), self._alive.__getitem__)
            while futures:
                yield _loads(futures.popleft().result(), self._alive.__getitem__)

    def withdraw(self, keep: Iterable[str] = ()) -> None:
        """Free the workers of shared objects."""
        for name in self._sent - set(keep):
            self._sent.remove(name)
            if self._client.status == "running":
                with suppress(OSError, ValueError):
                    self._client.unregister_worker_plugin(name)

    def _send(self, shared: Shared) -> str:
        """The name by which the workers have it."""
        if (name := f"unpaired-{self._token}-{id(shared)}") not in self._alive:
            parcel = _Parcel(name, _dumps(shared, self._send, whole=shared))
            self._sent.add(name)
            try:
                self._client.register_plugin(parcel)
            except OSError:  # a worker died meanwhile, which the scheduler will soon have noticed
                time.sleep(1)
                self._client.register_plugin(parcel)
            self._alive[name] = shared
        return name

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


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """The cluster of a client, or of an address, whose client is then ours to close."""
    with ExitStack() as stack:
        if not isinstance(client := scheduler, Client):
            # Dask warns of a large page, and logs a traceback for each failure that we explain.
            stack.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", "Sending large graph")
            for name in "distributed", "distributed.client", "tornado.application", "asyncio":
                stack.callback((logger := logging.getLogger(name)).setLevel, logger.level)
                logger.setLevel(logging.CRITICAL)
            try:
                client = Client(str(scheduler), timeout=SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError):
                raise InputError(
                    f"no Dask scheduler answers at {str(scheduler)!r}; start one with "
                    "`dask scheduler`, and give its address as tcp://HOST:PORT"
                ) from None
            stack.enter_context(client)
        _check_workers(client)
        stack.callback((cluster := Cluster(client)).withdraw)
        yield cluster


def _check_workers(client: Any) -> None:
    def release() -> str:  # sent whole, to a worker that may lack this module
        from importlib import metadata, util

        return metadata.version("unpaired") if util.find_spec("unpaired") else "none"

    try:
        client.wait_for_workers(1, SECONDS)
    except TimeoutError:
        address = client.scheduler.address
        raise InputError(
            f"the cluster at {address} has no worker; start one with `dask worker {address}`"
        ) from None
    for worker, theirs in client.run(release).items():
        if theirs != release():
            raise InputError(
                f"the worker at {worker} needs release {release()} of unpaired, and has "
                f"{theirs}; install that one there"
            )


def _dumps(value: Any, name_of: Callable[[Shared], str | None], whole: object = None) -> bytes:
    """A pickle in which each shared object that has a name, except ``whole``, is that name."""

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            return name_of(part) if isinstance(part, Shared) and part is not whole else None

    Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


def _loads(data: bytes, named: Callable[[str], Shared]) -> Any:
    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(named)

    return Unpickler(io.BytesIO(data)).load()


# The rest runs on the workers. A parcel stays a pickle until a task needs it.
_parcels: dict[str, Any] = {}
_names = WeakKeyDictionary[Any, str]()
_opening = threading.RLock()


class _Parcel(WorkerPlugin):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data

    def setup(self, worker: Any) -> None:
        _parcels[self.name], self.data = self.data, b""

    def teardown(self, worker: Any) -> None:
        _parcels.pop(self.name, None)


def _open(name: str) -> Any:
    with _opening:
        if isinstance(found := _parcels[name], bytes):
            _parcels[name] = found = _loads(found, _open)
            _names[found] = name
        return found


def _perform(work: bytes, task: bytes) -> bytes:
    return _dumps(_loads(work, _open)(_loads(task, _open)), _names.get)
