"""Reranking k-best lists with web and configurational features."""
