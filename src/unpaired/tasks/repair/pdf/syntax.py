"""The operators of a content stream, and the tables of a CMap.

pypdf has a parser for these, but it takes longer than all the rest of a repair.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

MOST_OPERANDS = 100_000
MOST_MAPPED = 1 << 18  # codes that a CMap's ranges may cover, overlaps included

_STRING = rb"\((?:[^()\\]++|\\.)*+\)"
for _ in range(4):  # parentheses may nest
    _STRING = rb"\((?:[^()\\]++|\\.|" + _STRING + rb")*+\)"
_TOKEN = re.compile(
    rb"([-+]?(?:\d++\.?\d*+|\.\d++))|(<[\da-fA-F\s]*+>|" + _STRING + rb")|(/[^\s\0/%()<>\[\]{}]*+)"
    rb"|%[^\r\n]*+|BI\s.*?(?:\sEI(?=\s)|\Z)|([A-Za-z'\"][A-Za-z\d*]*+|[\[\]])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\([0-7]{1,3}|\r\n|.)", re.DOTALL)
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"b": b"\b", b"f": b"\f"}


def operations(content: bytes) -> Iterator[tuple[bytes, list[Any]]]:
    """Each operator with its operands: floats, bytes for strings, str for names, and lists."""
    operands: list[Any] = []
    opened = None
    for match in _TOKEN.finditer(content):
        kind, token = match.lastindex, match[0]
        if kind == 1:
            operands.append(float(token))
        elif kind == 2:
            operands.append(_string(token))
        elif kind == 3:
            name = re.sub(rb"#([\da-fA-F]{2})", lambda m: bytes([int(m[1], 16)]), token)
            operands.append(name.decode(errors="replace"))
        elif token == b"[":
            opened = len(operands)
        elif token == b"]":
            if opened is not None:
                operands[opened:], opened = [operands[opened:]], None
        elif kind:
            yield token, operands
            operands, opened = [], None
        if len(operands) > MOST_OPERANDS:
            operands, opened = [], None


def read_cmap(content: bytes) -> dict[int, bytes | int]:
    """Each code's UTF-16 text, or its CID."""
    found: dict[int, bytes | int] = {}
    room = MOST_MAPPED
    for operator, operands in operations(content):
        if operator in (b"endbfchar", b"endcidchar"):
            rows: Iterable[Any] = zip(operands[::2], operands[::2], operands[1::2], strict=False)
        elif operator in (b"endbfrange", b"endcidrange"):
            rows = zip(operands[::3], operands[1::3], operands[2::3], strict=False)
        else:
            continue
        for first, last, target in rows:
            if isinstance(first, bytes) and isinstance(last, bytes):
                codes = range(int.from_bytes(first[:4]), int.from_bytes(last[:4]) + 1)[:room]
                found.update(zip(codes, _targets(target, len(codes)), strict=False))
                room -= len(codes)
    return found


def write_cmap(texts: Mapping[int, str], width: int) -> bytes:
    """A ToUnicode map, for codes of ``width`` bytes."""
    rows = [
        f"<{code:0{2 * width}X}> <{text.encode('utf-16-be').hex().upper()}>"
        for code, text in sorted(texts.items())
    ]
    lines = [
        "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def",
        f"1 begincodespacerange\n<{'00' * width}> <{'FF' * width}>\nendcodespacerange",
    ]
    for block in (rows[at : at + 100] for at in range(0, len(rows), 100)):  # the format's most
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    lines.append("endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n")
    return "\n".join(lines).encode()


def _targets(first: Any, count: int) -> Iterable[bytes | int]:
    if isinstance(first, list):
        return [target if isinstance(target, bytes) else b"" for target in first]
    if isinstance(first, float) and 0 <= first < 1 << 16:
        return range(int(first), int(first) + count)
    if isinstance(first, bytes) and 0 < len(first) <= 64:
        start, size = int.from_bytes(first), len(first)
        return (n.to_bytes(size) for n in range(start, min(start + count, 256**size)))
    return []


def _string(token: bytes) -> bytes:
    if token[:1] == b"(":
        return _ESCAPE.sub(_unescaped, token[1:-1])
    digits = b"".join(token[1:-1].split()).decode()
    return bytes.fromhex(digits + "0" * (len(digits) % 2))


def _unescaped(match: re.Match[bytes]) -> bytes:
    if match[1][0] in b"01234567":
        return bytes([int(match[1], 8) % 256])
    return b"" if match[1][0] in b"\r\n" else _ESCAPED.get(match[1], match[1])
