"""Parsers that take web features from a Headcount service."""

from typing import TYPE_CHECKING

from headcount_common.lazy_names import importer

if TYPE_CHECKING:
    from headcount_parser.formats.conllu import Sentence, read_conllu
    from headcount_parser.parsing.dependencies import Parser
    from headcount_parser.parsing.explanation import explain
    from headcount_parser.parsing.phrases import PhraseParser
    from headcount_parser.web_features.named import arc_features

__all__ = ["Parser", "PhraseParser", "Sentence", "arc_features", "explain", "read_conllu"]

_HOMES = {
    "Parser": ".parsing.dependencies",
    "PhraseParser": ".parsing.phrases",
    "Sentence": ".formats.conllu",
    "arc_features": ".web_features.named",
    "explain": ".parsing.explanation",
    "read_conllu": ".formats.conllu",
}


__getattr__ = importer(__name__, _HOMES)
