"""`headcount demo`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

import headcount
from headcount.cli.output.explanations import describe, tree_lines
from headcount.cli.output.streams import emit, figure

if TYPE_CHECKING:
    from headcount_client import Client
    from headcount_parser import Parser

app = typer.Typer()

_PATTERNS = ("raise * for", "the * of the", "* president said")
_SENTENCES = (
    "The police arrested a man on suspicion of murder.",
    "She provided the students with books.",
    "The company announced an increase in profits.",
)
_NEXT = """
Try next:
  headcount query 'took * from' --top 10
  echo 'They raised money from investors.' | headcount parse --text
  headcount explain 'They raised money from investors.' --word investors
  headcount build YOUR-TEXT --out my-index --lowercase
  headcount serve my-index
  headcount train TRAIN.conllu --counts my-index --out my.model
"""


@app.command(epilog="Example: headcount demo")
def demo() -> None:
    """Serve the starter's counts, query them, and parse with them. Needs no download."""
    with headcount.load_parser() as parser:
        assert parser.client
        emit("\n".join([*_queries(parser.client), *_parses(parser), _NEXT]))


def _queries(client: "Client") -> Iterator[str]:
    index = client.info()
    held = sum(order.distinct for order in index.orders.values())
    yield f"Serving the starter on loopback: {held:,} English n-grams. A * is any one word."
    for pattern, found in zip(_PATTERNS, client.top(_PATTERNS, 4), strict=True):
        fillers = ", ".join(f"{' '.join(f.fill)} {figure(f.count, f.at_least)}" for f in found.top)
        yield f"  {pattern:<18}{figure(found.total, found.at_least):>17}   {fillers}"


def _parses(parser: "Parser") -> Iterator[str]:
    from headcount_parser.formats.raw_text import RawText
    from headcount_parser.parsing.explanation import explain

    yield "\nThe parser asks that service about every likely pair of a head and its argument."
    contested = []
    for sentence in RawText("\n".join(_SENTENCES)):
        arcs = explain(parser, sentence)
        yield "\n" + " ".join(
            f"{f}/{tag}" for f, (tag, _) in zip(sentence.forms, sentence.tags, strict=True)
        )
        yield from tree_lines(arcs)
        contested += [
            (arc.changed, arc.chosen.web_score - arc.rival.web_score, arc)
            for arc in arcs
            if arc.rival and arc.chosen.queries and arc.label in ("obl", "nmod")
        ]
    for *_, arc in sorted(contested, key=lambda entry: entry[:2])[-1:]:
        yield "\nThe counts behind one attachment:"
        yield from describe(arc)
