"""The parse service: text or tokens in, JSON or CoNLL-U out."""

from headcount_parser.http.app import parse_app

__all__ = ["parse_app"]
