"""The lines marked in a PAGE or ALTO file, of any version, in reading order."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Floats
from unpaired.core.errors import InputError, within_limit
from unpaired.io.text import read_bytes

HEAD = 1 << 14  # bytes within which the root element starts, even after a licence
ROOTS = "PcGts", "alto"
BOX = "HPOS", "VPOS", "WIDTH", "HEIGHT"
_AGAIN = "export it again as PAGE or ALTO"


class MarkedLine(NamedTuple):
    name: str
    block: int
    polygon: Floats
    """(points, 2), and empty if it has none; it has this or a baseline."""
    baseline: Floats
    text: str


class Markup(NamedTuple):
    image: str
    """The name of its image, as the file gives it."""
    size: tuple[float, float] | None
    """The width and height of the page in the lines' units; without them, those are pixels."""
    lines: list[MarkedLine]


def is_markup(path: Path) -> bool:
    """Whether it starts as PAGE or ALTO does, whatever is wrong with it further on."""
    names: list[str] = []
    parser = _parser()
    parser.StartElementHandler = lambda name, _: names.append(_local(name))
    with suppress(OSError, ValueError, LookupError, expat.ExpatError), path.open("rb") as file:
        parser.Parse(file.read(HEAD))
    return bool(names) and names[0] in ROOTS


def contents(source: Path | bytes) -> bytes:
    try:
        return source if isinstance(source, bytes) else read_bytes(source, limits.XML_BYTES)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror}); check the path") from None


def read_markup(source: Path | bytes) -> Markup:
    root = _tree(contents(source))
    if root.tag not in ROOTS:
        raise InputError("this XML is neither PAGE nor ALTO; give one of those, or the image")
    if len(pages := list(root.iter("Page"))) != 1:
        raise InputError(f"it marks {len(pages)} pages; export a file for each page")
    page, is_alto = pages[0], root.tag == "alto"
    lines: list[MarkedLine] = []
    for region in _in_reading_order(root, page):
        block = lines[-1].block + 1 if lines else 0
        read = _alto_line if is_alto else _page_line
        marked = (read(line, block) for line in _by_index(region.findall("TextLine")))
        lines += [line for line in marked if len(line.polygon) or len(line.baseline)]
    within_limit(len(lines), limits.MARKED_LINES, "its {:,} lines are", "split the page")
    size = _numbers(page, *(BOX[2:] if is_alto else ("imageWidth", "imageHeight")))
    has_size = len(size) == 2 and min(size) > 0
    if not has_size and (unit := root.findtext(".//MeasurementUnit", "pixel").strip()) != "pixel":
        raise InputError(f"it measures in {unit}, on a page of no size; give Page WIDTH and HEIGHT")
    image = root.findtext(".//sourceImageInformation/fileName") or page.get("imageFilename", "")
    return Markup(image.strip(), (size[0], size[1]) if has_size else None, lines)


def _parser() -> expat.XMLParserType:
    def refuse(*_: object) -> None:
        raise InputError(f"it declares entities, which are not expanded; {_AGAIN}")

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    return parser


def _tree(data: bytes) -> Element:
    """Without namespaces, which differ with each version."""
    parser, builder, depth = _parser(), TreeBuilder(), 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        within_limit(depth := depth + 1, limits.XML_NESTING, "its nesting is", _AGAIN)
        builder.start(_local(name), attributes)

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_local(name))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(data, True)
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:  # the last two, for an encoding
        raise InputError(f"the XML is damaged ({error}); {_AGAIN}") from None
    return builder.close()


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _in_reading_order(root: Element, page: Element) -> list[Element]:
    """The regions with lines. One that the order leaves out goes with its parent, or else last."""
    order = root.find(".//ReadingOrder")
    ranks = {name: at for at, name in enumerate(_references(order) if order is not None else ())}

    def regions(element: Element, rank: int) -> Iterator[tuple[int, Element]]:
        rank = ranks.get(_id(element), rank)
        if element.find("TextLine") is not None:
            yield rank, element
        for child in element:
            yield from regions(child, rank) if child.tag != "TextLine" else ()

    last = max(ranks.values(), default=0) + 1
    return [region for _, region in sorted(regions(page, last), key=lambda pair: pair[0])]


def _references(group: Element) -> Iterator[str]:
    yield from (group.get("regionRef") or group.get("REF", "")).split()
    for member in _by_index(list(group)):
        yield from _references(member)


def _by_index(elements: list[Element]) -> list[Element]:
    """In the order of their indices, if all have one. Transkribus keeps it in ``custom``."""

    def index(element: Element) -> int | None:
        custom = re.search(r"readingOrder\s*\{\s*index:\s*(\d+)", element.get("custom", ""))
        given = element.get("index", custom[1] if custom else "").strip()
        return int(given) if re.fullmatch(r"-?\d{1,9}", given) else None

    is_indexed = all(index(element) is not None for element in elements)
    return sorted(elements, key=lambda element: index(element) or 0) if is_indexed else elements


def _page_line(line: Element, block: int) -> MarkedLine:
    def points(shape: Element | None) -> Floats:
        if shape is None:
            return _pairs([], line)
        listed = [value for point in shape for value in _numbers(point, "x", "y")]  # until 2013
        return _pairs(_numbers(shape, "points") or listed, line)

    def text(element: Element) -> str:
        readings = _by_index(element.findall("TextEquiv"))
        return readings[0].findtext("Unicode", "") if readings else ""

    words = text(line).strip() or " ".join(map(text, line.findall("Word")))
    return _line(line, block, points(line.find("Coords")), points(line.find("Baseline")), words)


def _alto_line(line: Element, block: int) -> MarkedLine:
    shape, baseline = line.find("Shape/Polygon"), _numbers(line, "BASELINE")
    polygon = _pairs([] if shape is None else _numbers(shape, "POINTS"), line)
    boxes = [box for part in (line, *line) if len(box := _numbers(part, *BOX)) == len(BOX)]
    if len(polygon) < 3 and boxes:
        own = np.array(boxes[:1] if line.get("WIDTH") else boxes)
        (left, top), (right, bottom) = own[:, :2].min(axis=0), (own[:, :2] + own[:, 2:]).max(axis=0)
        polygon = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    # One number is a mean height, which tells less than the ink in the box does.
    points = _pairs(baseline if len(baseline) > 1 else [], line)
    space, text = " " * (line.find("SP") is None), ""
    for part in line:
        content = part.get("CONTENT", "")
        if part.tag == "HYP":
            text = text.rstrip().removesuffix(content) + content
        else:
            text += " " if part.tag == "SP" else content + space
    return _line(line, block, polygon, points, text)


def _line(line: Element, block: int, polygon: Floats, baseline: Floats, text: str) -> MarkedLine:
    if len(polygon) == 2:  # opposite corners
        polygon = np.column_stack([polygon[[0, 1, 1, 0], 0], polygon[[0, 0, 1, 1], 1]])
    polygon, baseline = (p if len(p) > 1 else p[:0] for p in (polygon, baseline))
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    return MarkedLine(_id(line), block, polygon, baseline, text)


def _id(element: Element) -> str:
    return element.get("id") or element.get("ID", "")


def _numbers(element: Element, *names: str) -> list[float]:
    given = " ".join(element.get(name, "") for name in names)
    with suppress(ValueError):
        values = [float(word) for word in re.findall(r"[^\s,()]+", given)]
        if all(abs(value) < 1e9 for value in values):
            return values
    raise InputError(f"{element.tag} has {given[:40]!r} for {', '.join(names)}; give numbers")


def _pairs(values: list[float], line: Element) -> Floats:
    if len(values) % 2:
        raise InputError(f"line {_id(line)[:40]!r} has an x without a y; {_AGAIN}")
    within_limit(len(values) // 2, limits.MARKED_POINTS, "a line's {:,} points are", "simplify it")
    return np.array(values, float).reshape(-1, 2)
