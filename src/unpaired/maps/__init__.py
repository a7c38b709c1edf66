"""The functions that are learned, and what they are built from."""
