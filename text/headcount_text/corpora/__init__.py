"""Corpora as they come: plain text, records with a text field, and a word a line."""

from headcount_text.corpora.extracts import CorpusSettings, Extract, Piece
from headcount_text.corpora.reading import corpus_pieces

__all__ = ["CorpusSettings", "Extract", "Piece", "corpus_pieces"]
