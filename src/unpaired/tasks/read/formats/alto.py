"""ALTO 4.2, the first version whose baselines can bend.

A line's last hyphen stays in its ``String``, because kraken skips ``HYP`` and would be trained to
overlook hyphens. ALTO has no confidence for a line; ``CC`` holds those of its characters.
"""

from collections.abc import Sequence
from itertools import zip_longest
from xml.etree.ElementTree import Element, indent

from unpaired.io.scans import Page
from unpaired.tasks.read.formats import markup
from unpaired.tasks.read.formats.geometry import corners, extent, placed
from unpaired.tasks.read.formats.markup import add
from unpaired.tasks.read.transcripts import Line, Point, Transcript, box_of, confidence_of, spelled

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-2.xsd"
_UNSURE = 9  # the scale of CC runs from 0, for sure, to this


def write(transcript: Transcript, page: Page) -> bytes:
    transcript, ids = placed(transcript), markup.Ids()
    blocks = markup.blocks_of(transcript, ids)
    root = markup.root_of("alto", NAMESPACE, SCHEMA)
    description = add(root, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", markup.image_name(page))
    processing = add(description, "Processing", ID=ids.claim("recognition"))
    add(add(processing, "processingSoftware"), "softwareName", markup.SOFTWARE)

    width, height = transcript.size
    sheet = add(add(root, "Layout"), "Page", ID=ids.claim("page"), WIDTH=width, HEIGHT=height)
    sheet.set("PHYSICAL_IMG_NR", str(page.frame + 1))
    space = _boxed(sheet, "PrintSpace", [0, 0, width, height])
    strings = []
    for block, following in zip_longest(blocks, [block.id for block in blocks[1:]]):
        box, turn = extent(block.lines), transcript.turn or None
        region = _boxed(space, "TextBlock", box, ID=block.id, IDNEXT=following, ROTATION=turn)
        _shape(region, corners(box))
        strings += [_line(region, line, ids).findall("String") for line in block.lines]
    for (first, *rest), word in transcript.broken_words():
        strings[first][-1].attrib.update(SUBS_TYPE="HypPart1", SUBS_CONTENT=word)
        for at in rest:
            strings[at][0].attrib.update(SUBS_TYPE="HypPart2", SUBS_CONTENT=word)
    indent(root)
    return markup.serialised(root)


def _line(region: Element, line: Line, ids: markup.Ids) -> Element:
    row = _boxed(region, "TextLine", extent([line]), ID=line.name, BASELINE=_points(line.baseline))
    _shape(row, line.outline)
    if not line.words:
        add(row, "String", CONTENT="")  # the schema asks for one
    for at, word in enumerate(line.words):
        if at:
            add(row, "SP")
        doubts = [round(_UNSURE * (1 - glyph.confidence)) for glyph in word for _ in glyph.text]
        string = _boxed(row, "String", box_of(word), ID=ids.claim(f"{line.name}_word_{at + 1}"))
        string.attrib.update(
            CONTENT=spelled(word), WC=f"{confidence_of(word):.3f}", CC="".join(map(str, doubts))
        )
    return row


def _boxed(parent: Element, tag: str, box: Sequence[int], **attributes: object) -> Element:
    left, top, right, bottom = box
    place = {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}
    return add(parent, tag, None, **attributes, **place)


def _shape(parent: Element, outline: Sequence[Point]) -> None:
    add(add(parent, "Shape"), "Polygon", POINTS=_points(outline))


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{x} {y}" for x, y in points)
