"""From scores to the best tree. Decoders see score arrays and nothing else."""
