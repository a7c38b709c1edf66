"""Solving ciphers."""
