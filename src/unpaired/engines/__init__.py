"""Algorithms that two or more tasks share."""
