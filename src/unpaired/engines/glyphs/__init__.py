"""Finding glyphs on a page, and comparing their shapes."""
