"""Pickling in which each ``Shared`` object travels once, and is afterwards only named.

It travels as a worker plugin. The scheduler keeps those and hands them to workers that join later,
whereas scattered data is thinned to one copy and dies with the worker that has it.
"""

import io
import pickle
import secrets
import threading
from collections.abc import Callable
from typing import Any

import cloudpickle
from distributed import WorkerPlugin

from unpaired.restarts import Shared


class Store:
    """The shared objects that one side knows by name."""

    def __init__(self, send: Callable[["Parcel"], object] | None = None) -> None:
        """``send`` gets a parcel to the workers. Without it this is a worker's store."""
        self.parcels: dict[str, bytes] = {}
        self.objects: dict[str, Any] = {}
        self._names: dict[int, str] = {}
        self._send, self._lock = send, threading.RLock()

    def dumps(self, value: Any, whole: object = None) -> bytes:
        """``whole`` is written out though it is shared."""
        _Pickler(buffer := io.BytesIO(), self, whole).dump(value)
        return buffer.getvalue()

    def loads(self, data: bytes) -> Any:
        return _Unpickler(data, self).load()

    def named(self, name: str) -> Any:
        with self._lock:
            if name not in self.objects:
                self._keep(name, self.loads(self.parcels.pop(name)))
            return self.objects[name]

    def forget(self, name: str) -> None:
        self.parcels.pop(name, None)
        self._names.pop(id(self.objects.pop(name, None)), None)

    def name_of(self, shared: Shared) -> str | None:
        with self._lock:
            if id(shared) not in self._names and self._send:
                parcel = Parcel(f"unpaired-{secrets.token_hex(8)}", self.dumps(shared, shared))
                self._keep(parcel.name, shared)
                self._send(parcel)
            return self._names.get(id(shared))

    def _keep(self, name: str, shared: Shared) -> None:
        self.objects[name], self._names[id(shared)] = shared, name


ON_WORKER = Store()


class Parcel(WorkerPlugin):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data

    def setup(self, worker: Any) -> None:
        ON_WORKER.parcels[self.name], self.data = self.data, b""

    def teardown(self, worker: Any) -> None:
        ON_WORKER.forget(self.name)


def perform(work: bytes, task: bytes) -> bytes:
    """What a worker runs."""
    return ON_WORKER.dumps(ON_WORKER.loads(work)(ON_WORKER.loads(task)))


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, store: Store, whole: object) -> None:
        super().__init__(file)
        self._store, self._whole = store, whole

    def persistent_id(self, part: Any) -> str | None:
        is_named = isinstance(part, Shared) and part is not self._whole
        return self._store.name_of(part) if is_named else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, store: Store) -> None:
        super().__init__(io.BytesIO(data))
        self._store = store

    def persistent_load(self, name: Any) -> Any:
        return self._store.named(name)
