"""Features from n-gram counts, for any list of heads and arguments."""
