"""Explanations of heads, as lines of text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from headcount.cli.output.streams import figure

if TYPE_CHECKING:
    from headcount_parser.parsing.explanation import Candidate, Explanation

_QUERIES_SHOWN = 8
_CAUSES = {"pair_counts": "pair counts", "word_vectors": "word vectors"}


def tree_lines(arcs: list["Explanation"]) -> Iterator[str]:
    width = min(max((len(arc.form) for arc in arcs), default=0), 30)
    for arc in arcs:
        head = f"{arc.label} of {arc.chosen.form}" if arc.chosen.head else arc.label
        change = ""
        if arc.cause and arc.rival:
            change = f"  (without counts: {arc.rival.form}; favoured by {_CAUSES[arc.cause]})"
        yield f"{arc.word:>3}  {arc.form:<{width}}  {head}{change}"


def describe(arc: "Explanation") -> Iterator[str]:
    if arc.rival:
        yield f"{arc.form}: {arc.chosen.form} beats {arc.rival.form} by {arc.margin:.2f}"
    else:
        yield f"{arc.form}: no other head than {arc.chosen.form} was in the running"
    if arc.parts:
        named = zip((*_CAUSES.values(), "the rest"), arc.parts, strict=True)
        yield "  of which " + ", ".join(f"{name} {part:+.2f}" for name, part in named)
    for candidate in filter(None, (arc.chosen, arc.rival)):
        yield from _evidence(candidate)


def _evidence(candidate: "Candidate") -> Iterator[str]:
    yield f"  {candidate.form} (word {candidate.head}), from its pairs {candidate.web_score:+.2f}"
    seen = [query for query in candidate.queries if query.frequency]
    # The pairs come first, and only paraphrases may be left out.
    most = max(_QUERIES_SHOWN, sum(query.expected is not None for query in seen))
    for query in seen[:most] or candidate.queries[:1]:
        chance = "" if query.expected is None else f"  (by chance {query.expected:,.1f})"
        yield f"    {figure(query.frequency, query.at_least):>18}  {query.pattern}{chance}"
    for name, weight in candidate.features[:3]:
        yield f"    {weight:>+18.2f}  {name}"
