"""Opening a PDF, and writing it again with new ToUnicode entries and nothing else changed.

qpdf mends, decrypts and writes the file. playa reads the text of a working copy that qpdf makes.
"""

import io
import logging
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pikepdf
import pypdfium2

from unpaired.core.errors import InputError
from unpaired.io.cmaps import write_cmap
from unpaired.tasks.repair.coded import Code, CodedText, numbered
from unpaired.tasks.repair.pdf.content import Document, Shown
from unpaired.tasks.repair.pdf.fonts import NUMBER
from unpaired.tasks.repair.pdf.objects import entry
from unpaired.tasks.repair.pdf.pictures import PDFIUM, pictures_of

_KINDS = ("/Type0", "/Type1", "/MMType1", "/Type3", "/TrueType")


class Pdf:
    def __init__(self, data: bytes) -> None:
        self._data = data
        with _explained():
            self._original, is_whole = _opened(data)
            self._dictionaries = _fonts_in(self._original)
            shown = Shown(document := Document(self._working_copy()))
            for page in document.pages:
                shown.add_page(page)
            if not (shown.keys or shown.separators[0].strip()):
                raise InputError(
                    "it has no text, only pictures if anything; save its pages as images, "
                    "and use OCR or `unpaired read`"
                )
            keys, symbols = numbered(shown.keys)
            self._fonts, seen = {}, Counter[str]()
            for font in dict.fromkeys(font for font, _ in keys):
                seen[font.name] += 1
                font.name += f"#{seen[font.name]}" * (seen[font.name] > 1)
                self._fonts[font.name] = font
            traits = {name: font.traits(is_whole) for name, font in self._fonts.items()}
            self.text = CodedText(
                [font.describe(code) for font, code in keys],
                symbols,
                shown.separators,
                pictures_of(keys, self._dictionaries),
                shown.spans,
                self._own_text,
                traits,
            )
            self.damaged_pages = sorted(shown.damaged)
            flags = entry(entry(document.catalog, "AcroForm", dict), "SigFlags", int, 0)
            self.is_signed = bool(flags & 1) or "Perms" in document.catalog or b"/ByteRange" in data
            self._document = document  # its objects refer to it only weakly

    def _working_copy(self) -> bytes:
        """Decrypted and with a sound cross-reference table. Its objects are numbered anew."""
        for number, font in enumerate(self._dictionaries):
            font[f"/{NUMBER}"] = number
        data = _saved(self._original, object_stream_mode=pikepdf.ObjectStreamMode.disable)
        for font in self._dictionaries:
            del font[f"/{NUMBER}"]
        return data

    def _own_text(self, code: Code) -> str | None:
        with _explained():
            return self._fonts[code.font].own_text(int(code.code))

    def with_maps(self, maps: Mapping[str, Mapping[int, str]]) -> bytes:
        """The file, with these entries merged into these fonts' maps."""
        if not maps:
            return self._data
        with _explained():
            for name, texts in maps.items():
                font = self._fonts[name]
                assert font.number is not None
                assert font.code_size
                merged = font.to_unicode | dict(texts)
                end = 256**font.code_size
                fitting = {code: text for code, text in merged.items() if text and code < end}
                cmap = self._original.make_stream(write_cmap(fitting, font.code_size))
                self._dictionaries[font.number].ToUnicode = cmap
            if self._original.is_encrypted:  # it keeps its passwords and permissions
                return _saved(self._original, encryption=True)
            return _saved(self._original, deterministic_id=True)


def _saved(pdf: pikepdf.Pdf, **how: Any) -> bytes:
    """With its streams as they are, which qpdf cannot promise of those that it encrypts."""
    if "encryption" not in how:
        how |= {"compress_streams": False, "stream_decode_level": pikepdf.StreamDecodeLevel.none}
    with warnings.catch_warnings(action="ignore"):  # of faults that the file came with
        pdf.save(buffer := io.BytesIO(), fix_metadata_version=False, **how)
    return buffer.getvalue()


def _opened(data: bytes) -> tuple[pikepdf.Pdf, bool]:
    """The file, and whether that is all of it. Of some, only a viewer can save the pages."""
    try:
        return pikepdf.open(io.BytesIO(data), inherit_page_attributes=False), True
    except pikepdf.PdfError as error:
        try:
            with PDFIUM, pypdfium2.PdfDocument(data) as viewed, viewed.new() as pages:
                pages.import_pages(viewed)
                pages.save(buffer := io.BytesIO())
        except pypdfium2.PdfiumError:
            raise error from None
        return pikepdf.open(buffer), False


def _fonts_in(pdf: pikepdf.Pdf) -> list[pikepdf.Object]:
    """Every font's dictionary. One that stood inside another object is made one of its own."""
    fonts = {}
    for part in pdf.objects:
        if not isinstance(part, pikepdf.Dictionary | pikepdf.Stream):
            continue
        if part.get("/Subtype") in _KINDS:
            fonts[part.objgen] = part
        resources = part.get("/Resources")
        table = resources.get("/Font") if isinstance(resources, pikepdf.Dictionary) else None
        for font in table.values() if isinstance(table, pikepdf.Dictionary) else ():
            if isinstance(font, pikepdf.Dictionary):
                font = font if font.is_indirect else pdf.make_indirect(font)
                fonts[font.objgen] = font
    return list(fonts.values())


@contextmanager
def _explained() -> Iterator[None]:
    """Whatever a damaged file makes the libraries raise is an InputError, and they say nothing."""
    loggers = [logging.getLogger(name) for name in ("pikepdf", "playa", "fontTools")]
    quiet = logging.NullHandler()
    for logger in loggers:
        logger.addHandler(quiet)
    try:
        yield
    except (InputError, MemoryError):
        raise
    except pikepdf.PasswordError:
        raise InputError(
            "it is encrypted, and needs a password; save a copy with none, as `qpdf --decrypt` does"
        ) from None
    except RecursionError:
        raise InputError("its objects nest past the limit; print it to a new PDF") from None
    except Exception as error:
        cause = str(error).rpartition(">: ")[2][:100] or type(error).__name__
        raise InputError(f"it is damaged ({cause}); fetch it again") from None
    finally:
        for logger in loggers:
            logger.removeHandler(quiet)
