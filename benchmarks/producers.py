"""PDFs from other programs, and a way to break them."""

import html
import io
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from playa.cmapdb import parse_tounicode
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from typesetting import LINES, Flaws, Line
from unpaired.io.cmaps import write_cmap


def by_reportlab(lines: list[Line], fonts: list[Path]) -> bytes:
    """Simple TrueType fonts, with codes in the order of first use."""
    from reportlab.pdfbase import pdfmetrics, ttfonts
    from reportlab.pdfgen.canvas import Canvas

    for font in fonts:
        pdfmetrics.registerFont(ttfonts.TTFont(font.stem, str(font), asciiReadable=False))
    canvas = Canvas(buffer := io.BytesIO())
    for first in range(0, len(lines), LINES):
        text = canvas.beginText(40, 790)
        for line in lines[first : first + LINES]:
            for font, run in line:
                text.setFont(fonts[font].stem, 10, 15)
                text.textOut(run)
            text.textLine()
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def by_fpdf(lines: list[Line], fonts: list[Path]) -> bytes:
    """CID fonts, with codes in the order of first use."""
    from fpdf import FPDF

    document = FPDF(unit="pt")
    for font in fonts:
        document.add_font(font.stem, fname=font)
    for at, line in enumerate(lines):
        if at % LINES == 0:
            document.add_page()
        x = 40.0
        for font, run in line:
            document.set_font(fonts[font].stem, size=10)
            document.text(x, 52 + 15 * (at % LINES), run)
            x += document.get_string_width(run)
    return bytes(document.output())


def by_chromium(lines: list[Line], fonts: list[Path]) -> bytes:
    """CID or Type 3 fonts whose codes are glyph numbers, with kerning and ligatures."""
    style = "".join(
        f"@font-face {{font-family: f{at}; src: url({font.as_uri()})}} .f{at} {{font: 10pt f{at}}}"
        for at, font in enumerate(fonts)
    )
    rows = (
        "".join(f"<span class=f{f}>{html.escape(run)}</span>" for f, run in line) for line in lines
    )
    return printed_html(f"<style>{style} pre {{line-height: 14pt}}</style><pre>" + "\n".join(rows))


def printed_html(body: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        (page := Path(folder, "page.html")).write_text(f"<!doctype html><meta charset=utf-8>{body}")
        flags = (
            "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking "
            f"--disable-component-update --no-pdf-header-footer --user-data-dir={folder}/profile"
        )
        command = ["chromium", *flags.split(), f"--print-to-pdf={folder}/page.pdf", page.as_uri()]
        subprocess.run(command, capture_output=True, check=True)
        return page.with_suffix(".pdf").read_bytes()


def redistilled(pdf: bytes) -> bytes:
    command = ["gs", "-q", "-sDEVICE=pdfwrite", "-o", "-", "-"]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout


def by_ghostscript(lines: list[Line], fonts: list[Path]) -> bytes:
    return redistilled(by_fpdf(lines, fonts))


def map_of(font: DictionaryObject) -> dict[int, str]:
    texts = parse_tounicode(font["/ToUnicode"].get_data()).bytes2unicode
    return {int.from_bytes(code): text for code, text in texts.items()}


def broken(pdf: bytes, flaws: Flaws, seed: int) -> bytes:
    """With every font's map removed or scrambled. The order of its codes stays the producer's."""
    writer, rng = PdfWriter(clone_from=io.BytesIO(pdf)), np.random.default_rng(seed)
    for font in [
        each for each in writer._objects if isinstance(each, dict) and "/ToUnicode" in each
    ]:
        texts, is_composite = map_of(font), font["/Subtype"] == "/Type0"
        if flaws.map == "removed":
            del font["/ToUnicode"]
        else:
            shuffled = dict(zip(texts, rng.permutation(list(texts.values())).tolist(), strict=True))
            font["/ToUnicode"].pop("/Filter", None)
            font["/ToUnicode"]._data = write_cmap(shuffled, 1 + is_composite)
            font["/ToUnicode"].decoded_self = None
        if flaws.stripped:
            _strip(font["/DescendantFonts"][0].get_object() if is_composite else font, is_composite)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def _strip(font: DictionaryObject, is_composite: bool) -> None:
    if font["/Subtype"] == "/Type3":
        old, names = font["/CharProcs"], font["/Encoding"]["/Differences"]
        new = {name: NameObject(f"/g{at}") for at, name in enumerate(old)}
        font[NameObject("/CharProcs")] = DictionaryObject({new[n]: old.raw_get(n) for n in old})
        font["/Encoding"][NameObject("/Differences")] = ArrayObject(new.get(n, n) for n in names)
    elif "/FontFile2" in (descriptor := font["/FontDescriptor"]):
        program = TTFont(io.BytesIO(descriptor["/FontFile2"].get_data()))
        for table in ("post", "name", "cmap")[: 2 + is_composite]:
            program.reader.tables.pop(table, None)
        program.save(buffer := io.BytesIO())
        descriptor["/FontFile2"].set_data(buffer.getvalue())
