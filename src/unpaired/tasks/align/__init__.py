"""Matching the columns of two tables, or the words of two texts."""
