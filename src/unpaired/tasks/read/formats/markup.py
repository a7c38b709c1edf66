"""What hOCR, ALTO and PAGE share: elements, ids and blocks."""

import re
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from unpaired.core.alphabet import DOUBT
from unpaired.io.scans import Page
from unpaired.tasks.read.transcripts import Line, Transcript

SOFTWARE = "unpaired"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


class Ids:
    """A document's ids, each as near as it can be to the one that was asked for."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, name: str) -> str:
        # ASCII, because editions of XML differ on which other letters a name may have.
        stem = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.-]", "_", name)
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        self._taken.add(free := next(name for name in names if name not in self._taken))
        return free


class Block(NamedTuple):
    id: str
    lines: list[Line]
    """Each has its id as its name."""


def blocks_of(transcript: Transcript, ids: Ids) -> list[Block]:
    """In reading order. Marked lines choose their ids first, so as to keep the ones they had."""
    names = [line.name and ids.claim(line.name) for line in transcript.lines]
    lines = [
        line._replace(name=name or ids.claim(f"line_{number}"))
        for number, (line, name) in enumerate(zip(transcript.lines, names, strict=True), 1)
    ]
    runs = enumerate(groupby(lines, lambda line: line.block), 1)
    return [Block(ids.claim(f"block_{number}"), list(run)) for number, (_, run) in runs]


def image_name(page: Page) -> str:
    return page.source.name if isinstance(page.source, Path) else page.name


def root_of(tag: str, namespace: str, schema: str) -> Element:
    attributes = {
        "xmlns": namespace,
        "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
        "xsi:schemaLocation": f"{namespace} {schema}",
    }
    return Element(tag, attributes)


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """A new last child. Attributes that are None are left out."""
    given = {name: str(value) for name, value in attributes.items() if value is not None}
    child = ElementTree.SubElement(parent, tag, given)
    child.text = text
    return child


def serialised(root: Element, prologue: str = DECLARATION) -> bytes:
    return _NOT_XML.sub(DOUBT, f"{prologue}{ElementTree.tostring(root, 'unicode')}\n").encode()
