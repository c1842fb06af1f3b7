"""`headcount compare`."""

from typing import Annotated

from typer import Option

from headcount.cli.options.common import AsJson, Encoding, OutFile
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternFile,
    Patterns,
    Tokenize,
    gather_patterns,
)
from headcount.cli.output.answers import check_output
from headcount.cli.output.table_files import Columns
from headcount.cli.output.tables import show_table

_COLUMNS: Columns = {
    "pattern": str,
    "index": str,
    "count": int,
    "at_least": bool,
    "per_million": float,
    "word_total": int,
    "word_total_at_least": bool,
}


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
    file: PatternFile = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Give each pattern's count and rate per million words in each of several indexes.

    Example: headcount compare 'shall|must' --counts genres
    """
    from headcount.counts import connect, index_in
    from headcount_common.errors import HeadcountError

    check_output(out, as_json, [file])
    given = gather_patterns(patterns or [], file, encoding)
    names = [name.strip() for several in index or () for name in several.split(",")]
    if names and len(counts or ()) > 1:
        raise HeadcountError("--index chooses within one --counts")
    found = []
    for where in counts or [""]:
        with connect(where) as client, given.asking(ignore_case, tokenize) as options:
            found.append(client.compare(given.queries(), names or index_in(where), **options))
    taken = [corpus.name for own in found for corpus in own.indexes]
    rows = [
        (
            text,
            corpus.name
            if len(found) == 1 or taken.count(corpus.name) == 1
            else f"{corpus.name} ({where})",
            int(own.counts[position, column]),
            bool(own.at_least[position, column]),
            float(own.per_million[position, column]),
            corpus.word_total,
            corpus.word_total_at_least,
        )
        for position, text in enumerate(given.texts)
        for where, own in zip(counts or [""], found, strict=True)
        for column, corpus in enumerate(own.indexes)
    ]
    show_table(_COLUMNS, rows, as_json, out)
