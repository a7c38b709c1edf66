"""The search for a substitution key under a language model."""
