"""A whole task in miniature: find the shift of a Caesar cipher."""
