"""Reports, for the terminal and the browser."""
