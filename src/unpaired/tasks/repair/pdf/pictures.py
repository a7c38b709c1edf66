"""Each glyph as a viewer draws it, whatever the kind of font."""

import io
import threading
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pikepdf
import pypdfium2

from unpaired.core.arrays import Array
from unpaired.tasks.repair.pdf.fonts import PdfFont
from unpaired.tasks.repair.shapes.features import BASELINE, CELL, EM, INDENT

SHEET = 128  # glyphs on one rendered page, in a column
INK = 170  # of 255: a lighter pixel is paper
PDFIUM = threading.Lock()  # it may not be used from two threads

Keys = Sequence[tuple[PdfFont, int]]


def pictures_of(keys: Keys, originals: Sequence[pikepdf.Object]) -> Array:
    """(keys, CELL, CELL) of booleans. Those of a font that is not embedded are blank.

    ``originals`` has each font's dictionary, by its number. A font that hangs below its baseline,
    and that a page turns over, was made upside down.
    """
    pictures, hanging = np.zeros((len(keys), CELL, CELL), bool), Counter[PdfFont]()
    if drawn := [at for at, (font, _) in enumerate(keys) if font.is_embedded]:
        pictures[drawn] = _rendered([keys[at] for at in drawn], originals, upright=1)
    for at in (at for at in drawn if keys[at][0].is_mirrored):
        below, above = pictures[at, BASELINE:].sum(), pictures[at, :BASELINE].sum()
        hanging[keys[at][0]] += int(below - above)
    if turned := [at for at in drawn if hanging[keys[at][0]] > 0]:
        pictures[turned] = _rendered([keys[at] for at in turned], originals, upright=-1)
    return pictures


def _rendered(keys: Keys, originals: Sequence[pikepdf.Object], upright: int) -> Array:
    """From specimen sheets that are made for the purpose."""
    buffer = io.BytesIO()
    with pikepdf.new() as pdf:
        numbers = {font.number for font, _ in keys if font.number is not None}
        fonts = pikepdf.Dictionary({f"/F{n}": pdf.copy_foreign(originals[n]) for n in numbers})
        for sheet in (keys[at : at + SHEET] for at in range(0, len(keys), SHEET)):
            page = pdf.add_blank_page(page_size=(CELL, CELL * len(sheet)))
            page.Resources = pikepdf.Dictionary(Font=fonts)
            cells = (_cell(*key, row, upright) for row, key in enumerate(reversed(sheet)))
            page.Contents = pdf.make_stream("\n".join(cells).encode())
        pdf.save(buffer, compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    with PDFIUM, pypdfium2.PdfDocument(buffer.getvalue()) as document:
        sheets = [page.render(grayscale=True).to_numpy() < INK for page in document]
    return np.concatenate(sheets).reshape(-1, CELL, CELL)


def _cell(font: PdfFont, code: int, row: int, upright: int) -> str:
    """The instructions that draw one glyph on its baseline."""
    right, up = font.metrics.position(font.cid_of(code))  # of a vertical font's origin
    x, y = INDENT + EM * right, (row + 1) * CELL - BASELINE + EM * up
    return (
        f"q 0 {row * CELL} {CELL} {CELL} re W n BT /F{font.number} {EM / font.em:f} Tf "
        f"1 0 0 {upright} {x:f} {y:f} Tm <{font.bytes_of(code).hex()}> Tj ET Q"
    )
