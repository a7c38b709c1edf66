"""Parts that need torch: devices, networks, augmentation and the training loop."""
