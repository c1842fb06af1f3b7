"""`headcount compare`."""

from collections import Counter
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

from typer import Option

from headcount.cli.options.common import AsJson, Encoding, OutFile
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternField,
    PatternFile,
    Patterns,
    Tokenize,
    Where,
)
from headcount.cli.output.streams import note, printable
from headcount.cli.output.table_files import check_output

if TYPE_CHECKING:
    from headcount_client import Client


def compare(
    patterns: Patterns = None,
    counts: Annotated[
        list[str] | None,
        Option(metavar="WHERE", help="A library, a URL or an index folder. Repeat it for more."),
    ] = None,
    index: Annotated[
        list[str] | None,
        Option(metavar="NAME[,NAME]", help="Of one library or server, only these. Default: all."),
    ] = None,
    where: Where = None,
    file: PatternFile = None,
    field: PatternField = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Give each pattern's count and rate per million words in each of several indexes.

    Example: headcount compare 'shall|must' --counts genres
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table
    from headcount.counts import connect, index_in
    from headcount_common.errors import HeadcountError

    check_output(out, as_json, [file])
    given = GivenPatterns(
        patterns, file, field, encoding, ignore_case=ignore_case, tokenize=tokenize, where=where
    )
    names = [name.strip() for several in index or () for name in several.split(",")]
    if names and len(counts or ()) > 1:
        raise HeadcountError("--index chooses within one --counts")
    places = counts or [""]
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(place)) for place in places]
        chosen = [names or index_in(place) for place in places]
        if len(places) > 1 and not ignore_case and _mix_cases(clients, chosen):
            note("Ignoring letter case in all, since some of the indexes are lower-cased")
            given.reading["ignore_case"] = True
        found = [
            given.ask(client.compare, within)
            for client, within in zip(clients, chosen, strict=True)
        ]
    taken = Counter(corpus.name for comparison in found for corpus in comparison.indexes)
    tables = [Table.of(comparison, given.texts) for comparison in found]
    for place, table in zip(places, tables, strict=True):
        labels = table.cells["index"]
        for name, times in taken.items():
            if times > 1 and len(places) > 1:
                labels[labels == name] = f"{name} ({place})"
    show_table(Table.interleaved(tables), as_json, out, given.user)
    for comparison in found:
        for name, cause in comparison.left_out.items():
            note(printable(f"Left out {name}: {cause}"))
    given.stop_if_any_failed()


def _mix_cases(clients: list["Client"], chosen: list[list[str] | None]) -> bool:
    """One service sees to this among its own indexes."""
    indexes = [
        index
        for client, names in zip(clients, chosen, strict=True)
        for index in client.indexes()
        if not names or index.name in names
    ]
    is_any_folded = any(index.folded for index in indexes)
    return is_any_folded and not all(index.lowercase for index in indexes)
