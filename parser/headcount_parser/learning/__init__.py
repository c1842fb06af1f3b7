"""What the linear models share: batches of words, hashed features, weights and model files."""
