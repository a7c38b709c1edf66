"""The error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral


class InputError(ValueError):
    """Input that cannot be used. The message gives the cause and the fix."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put ``source``, usually a file, in front of any ``InputError`` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def whole_number(name: str, value: object, least: int) -> int:
    """``value``, once it is known to be an integer of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)
