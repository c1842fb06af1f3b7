"""The dependency parser: prune, score parts, decode, label."""
