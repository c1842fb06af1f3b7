"""What kernels work on: raw memory, hashes, rows of ids, and words as bytes."""
