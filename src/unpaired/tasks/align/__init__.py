"""Matching the columns of two tables, the words of two texts, or two spaces of embeddings."""
