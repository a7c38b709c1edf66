"""Train the line recogniser's starting weights on rendered fonts: ``python -m recogniser``."""
