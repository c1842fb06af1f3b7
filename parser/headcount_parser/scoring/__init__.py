"""Scores of a parser's output against a treebank."""
