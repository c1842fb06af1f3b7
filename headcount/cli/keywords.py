"""`headcount keywords`."""

from typing import Annotated

from typer import Argument, Option

from headcount.cli.options.common import AsJson, OutFile
from headcount.cli.options.patterns import LeastCount, WordsOnly
from headcount.cli.output.streams import figure, note
from headcount.cli.output.table_files import check_output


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
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table
    from headcount.counts import connect_to_both

    check_output(out, as_json)
    with connect_to_both(index, reference, counts) as (client, name, other):
        found = client.keywords(
            other, top, index=name, order=order, min_count=min_count, words_only=words_only
        )
    show_table(Table.of(found), as_json, out)
    sizes = (figure(*corpus[2:]) for corpus in (found.corpus, found.reference))
    note(f"{index} has {next(sizes)} words, and {reference} has {next(sizes)}")
    if found.note:
        note(f"Note: {found.note}")
