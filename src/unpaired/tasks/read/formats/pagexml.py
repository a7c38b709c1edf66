"""PAGE XML, in its version of 2019."""

from collections.abc import Sequence
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, indent

from unpaired.io.scans import Page
from unpaired.tasks.read.formats import markup
from unpaired.tasks.read.formats.geometry import corners, extent, placed
from unpaired.tasks.read.formats.markup import add
from unpaired.tasks.read.transcripts import Line, Point, Transcript, box_of, confidence_of, spelled

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"


def write(transcript: Transcript, page: Page) -> bytes:
    blocks = markup.blocks_of(placed(transcript), ids := markup.Ids())
    root = markup.root_of("PcGts", NAMESPACE, f"{NAMESPACE}/pagecontent.xsd")
    metadata, now = add(root, "Metadata"), datetime.now(UTC).isoformat(timespec="seconds")
    for tag, text in {"Creator": markup.SOFTWARE, "Created": now, "LastChange": now}.items():
        add(metadata, tag, text)

    (width, height), turn = transcript.size, transcript.turn
    sheet = add(
        root,
        "Page",
        imageFilename=markup.image_name(page),
        imageWidth=width,
        imageHeight=height,
        orientation=(turn - 360 if turn > 180 else turn) or None,  # the schema's range ends at 180
    )
    if blocks:  # a group may not be empty
        order = add(add(sheet, "ReadingOrder"), "OrderedGroup", id=ids.claim("reading_order"))
        for at, block in enumerate(blocks):
            add(order, "RegionRefIndexed", index=at, regionRef=block.id)
    for at, block in enumerate(blocks):
        region = add(sheet, "TextRegion", id=block.id, custom=_rank(at))
        add(region, "Coords", points=_points(corners(extent(block.lines))))
        for rank, line in enumerate(block.lines):
            _line(add(region, "TextLine", id=line.name, custom=_rank(rank)), line, ids)
        _text(region, "\n".join(map(_spelled, block.lines)))
    indent(root)
    return markup.serialised(root)


def _line(row: Element, line: Line, ids: markup.Ids) -> None:
    add(row, "Coords", points=_points(line.outline))
    add(row, "Baseline", points=_points(line.baseline))
    for number, word in enumerate(line.words, 1):
        element = add(row, "Word", id=ids.claim(f"{line.name}_word_{number}"))
        add(element, "Coords", points=_points(corners(box_of(word))))
        _text(element, spelled(word), confidence_of(word))
    _text(row, _spelled(line), line.confidence if line.words else None)


def _text(parent: Element, text: str, confidence: float | None = None) -> None:
    conf = None if confidence is None else f"{confidence:.3f}"
    add(add(parent, "TextEquiv", conf=conf), "Unicode", text)


def _spelled(line: Line) -> str:
    return " ".join(map(spelled, line.words))


def _rank(index: int) -> str:
    """Reading order, as Transkribus keeps it."""
    return f"readingOrder {{index:{index};}}"


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
