"""Costs that compare a map's outputs with a prior."""
