"""What outputs look like, learned from examples that are paired with nothing."""
