"""From the pixels of a page to the runs of ink that could be glyphs."""
