"""The public losses, for any PyTorch training loop."""
