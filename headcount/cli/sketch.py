"""`headcount sketch`."""

import sys
from typing import Annotated

from typer import Argument, Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile
from headcount.cli.options.patterns import (
    IgnoreCase,
    LeastCount,
    PatternField,
    PatternFile,
    Where,
)
from headcount.cli.output.table_files import check_output


def sketch(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="WORD...",
            help='A lemma, or a condition such as [lemma="run" & upos="NOUN"]. '
            "None, or -, reads standard input.",
            show_default=False,
        ),
    ] = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to list in a relation.")] = 10,
    min_count: LeastCount = 1,
    by: Annotated[
        str | None, Option(metavar="LAYER", help="The partners' layer. Default: lemma.")
    ] = None,
    where: Where = None,
    file: PatternFile = None,
    field: PatternField = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """List a word's typical partners in each relation, from an index built with --annotate.

    Example: headcount sketch raise --counts news
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.sketches import print_sketch
    from headcount.cli.output.streams import MOST_NOTES, note, printable
    from headcount.cli.output.tables import Table

    check_output(out, as_json, [file])
    given = GivenPatterns(words, file, field, encoding, ignore_case=ignore_case, where=where)
    with headcount.connect(counts, index=index) as client:
        found = given.ask(client.sketch, top, min_count=min_count, by=by, explain=True)
    if out or as_json or not sys.stdout.isatty():
        table = Table.of(found, given.texts)
        show_table(
            table.columns([n for n in table.kinds if n != "reason"]), as_json, out, given.user
        )
    else:
        for text, one in zip(given.texts, found, strict=True):
            print_sketch(text, one)
        if any(one.partners for one in found):
            note("For a row's sentences, give its pattern to `headcount examples`")
    reasons = zip(given.texts, found.values["reason"], strict=True)
    for text, reason in [pair for pair in reasons if pair[1]][:MOST_NOTES]:
        note(printable(f"{text}: {reason}"))
    given.stop_if_any_failed()
