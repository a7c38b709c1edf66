"""PDF objects, written as plain Python values."""

import zlib
from typing import Any, NamedTuple

from pypdf import PdfWriter, generic


class Stream(NamedTuple):
    data: bytes
    entries: dict[str, Any]

    @classmethod
    def deflated(cls, data: bytes, entries: dict[str, Any] | None = None) -> "Stream":
        return cls(zlib.compress(data), {"/Filter": "/FlateDecode", **(entries or {})})


class Indirect(NamedTuple):
    """A value that the standard, or some reader, wants as an object of its own."""

    value: Any


def converted(value: Any, writer: PdfWriter) -> Any:
    """As pypdf's object. A ``str`` is a name, and ``bytes`` are a string."""
    match value:
        case Stream(data, entries):
            (stream := generic.StreamObject()).set_data(data)
            stream.update(converted(entries, writer))
            return writer._add_object(stream)
        case Indirect(inner):
            return writer._add_object(converted(inner, writer))
        case dict():
            pairs = ((generic.NameObject(key), converted(value[key], writer)) for key in value)
            return generic.DictionaryObject(pairs)
        case list():
            return generic.ArrayObject(converted(item, writer) for item in value)
        case str():
            return generic.NameObject(value)
        case bytes():
            return generic.ByteStringObject(value)
        case bool():
            return generic.BooleanObject(value)
    return generic.NumberObject(value)
