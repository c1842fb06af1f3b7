"""Counted rows, from tables, published collections or an index."""
