"""PDF files. The libraries that this needs are the extra ``pdf``."""
