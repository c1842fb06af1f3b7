"""Corpora as they come."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class CorpusSettings:
    language: str = "en"
