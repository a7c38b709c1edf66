"""The command as a process of its own, whose finished work outlives its terminal."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any, TextIO

STOPS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]  # Windows has one


class Stopped(KeyboardInterrupt):
    """One of ``STOPS``, by number. It is an interrupt, so whatever Ctrl-C keeps is kept."""


def prepare() -> None:
    # Collecting among numba's and torch's objects, as they load and at exit, takes half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module="PIL")  # what matters of a bad image, we say ourselves
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack the text's script
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.stderr = _Expendable(sys.stderr or open(os.devnull, "w"))  # noqa: PTH123, SIM115
    for stop in STOPS:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _interrupt)


def _interrupt(number: int, _: object) -> None:
    # A closing terminal, or `timeout`, may signal twice. The second must not cut short the saving.
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise Stopped(number)


class _Expendable:
    """A stream whose failure is no reason to stop."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
