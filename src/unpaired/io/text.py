"""Files as bytes and as text."""

import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from unpaired.core import limits
from unpaired.core.errors import InputError

_IMAGE = "an image, not text; give a text file, or for scanned pages use `unpaired read`"
_NOT_TEXT = {
    **dict.fromkeys([b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*"], _IMAGE),
    b"%PDF-": "a PDF, not text; get its text with `unpaired repair FILE -o FILE.txt`",
    b"\x93NUMPY": "a NumPy array, not text; give a text file",
    b"PK\3\4": "a zip file, such as .xlsx or .docx; save its content as CSV or plain text",
}
# A cipher reads as no language, so a guess of Chinese, say, would join its symbols in pairs.
_FOR_SYMBOLS = ["cp1252", "latin-1", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODING: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def decoding_as(encoding: str) -> Iterator[None]:
    """Inside, text is read in this encoding, and none is detected."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"there is no encoding {encoding!r}; try utf-8 or cp1252") from None
    token = _ENCODING.set(encoding)
    try:
        yield
    finally:
        _ENCODING.reset(token)


def read_bytes(path: Path, limit: int = limits.TEXT_BYTES) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    limits.check_bytes(path.stat().st_size, limit)
    with path.open("rb") as file:
        data = read_stream(file, limit)
    if data[:2] == b"\x1f\x8b":
        try:
            with gzip.open(io.BytesIO(data)) as unpacked:
                # Measured before it is kept, as the size that it states may be false.
                limits.check_bytes(unpacked.seek(limit + 1), limit)
            data = gzip.decompress(data)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the gzip data is damaged ({error}); copy it again") from None
    if not data:
        raise InputError("the file is empty; check that it was written in full")
    return data


def read_stream(stream: BinaryIO, limit: int = limits.TEXT_BYTES) -> bytes:
    """All of a stream, which may be a pipe that has no end."""
    buffer = io.BytesIO()
    while piece := stream.read(limits.MB):
        buffer.write(piece)
        limits.check_bytes(buffer.tell(), limit)
    return buffer.getvalue()


def encoding_of(data: bytes, prose: bool = True) -> str | None:
    """The user's encoding, or else the likeliest. Only ``prose`` can tell the old ones apart."""
    if chosen := _ENCODING.get():
        return chosen
    with suppress(UnicodeError):  # loading chardet would add 0.4 s to the start of every command
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    return chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB if prose else chardet.EncodingEra.ALL,
        include_encodings=None if prose else _FOR_SYMBOLS,
        prefer_superset=True,
    )["encoding"]


def decode(data: bytes, prose: bool = True) -> str:
    """Text with composed accents and ``\\n`` as its line end."""
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"this is {kind}")
    name, text = encoding_of(data, prose), None
    with suppress(UnicodeError):
        text = data.decode(name) if name else None
    if text is None or "\0" in text:
        raise InputError(
            f"this is not text in {name or 'a known encoding'}; "
            "save it as UTF-8, or name its encoding with --encoding"
        )
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    return decode(read_bytes(path))
