"""Each glyph as a viewer draws it, whatever the kind of font."""

import io
import threading
from collections.abc import Sequence

import numpy as np
import pypdfium2
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from unpaired.core.arrays import Array
from unpaired.tasks.repair.coded import BASELINE, CELL, EM, INDENT
from unpaired.tasks.repair.pdf.fonts import PdfFont

COLUMNS = 16  # of glyphs on one rendered page, whose size these bound
ROWS = 16
_pdfium = threading.Lock()  # it may not be used from two threads


def pictures_of(keys: Sequence[tuple[PdfFont, int]]) -> Array:
    """(keys, CELL, CELL) of booleans, from specimen sheets that are made for the purpose."""
    writer, size = PdfWriter(), COLUMNS * ROWS
    names = {font: f"/F{at}" for at, font in enumerate(dict.fromkeys(font for font, _ in keys))}
    fonts = {NameObject(name): font.dictionary.clone(writer) for font, name in names.items()}
    resources = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
    for first in range(0, len(keys), size):
        content = []
        for at, (font, code) in enumerate(keys[first : first + size]):
            x, y = at % COLUMNS * CELL, (ROWS - 1 - at // COLUMNS) * CELL
            content.append(
                f"q {x} {y} {CELL} {CELL} re W n BT {names[font]} {EM / font.em:f} Tf "
                f"1 0 0 {-1 if font.is_mirrored else 1} {x + INDENT} {y + CELL - BASELINE} Tm "
                f"<{code:0{2 * font.code_size}X}> Tj ET Q"
            )
        page = writer.add_blank_page(COLUMNS * CELL, ROWS * CELL)
        page[NameObject("/Resources")] = resources
        (drawing := StreamObject()).set_data("\n".join(content).encode())
        page[NameObject("/Contents")] = writer._add_object(drawing)
    writer.write(buffer := io.BytesIO())
    with _pdfium, pypdfium2.PdfDocument(buffer.getvalue()) as document:
        sheets = np.array([page.render(grayscale=True).to_numpy() < 150 for page in document])
    cells = sheets.reshape(-1, ROWS, CELL, COLUMNS, CELL).swapaxes(2, 3)
    return cells.reshape(-1, CELL, CELL)[: len(keys)]
