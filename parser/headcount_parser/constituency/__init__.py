"""Phrase trees: a grammar proposes the best few, and a reranker chooses among them."""
