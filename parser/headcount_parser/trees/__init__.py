"""Phrase-structure trees: the bracket and k-best formats, head rules, and dependencies."""
