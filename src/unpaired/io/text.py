"""Files as bytes and as text."""

import codecs
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from unpaired.core import limits
from unpaired.core.errors import InputError

_CONTROL = re.compile(r"[\0-\x08\x0e-\x19\x1b-\x1f]")
_MARKS = [
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
]
_IMAGE = "an image, not text; give a text file, or for scanned pages use `unpaired read`"
_NOT_TEXT = {
    **dict.fromkeys([b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*"], _IMAGE),
    b"%PDF-": "a PDF, not text; get its text with `unpaired repair FILE -o FILE.txt`",
    b"\x93NUMPY": "a NumPy array, not text; give a text file",
    b"PK\3\4": "a zip file, such as .xlsx or .docx; save its content as CSV or plain text",
}
_SAMPLE, _MOST_SCRIPTS = 1 << 14, 5
_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") or code for code in range(0x80, 0xA0)}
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


def decode(data: bytes, prose: bool = True) -> str:
    """Text in any common encoding, with composed accents and ``\\n`` as its line end.

    Guessing an old one-byte encoding takes ``prose``. Among arbitrary symbols, any will do.
    """
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise InputError(f"this is {kind}")
    try:
        text = data.decode(name) if (name := _ENCODING.get()) else _unicode(data)
    except UnicodeError:
        raise InputError(f"this is not text in {name}; give another --encoding") from None
    if text is None and prose:
        import charset_normalizer  # slow to import, and seldom needed

        match = charset_normalizer.from_bytes(data).best()
        text = None if match is None else str(match)
    elif text is None and not _CONTROL.search(data.decode("latin-1")):
        text = data.decode("latin-1").translate(_WINDOWS)
    if text is None or "\0" in text:
        raise InputError("this is not text in a known encoding; save it as UTF-8")
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def _unicode(data: bytes) -> str | None:
    """The text, if it is UTF-8, has a byte-order mark, or has the regularity of UTF-16."""

    def attempt(encoding: str) -> str | None:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            return None

    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return attempt(encoding)
    narrow = attempt("utf-8")
    if narrow is not None and not _CONTROL.search(narrow[:_SAMPLE]):
        return narrow
    # Each character of UTF-16 has a byte that says which script it is of. Few values occur there,
    # and spaces, digits, line ends and most alphabets put a control code there.
    low, high = (set(data[side:_SAMPLE:2]) for side in (0, 1))
    scripts, encoding = (high, "utf-16-le") if len(high) <= len(low) else (low, "utf-16-be")
    wide = attempt(encoding)
    if wide and not _CONTROL.search(wide[:_SAMPLE]):
        sample = wide[:_SAMPLE]
        if len(scripts) <= _MOST_SCRIPTS:
            if min(scripts) < ord("\t") or (narrow is None and scripts.isdisjoint(b" ,;")):
                return wide
        elif 0 in low | high and 2 * len(set(sample)) <= len(sample):  # Chinese, say
            return max(map(attempt, ("utf-16-le", "utf-16-be")), key=_blanks)
    return None if narrow is None or "\0" in narrow else narrow


def _blanks(text: str | None) -> int:
    return -1 if text is None else text.count(" ") + text.count("\n")
