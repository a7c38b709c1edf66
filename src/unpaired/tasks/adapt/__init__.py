"""Undoing a shift in images, one at a time."""
