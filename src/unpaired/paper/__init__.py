"""The experiments of "Towards Principled Unsupervised Learning"."""
