"""Parsers that take web features from a Headcount service."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headcount_parser.constituency.parser import PhraseParser
    from headcount_parser.dependency.explanation import explain
    from headcount_parser.dependency.parser import Parser
    from headcount_parser.formats.conllu import Sentence, read_conllu
    from headcount_parser.web_features.named import arc_features

__all__ = ["Parser", "PhraseParser", "Sentence", "arc_features", "explain", "read_conllu"]

_HOMES = {
    "Parser": "dependency.parser",
    "PhraseParser": "constituency.parser",
    "Sentence": "formats.conllu",
    "arc_features": "web_features.named",
    "explain": "dependency.explanation",
    "read_conllu": "formats.conllu",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command loads only the parser that it runs."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
