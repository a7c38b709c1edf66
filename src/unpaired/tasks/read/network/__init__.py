"""The network method: a CTC line recogniser that trains itself on the lines that it reads."""
