"""Corpora as they come: plain text, records with a text field, and a word a line."""

from headcount_common.corpora.extracts import CorpusSettings, Document, Extract, Piece

__all__ = ["CorpusSettings", "Document", "Extract", "Piece"]
