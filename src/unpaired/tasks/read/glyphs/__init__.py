"""The glyph method: cut the lines into glyphs, group those by shape and solve the groups."""
