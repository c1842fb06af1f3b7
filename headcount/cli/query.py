"""`headcount query`."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, OutFile, TopK
from headcount.cli.options.patterns import gather_patterns
from headcount.cli.output.answers import check_output, gives_rows, show_answers
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note

if TYPE_CHECKING:
    from headcount_client import Client, Explained, Query

# Progress would only flicker for fewer patterns, and more reasons would bury the first.
PATTERNS_WORTH_PROGRESS = 100_000
REASONS_BESIDE_A_PIPE = 10


def query(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATTERN...",
            help="Quoted words, with * for any one token. None, or -, reads standard input.",
            show_default=False,
        ),
    ] = None,
    counts: AnyCounts = None,
    top: TopK = 0,
    file: Annotated[Path | None, typer.Option(help="Read patterns here, one a line.")] = None,
    encoding: Encoding = "utf-8",
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Sum over upper and lower case.")
    ] = False,
    tokenize: Annotated[
        bool | None,
        typer.Option(
            "--tokenize/--literal",
            help="Split words as the index's text was split, or take them as they are. "
            "Default: split them if the index is of raw text.",
            show_default=False,
        ),
    ] = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Count patterns. Prints tab-separated rows when piped.

    Example: headcount query 'protect * from' 'raise * for' --top 5
    """
    from headcount_client import QueryError

    check_output(out, as_json, [file])
    given = gather_patterns(patterns or [], file, encoding)
    queries = given.queries()
    options: dict[str, Any] = {"ignore_case": ignore_case, "tokenize": tokenize}
    in_rows = gives_rows(as_json, out)
    try:
        with headcount.connect(counts) as client, ExitStack() as stack:
            if len(queries) > PATTERNS_WORTH_PROGRESS:
                options["progress"] = partial(stack.enter_context(show_progress()), "Counting")
            answers = (_count_briefly if in_rows else _count_fully)(client, queries, options)
            tops = client.top(queries, top, **options) if top else None
    except QueryError as error:
        if error.position is None:
            raise
        raise given.error(error.position, error.cause) from None
    show_answers(given.texts, answers, tops, as_json, out)
    if in_rows and (zeros := sum(not a.count and not a.reason for a in answers)):
        note(f"{zeros:,} more counts are zero; --json gives every reason")


def _count_fully(
    client: "Client", queries: Sequence["Query"], options: dict[str, Any]
) -> list["Explained"]:
    return client.explain(queries, **options)


def _count_briefly(
    client: "Client", queries: Sequence["Query"], options: dict[str, Any]
) -> list["Explained"]:
    from headcount_client import Explained

    counts, bounds = client.counts_with_bounds(queries, **options)
    answers = [
        Explained(count, None, None).marked(at_least)
        for count, at_least in zip(counts.tolist(), bounds.tolist(), strict=True)
    ]
    if zeros := (counts == 0).nonzero()[0][:REASONS_BESIDE_A_PIPE].tolist():
        explained = _count_fully(client, [queries[i] for i in zeros], options | {"progress": None})
        for position, answer in zip(zeros, explained, strict=True):
            answers[position] = answer
    return answers
