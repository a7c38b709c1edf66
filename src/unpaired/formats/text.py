"""Files as bytes and as text."""

import gzip
import re
import unicodedata
import zlib
from pathlib import Path

import charset_normalizer

from unpaired.errors import InputError

MAX_UNPACKED_BYTES = 1 << 31


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            data = file.read()
        else:
            try:
                data = gzip.open(file).read(MAX_UNPACKED_BYTES + 1)  # noqa: SIM115
            except (EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise InputError(f"the gzip data is damaged ({error}); copy it again") from None
            if len(data) > MAX_UNPACKED_BYTES:
                raise InputError("it unpacks to more than 2 GiB; unpack it first")
    if not data:
        raise InputError("the file is empty; check that it was written in full")
    return data


def decode(data: bytes) -> str:
    """Text in any common encoding, with composed accents and ``\\n`` as its line end."""
    try:
        # Detection is built for prose and can misjudge rows of labels that are valid UTF-8.
        text = data.decode("utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        match = charset_normalizer.from_bytes(data).best()
        if match is None or "\0" in (text := str(match)):
            raise InputError("this is not text in a known encoding; save it as UTF-8")
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    return decode(read_bytes(path))
