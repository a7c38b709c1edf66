"""A searchable PDF: the scan, upright, under invisible text. This needs the extra ``pdf``."""

from collections.abc import Iterable, Iterator
from io import BytesIO

import pikepdf
from pikepdf import Pdf

from unpaired.io.scans import Page
from unpaired.tasks.read.formats.geometry import corners, placed, upright
from unpaired.tasks.read.formats.pdf.font import ADVANCE, ASCENT, EM, GlyphlessFont
from unpaired.tasks.read.formats.pdf.objects import Indirect, Stream, converted
from unpaired.tasks.read.formats.pdf.picture import picture_of
from unpaired.tasks.read.transcripts import Line, Transcript, box_of, spelled

DPI = 300  # the usual resolution, for a scan that does not state its own
_POINTS_PER_INCH = 72


def write(transcript: Transcript, page: Page) -> bytes:
    transcript = placed(transcript)
    size, turn = transcript.size, transcript.turn
    *_, width, height = upright([0, 0, *size], size, turn)
    scale = _POINTS_PER_INCH / (getattr(page, "dpi", None) or DPI)
    font = GlyphlessFont(glyph.text for line in transcript.lines for glyph in line.glyphs)
    # The picture is turned, not the page, because extractors do best with level text.
    frame = [(x, height - y) for x, y in corners([0, 0, width, height])]
    top_left, _, bottom_right, origin = frame[turn // 90 :] + frame[: turn // 90]
    axes = [end[axis] - origin[axis] for end in (bottom_right, top_left) for axis in (0, 1)]
    content = [
        f"{scale:.6f} 0 0 {scale:.6f} 0 0 cm",  # from here on the unit is a pixel
        "q {} {} {} {} {} {} cm /Scan Do Q".format(*axes, *origin),
        "BT 3 Tr",  # text that is neither filled nor stroked
        *(row for line in transcript.lines for row in _shown(line, transcript, height, font)),
        "ET",
    ]
    resources = {"/XObject": {"/Scan": picture_of(page)}, "/Font": {"/Text": font.dictionary()}}
    entries = {"/Resources": resources, "/Contents": Stream.deflated("\n".join(content).encode())}
    box = [0, 0, round(width * scale, 4), round(height * scale, 4)]
    pdf = Pdf.new()
    leaf = converted(Indirect({"/Type": "/Page", "/MediaBox": box, **entries}), pdf)
    pdf.pages.append(pikepdf.Page(leaf))
    return _saved(pdf)


def join(pages: Iterable[bytes]) -> bytes:
    whole, parts = Pdf.new(), [Pdf.open(BytesIO(page)) for page in pages]  # open until it is saved
    for part in parts:
        whole.pages.extend(part.pages)
    return _saved(whole)


def _shown(line: Line, transcript: Transcript, height: int, font: GlyphlessFont) -> Iterator[str]:
    """Each word stretched over its box.

    Extractors start a new line where the size or the baseline jumps. So all words are as tall as
    the tallest, and the baseline moves only as far as it must to cover the next.
    """
    boxes = [upright(box_of(word), transcript.size, transcript.turn) for word in line.words]
    size, level = max(((max(box[3] - box[1], 1), box[1]) for box in boxes), default=(1, 0))
    yield f"/Text {size} Tf"
    for word, (left, top, right, bottom) in zip(line.words, boxes, strict=True):
        level, text = min(max(level, bottom - size), top), spelled(word)
        stretch = max(right - left, 1) / (max(len(text), 1) * size * ADVANCE / EM)
        place = f"1 0 0 1 {left} {height - level - size * ASCENT / EM:.1f} Tm"
        yield f"{place} {100 * stretch:.2f} Tz <{font.encode(text + ' ')}> Tj"


def _saved(pdf: Pdf) -> bytes:
    pdf.save(file := BytesIO(), compress_streams=False, deterministic_id=True)
    return file.getvalue()
