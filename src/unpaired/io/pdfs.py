"""The pages of a scanned PDF, drawn at the resolution at which they were scanned."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from unpaired.core import limits
from unpaired.core.arrays import Array
from unpaired.core.errors import InputError, needing
from unpaired.io import images

PDFIUM = threading.Lock()  # it may not be used from two threads
POINTS = 72  # to an inch
USUAL_DPI = 300.0  # for a page that is no scan
COVERS = 0.4  # of its page, which a scan does and an illustration seldom does
BACKDROP = 250_000  # pixels; an image of fewer is a tint behind the text
INSET = 0.02  # pixels; pdfium rounds an image outwards, and one pixel too many would blur it


def count_pages(path: Path) -> int:
    with _opened(path) as document:
        return len(document)


def dpi_of(path: Path, number: int) -> float:
    with _opened(path) as document, closing(document[number]) as page:
        return _main_image(page)[0]


def render(path: Path, number: int) -> Array:
    """In grey, and turned as a viewer shows it."""
    with _opened(path) as document, closing(document[number]) as page:
        dpi, image = _main_image(page)
        grey = _drawn(page, *(max(round(side * dpi / POINTS), 1) for side in page.get_size()))
        if image is not None and not np.ptp(grey):
            image.get_bitmap().close()  # raises for a damaged one, which is drawn as nothing
        return grey


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with needing("pdf"):
        import pypdfium2
    try:
        with PDFIUM, pypdfium2.PdfDocument(path) as document:
            yield document
    except (pypdfium2.PdfiumError, OSError) as error:
        if getattr(error, "err_code", None) == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError("it needs a password; save a copy without one") from None
        cause = str(error).rstrip(".")
        raise InputError(f"the PDF cannot be read ({cause}); save or copy it again") from None


def _drawn(page: Any, width: int, height: int) -> Array:
    from pypdfium2 import PdfBitmap, raw

    images.check_size(width, height)
    across, down = (np.array([width, height]) - 2 * INSET) / page.get_size()
    matrix, clip = (
        raw.FS_MATRIX(across, 0, 0, down, INSET, INSET),
        raw.FS_RECTF(0, 0, width, height),
    )
    with closing(PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, clip, raw.FPDF_GRAYSCALE)
        return np.array(bitmap.to_numpy())


def _main_image(page: Any) -> tuple[float, Any]:
    """The finest image that covers the page, after its dots an inch: a scan may be in layers."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    scans = []
    for image in page.get_objects([FPDF_PAGEOBJ_IMAGE], max_depth=limits.PDF_NESTING):
        images.check_size(*(size := image.get_px_size()))
        matrix, inner = image.get_matrix(), image
        while (inner := inner.container) is not None:
            matrix = matrix.multiply(inner.get_matrix())
        sides = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
        if math.prod(sides) > COVERS * math.prod(page.get_size()) and math.prod(size) > BACKDROP:
            scans.append((POINTS * max(size[0] / sides[0], size[1] / sides[1]), image))
    return max(scans, key=lambda scan: scan[0], default=(USUAL_DPI, None))
