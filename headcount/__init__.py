"""Exact wildcard n-gram counts, and parsers that use them.

with headcount.connect() as counts:
    print(counts.top(["protect * from"], 3).to_pandas())
with headcount.load_parser() as parser:
    print(parser.parse_text("They raised money from investors.").conllu())
"""

from typing import TYPE_CHECKING

from headcount_common.lazy_names import importer

if TYPE_CHECKING:
    from headcount.counts import connect
    from headcount.parsers import load_parser, load_phrase_parser
    from headcount_client import ClientError
    from headcount_common.errors import HeadcountError
    from headcount_parser.formats.corpus import read_corpus
    from headcount_parser.formats.sentence_lists import Sentences

__all__ = [
    "ClientError",
    "HeadcountError",
    "Sentences",
    "connect",
    "load_parser",
    "load_phrase_parser",
    "read_corpus",
]

_HOMES = {
    "ClientError": "headcount_client",
    "HeadcountError": "headcount_common.errors",
    "Sentences": "headcount_parser.formats.sentence_lists",
    "connect": "headcount.counts",
    "load_parser": "headcount.parsers",
    "load_phrase_parser": "headcount.parsers",
    "read_corpus": "headcount_parser.formats.corpus",
}


__getattr__ = importer(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
