"""How well an index suits a treebank, which is checked before any long training."""

from headcount_client import Client
from headcount_parser.arrays import Ints
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.treebanks import Report
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.overlap import Overlap


def checked_against_counts(client: Client, tokens: Tokens, heads: Ints, report: Report) -> Tokens:
    """The tokens, with what look-ups need to know if the counts contain their sentences."""
    if overlap := Overlap.find(client, tokens):
        report(overlap.remark())
        tokens = overlap.marked(tokens)
    words = tokens.words[tokens.place[heads[tokens.words]] > 0]
    gaps = Lookup(client, tokens).pairs(heads[words], words).gaps
    report(f"{gaps.any(axis=1).sum() / max(len(gaps), 1):.1%} of the gold arcs have a count")
    return tokens
