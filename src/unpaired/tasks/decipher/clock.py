"""The time that a search has left."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

from unpaired.engines.substitution.search import Deadline


class Clock(Deadline, event.Listener):
    """A deadline that stands still while the text is read, or a kernel or language is loaded."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self._seconds, self._thread = seconds, threading.get_ident()
        self._pauses: list[float] = []

    @property
    def share_gone(self) -> float:
        return min(1 - self.left / self._seconds, 1)

    @contextmanager
    def running(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", self):
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start()
        try:
            yield
        finally:
            self.on_end()

    def on_start(self, _: object = None) -> None:
        if threading.get_ident() == self._thread:  # a batch's other threads have their own clocks
            self._pauses.append(time.monotonic())

    def on_end(self, _: object = None) -> None:
        if threading.get_ident() == self._thread and self._pauses:
            began = self._pauses.pop()
            if not self._pauses:
                self._end += time.monotonic() - began
