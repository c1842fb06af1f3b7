"""Sentences, from files of text or from an index that kept them."""
