"""Doing each task in another process, so that one which crashes or hangs costs no other.

A pool of ``multiprocessing`` will not do: one death breaks all its tasks, and a Dask worker may
not start one.
"""

import contextlib
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic

from threadpoolctl import threadpool_limits

from unpaired.core.parallel import Result, Shared, Task


class Crash(Exception):
    """A task ended its process, or took too long."""


class Isolated(Shared, Generic[Task, Result]):
    """``work``, with a process for each thread that calls it. It must catch its own errors."""

    def __init__(self, work: Callable[[Task], Result], seconds: float) -> None:
        self._work, self._seconds = work, seconds
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self.close = weakref.finalize(self, _end_all, self._processes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Isolated, (self._work, self._seconds)

    def __call__(self, task: Task) -> Result:
        thread, messages = threading.get_ident(), list[Any]([task])
        if thread not in self._processes:
            command = [sys.executable, "-P", "-m", __name__]
            # In a session of its own, so that Ctrl-C reaches only the caller.
            self._processes[thread] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
            messages.insert(0, (self._work, self._seconds))
        process: Any = self._processes[thread]
        try:
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            result: Result = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _end(process)
            self._processes.pop(thread, None)
            raise Crash from None
        return result


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


def _end_all(processes: dict[int, "subprocess.Popen[bytes]"]) -> None:
    for process in list(processes.values()):
        _end(process)


def _serve() -> None:
    results, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)  # whatever a library prints must not pass for a result
    work, seconds = pickle.load(sys.stdin.buffer)
    with contextlib.suppress(EOFError, BrokenPipeError), threadpool_limits(1):
        while True:
            task = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)  # even inside C
            result = work(task)
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(result, results)
            results.flush()


if __name__ == "__main__":
    _serve()
