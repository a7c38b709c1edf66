"""Repairing PDFs whose text extracts as garbage."""
