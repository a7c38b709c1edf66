"""PDF objects, written as plain Python values."""

import zlib
from typing import Any, NamedTuple

from pikepdf import Array, Dictionary, Name, Pdf, String


class Stream(NamedTuple):
    data: bytes
    entries: dict[str, Any]

    @classmethod
    def deflated(cls, data: bytes, entries: dict[str, Any] | None = None) -> "Stream":
        return cls(zlib.compress(data), {"/Filter": "/FlateDecode", **(entries or {})})


class Indirect(NamedTuple):
    """A value that the standard, or some reader, wants as an object of its own."""

    value: Any


def converted(value: Any, pdf: Pdf) -> Any:
    """As an object of that document. A ``str`` is a name, and ``bytes`` are a string."""
    match value:
        case Stream(data, entries):
            return pdf.make_stream(data, converted(entries, pdf))
        case Indirect(inner):
            return pdf.make_indirect(converted(inner, pdf))
        case dict():
            return Dictionary({key: converted(item, pdf) for key, item in value.items()})
        case list():
            return Array(converted(item, pdf) for item in value)
        case str():
            return Name(value)
        case bytes():
            return String(value)
    return value
