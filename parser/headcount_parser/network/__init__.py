"""A small network that reads counts as real numbers. Only its training needs PyTorch."""
