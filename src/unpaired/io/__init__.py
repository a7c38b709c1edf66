"""Files that several tasks read or write."""
