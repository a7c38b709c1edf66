"""Opening a PDF, and writing it again with new ToUnicode maps and nothing else changed."""

import io
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pypdf
from pypdf.errors import LimitReachedError
from pypdf.generic import NameObject, StreamObject

from unpaired.core.errors import InputError
from unpaired.tasks.repair.coded import CodedText, numbered
from unpaired.tasks.repair.pdf.content import Shown
from unpaired.tasks.repair.pdf.fonts import entry
from unpaired.tasks.repair.pdf.pictures import pictures_of
from unpaired.tasks.repair.pdf.syntax import write_cmap


class Pdf:
    def __init__(self, data: bytes) -> None:
        self._data, shown = data, Shown()
        with _explained():
            reader = pypdf.PdfReader(io.BytesIO(data))
            if reader.is_encrypted:
                raise _encrypted()
            self._copy = pypdf.PdfWriter(clone_from=reader, keep_initial_header=True)
            for page in self._copy.pages:
                shown.add_page(page)
            if not shown.keys:
                raise InputError(
                    "it has no text, only pictures if anything; save its pages as images, "
                    "and use OCR or `unpaired read`"
                )
            keys, symbols = numbered(shown.keys)
            self.fonts, seen = {}, Counter[str]()
            for font in dict.fromkeys(font for font, _ in keys):
                seen[font.name] += 1
                font.name += f"#{seen[font.name]}" * (seen[font.name] > 1)
                self.fonts[font.name] = font
            codes = [font.describe(code) for font, code in keys]
            self.text = CodedText(codes, symbols, shown.separators, pictures_of(keys))
            self.left_alone = {name for name, font in self.fonts.items() if not font.is_ours}
            self.damaged_pages = sorted(shown.damaged)
            root = self._copy.root_object
            flags = entry(entry(root, "/AcroForm"), "/SigFlags", int, 0)
            self.is_signed = bool(flags & 1) or "/Perms" in root or b"/ByteRange" in data

    def with_maps(self, maps: Mapping[str, Mapping[int, str]]) -> bytes:
        """The file, with these fonts' codes mapped to these texts."""
        if not maps:
            return self._data
        with _explained():
            for name, texts in maps.items():
                font = self.fonts[name]
                (cmap := StreamObject()).set_data(write_cmap(texts, font.code_size))
                font.dictionary[NameObject("/ToUnicode")] = self._copy._add_object(cmap)
            self._copy.write(buffer := io.BytesIO())
        return buffer.getvalue()


def _encrypted() -> InputError:
    return InputError("it is encrypted; save a copy with no password, as `qpdf --decrypt` does")


@contextmanager
def _explained() -> Iterator[None]:
    """Whatever a damaged file makes the libraries raise is an InputError, and they say nothing."""
    loggers = [logging.getLogger(name) for name in ("pypdf", "fontTools")]
    quiet = logging.NullHandler()
    for logger in loggers:
        logger.addHandler(quiet)
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (pypdf.errors.DependencyError, pypdf.errors.FileNotDecryptedError):
        raise _encrypted() from None
    except (LimitReachedError, RecursionError) as error:
        raise InputError(f"it is past a limit ({error}); print it to a new PDF") from None
    except Exception as error:
        cause = str(error)[:100] or type(error).__name__
        raise InputError(f"it is damaged ({cause}); fetch it again, or mend it with qpdf") from None
    finally:
        for logger in loggers:
            logger.removeHandler(quiet)
