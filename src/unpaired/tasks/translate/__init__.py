"""The paper's two-sided autoencoders."""
