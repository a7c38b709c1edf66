"""Reading and writing users' files. No other package parses them."""
