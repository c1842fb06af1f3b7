"""Sentences and trees, and the files that hold them."""
