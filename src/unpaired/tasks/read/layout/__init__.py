"""Layout analysis: where the lines of a page are, and the order in which they are read."""
