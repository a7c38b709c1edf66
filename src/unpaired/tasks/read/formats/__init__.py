"""A transcript in the formats that archives use."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from unpaired.core.errors import needing
from unpaired.io.scans import Page
from unpaired.tasks.read.formats import alto, hocr, pagexml
from unpaired.tasks.read.transcripts import Transcript


class Format(NamedTuple):
    suffix: str
    write: Callable[[Transcript, Page], bytes]


def _txt(transcript: Transcript, page: Page) -> bytes:
    return transcript.text.encode(errors="replace")


def _pdf(transcript: Transcript, page: Page) -> bytes:
    with needing("pdf"):
        from unpaired.tasks.read.formats import pdf
    return pdf.write(transcript, page)


def join_pdfs(pages: Iterable[bytes]) -> bytes:
    """One document, from the PDFs of its pages."""
    with needing("pdf"):
        from unpaired.tasks.read.formats import pdf
    return pdf.join(pages)


FORMATS = {
    "txt": Format(".txt", _txt),
    "hocr": Format(".hocr", hocr.write),
    "alto": Format(".alto.xml", alto.write),
    "page": Format(".page.xml", pagexml.write),
    "pdf": Format(".pdf", _pdf),
}
