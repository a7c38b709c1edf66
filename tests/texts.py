"""English that is in no book, for pages and PDFs."""

from importlib.resources import files

from enciphered import PROSE

LONG = " ".join((files("unpaired.cli") / "demo.txt").read_text().split())
SHORT = " ".join(PROSE.split())
