"""Writing the table that tells a PDF reader which text each code of a font stands for."""

from collections.abc import Mapping

BLOCK = 100  # entries; the most that the format allows in one


def write_cmap(texts: Mapping[int, str], width: int) -> bytes:
    """A ToUnicode map, for codes of ``width`` bytes."""
    rows = [
        f"<{code:0{2 * width}X}> <{text.encode('utf-16-be', 'surrogatepass').hex().upper()}>"
        for code, text in sorted(texts.items())
    ]
    lines = [
        "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def",
        f"1 begincodespacerange\n<{'00' * width}> <{'FF' * width}>\nendcodespacerange",
    ]
    for block in (rows[at : at + BLOCK] for at in range(0, len(rows), BLOCK)):
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    lines.append("endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n")
    return "\n".join(lines).encode()
