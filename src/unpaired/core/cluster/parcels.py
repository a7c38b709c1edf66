"""Pickling in which each ``Shared`` object travels once, and is afterwards only named.

It travels as a worker plugin. The scheduler keeps those and hands them to workers that join later,
whereas scattered data is thinned to one copy and dies with the worker that has it.
"""

import io
import pickle
import secrets
import threading
import time
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle
from distributed import WorkerPlugin

from unpaired.core.parallel import Shared


class Store:
    """The shared objects that one side knows by name, for as long as anything else holds them."""

    def __init__(self) -> None:
        self._objects = WeakValueDictionary[str, Shared]()
        self._names = WeakKeyDictionary[Shared, str]()

    def dumps(self, value: Any, whole: object = None) -> bytes:
        """``whole`` is written out though it is shared."""
        _Pickler(buffer := io.BytesIO(), self, whole).dump(value)
        return buffer.getvalue()

    def loads(self, data: bytes) -> Any:
        return _Unpickler(data, self).load()

    def named(self, name: str) -> Shared:
        return self._objects[name]

    def name_of(self, shared: Shared) -> str | None:
        return self._names.get(shared)

    def _keep(self, name: str, shared: Shared) -> None:
        self._objects[name], self._names[shared] = shared, name


class Sender(Store):
    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client, self._sent = client, set[str]()

    def name_of(self, shared: Shared) -> str | None:
        # joblib packs later tasks on the client's event loop, which cannot wait for the workers.
        if shared not in self._names and not self._client.asynchronous:
            self._sent.add(name := f"unpaired-{secrets.token_hex(8)}")
            parcel = Parcel(name, self.dumps(shared, shared))
            try:
                self._client.register_plugin(parcel)
            except OSError:  # a worker died meanwhile, which the scheduler will soon have noticed
                time.sleep(1)
                self._client.register_plugin(parcel)
            self._keep(name, shared)
        return super().name_of(shared)

    def withdraw(self, everything: bool = False) -> None:
        """Free the workers of what is no longer in use here."""
        for name in self._sent - set(() if everything else self._objects):
            self._sent.remove(name)
            with suppress(OSError, ValueError):
                self._client.unregister_worker_plugin(name)


class Receiver(Store):
    def __init__(self) -> None:
        super().__init__()
        self.parcels: dict[str, bytes | Shared] = {}
        self._lock = threading.RLock()

    def named(self, name: str) -> Shared:
        with self._lock:
            if isinstance(found := self.parcels[name], bytes):
                self.parcels[name] = shared = self.loads(found)
                self._keep(name, shared)
            return super().named(name)


ON_WORKER = Receiver()


class Parcel(WorkerPlugin):
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data

    def setup(self, worker: Any) -> None:
        ON_WORKER.parcels[self.name], self.data = self.data, b""

    def teardown(self, worker: Any) -> None:
        ON_WORKER.parcels.pop(self.name, None)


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
