"""Small broken PDFs, written as in.pdf in the current folder."""

import io
import textwrap
from pathlib import Path

import matplotlib
import reportlab
from pypdf import PdfWriter

from producers import map_of
from repair import text_of
from texts import LONG
from typesetting import Flaws, _pdf, _stream, typeset
from unpaired.io.cmaps import write_cmap

FONTS = [Path(reportlab.__file__).parent / f"fonts/Vera{cut}.ttf" for cut in ("", "Bd", "It")]
DEJAVU = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
ROWS = textwrap.wrap(LONG.replace(". ", " (1907, 2345 and 68). ", 4), 70)[:80]
LINES = [
    [(1, "The Bundle of Letters, 12")],
    *([(2 * (at == 9), row)] for at, row in enumerate(ROWS)),
]
TRUTH = text_of(LINES)


def make(kind="cid", flaws=None, fonts=FONTS, lines=LINES):
    pdf = typeset(lines, fonts, kind, flaws or [Flaws()] * 3)
    Path("in.pdf").write_bytes(pdf)
    return pdf


def edited(change, pdf=None):
    writer = PdfWriter(clone_from=io.BytesIO(pdf or make(lines=LINES[:3])))
    change(writer)
    writer.write("in.pdf")
    return Path("in.pdf").read_bytes()


def form_of(writer):
    """That which has the first page's text and fonts."""
    return writer.pages[0]["/Resources"]["/XObject"]["/X"]


def remapped(name, wrong, lines=LINES, fonts=FONTS):
    """Sound, but that one font gives some ``wrong`` texts for its own, or with ``None``, none."""

    def change(writer):
        font = form_of(writer)["/Resources"]["/Font"][name]
        texts = {code: wrong.get(text, text) for code, text in map_of(font).items()}
        cmap = write_cmap({code: text for code, text in texts.items() if text}, 2)
        font.update(_pdf({"ToUnicode": _stream(writer, cmap)}))

    return edited(change, make("cid", [Flaws(map="sound")] * len(fonts), fonts, lines))
