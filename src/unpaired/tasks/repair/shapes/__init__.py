"""What a glyph's picture says of its text."""
