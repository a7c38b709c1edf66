"""The optimisation loops."""
