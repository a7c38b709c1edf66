"""Labelling items from their order."""
