"""playa's objects, from a file that may have any of them wrong or enormous."""

import zlib
from dataclasses import dataclass
from typing import Any

from playa.pdftypes import LITERALS_FLATE_DECODE, ContentStream, PSLiteral, resolve1

from unpaired.core import limits
from unpaired.core.errors import naming


def entry(dictionary: Any, key: str, kind: type, default: Any = None) -> Any:
    """A dictionary's value, resolved, if it has one of this kind."""
    value = resolve1(dictionary.get(key)) if isinstance(dictionary, dict) else None
    # Not isinstance, by which any mapping is one of the compiled playa's streams.
    return value if type(value) is kind else default


def name_in(dictionary: Any, key: str) -> str:
    name = entry(dictionary, key, PSLiteral)
    return str(name.name) if name else ""


@dataclass
class Unpacked:
    """Counts the bytes that streams come to, before playa unpacks them with no limit."""

    size: int = 0

    def add(self, stream: ContentStream) -> bool:
        """Returns whether its compressed data is whole."""
        data, is_whole = stream.rawdata, True
        for kind in stream.filters:
            if kind not in LITERALS_FLATE_DECODE:
                data = stream.buffer
                break
            try:
                data = zlib.decompressobj().decompress(data, limits.PDF_CONTENT_BYTES + 1)
            except zlib.error:
                is_whole = False
                break
            self._check(len(data))
        self._check(len(data))
        self.size += len(data)
        return is_whole

    def _check(self, more: int) -> None:
        with naming("the pages' content, unpacked"):
            limits.check_bytes(self.size + more, limits.PDF_CONTENT_BYTES, "split the file")
