"""What users call: each task composes a prior, a map and a solver."""
