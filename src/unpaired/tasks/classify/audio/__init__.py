"""Recordings in, annotations out: sounds between pauses become a classifier's items."""
