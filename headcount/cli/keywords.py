"""`headcount keywords`."""

from typing import Annotated

from typer import Argument, Option

from headcount.cli.options.common import AsJson, OutFile
from headcount.cli.options.patterns import ByLayer, LeastCount, Where, WordsOnly, documents_of
from headcount.cli.output.streams import figure, note
from headcount.cli.output.table_files import check_output
from headcount_common.errors import HeadcountError


def keywords(
    index: Annotated[
        str | None, Argument(help="An index folder or, with --counts, an index's name.")
    ] = None,
    reference: Annotated[
        str | None, Argument(help="The one to compare it with. Default: its other documents.")
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="The library or URL that has both.")
    ] = None,
    order: Annotated[int, Option(min=1, max=8, help="The length of the n-grams.")] = 1,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to list.")] = 20,
    min_count: LeastCount = 5,
    words_only: WordsOnly = False,
    by: ByLayer = None,
    where: Where = None,
    against: Annotated[
        list[str] | None, Option(metavar="FIELD=VALUE", help="As --where, for the reference.")
    ] = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """List the words or n-grams that set one index, or one part of it, apart from another.

    Example: headcount keywords corpus --where genre=news --against genre=fiction --words-only
    """
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table
    from headcount.counts import connect_to_both

    check_output(out, as_json)
    if not reference and not where:
        raise HeadcountError("give two indexes, or one and --where for a part of it")
    with connect_to_both(index, reference, counts) as (client, name, other):
        found = client.keywords(
            other,
            top,
            index=name,
            order=order,
            min_count=min_count,
            words_only=words_only,
            by=by,
            where=documents_of(where),
            against=documents_of(against),
        )
    show_table(Table.of(found), as_json, out)
    sizes = (figure(*corpus[2:]) for corpus in (found.corpus, found.reference))
    one = " ".join(filter(None, [reference and index, *(where or ())]))
    another = " ".join(filter(None, [reference, *(against or ())])) or "the rest"
    note(f"{one} has {next(sizes)} words, and {another} has {next(sizes)}")
    if found.note:
        note(f"Note: {found.note}")
