"""`headcount keywords`."""

from typing import Annotated

from typer import Argument, Option

from headcount.cli.options.common import AsJson, OutFile
from headcount.cli.options.patterns import LeastCount, WordsOnly
from headcount.cli.output.answers import check_output
from headcount.cli.output.streams import figure, note
from headcount.cli.output.table_files import Columns
from headcount.cli.output.tables import show_table

_COLUMNS: Columns = {
    "ngram": str,
    "count": int,
    "at_least": bool,
    "per_million": float,
    "reference_count": int,
    "reference_at_least": bool,
    "reference_per_million": float,
    "log_likelihood": float,
    "log_ratio": float,
}


def keywords(
    index: Annotated[str, Argument(help="An index folder or, with --counts, an index's name.")],
    reference: Annotated[str, Argument(help="The one to compare it with.")],
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="The library or URL that has both.")
    ] = None,
    order: Annotated[int, Option(min=1, max=8, help="The length of the n-grams.")] = 1,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to list.")] = 20,
    min_count: LeastCount = 5,
    words_only: WordsOnly = False,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """List the words or n-grams that are most surely commoner in one index than in another.

    Example: headcount keywords genres/news genres/fiction --words-only
    """
    from headcount.counts import connect_to_both

    check_output(out, as_json, [])
    with connect_to_both(index, reference, counts) as (client, own, other):
        found = client.keywords(
            other, top, index=own, order=order, min_count=min_count, words_only=words_only
        )
    rows = [
        [" ".join(keyword.ngram), *(getattr(keyword, name) for name in list(_COLUMNS)[1:])]
        for keyword in found
    ]
    show_table(_COLUMNS, rows, as_json, out)
    sizes = (figure(*corpus[2:]) for corpus in (found.corpus, found.reference))
    note(f"{index} has {next(sizes)} words, and {reference} has {next(sizes)}")
    if found.note:
        note(f"Note: {found.note}")
