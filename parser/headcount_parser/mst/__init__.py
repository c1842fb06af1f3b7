"""The MST parser: prune, score parts, decode, label."""
