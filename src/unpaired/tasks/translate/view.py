"""The HTML report: items beside what became of them."""

from unpaired.ui.transformed import results, write

__all__ = ["results", "write"]
