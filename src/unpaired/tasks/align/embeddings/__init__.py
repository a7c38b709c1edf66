"""Aligning two spaces of embeddings."""
