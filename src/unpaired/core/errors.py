"""The error that users are meant to read."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class InputError(ValueError):
    """Input that cannot be used. The message gives the cause and the fix.

    Examples
    --------
    >>> up.load("missing.model")
    Traceback (most recent call last):
    unpaired.core.errors.InputError: missing.model: no such file; check the path
    """


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put ``source``, usually a file, in front of any ``InputError`` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import inside into advice on installing the ``extra``."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"this needs {error.name}, which is not installed; run: pip install 'unpaired[{extra}]'"
        ) from None


def whole_number(name: str, value: object, least: int) -> int:
    """``value``, once it is known to be an integer of at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def positive_number(name: str, value: object) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name} must be above 0, not {value!r}")
    return float(value)


def within_limit(count: int, limit: int, subject: str, fix: str) -> None:
    """``subject`` starts the message, and has ``{:,}`` where the count goes."""
    if count > limit:
        raise InputError(f"{subject.format(count)} past the limit of {limit:,}; {fix}")


def refuse_file_name(given: object, wanted: str) -> None:
    """A name is a string too, and would be taken for a very short text."""
    is_name = isinstance(given, str) and "." in given[-8:] and os.path.isfile(given)  # noqa: PTH113
    if is_name or isinstance(given, os.PathLike):
        raise InputError(f"{given} is a file's name; read the file, and give {wanted}")


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
    return value
