"""`headcount collocates`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile
from headcount.cli.options.patterns import (
    ByLayer,
    IgnoreCase,
    LeastCount,
    PatternField,
    PatternFile,
    Patterns,
    Tokenize,
    Where,
    WordsOnly,
)
from headcount.cli.output.table_files import check_output


class Measure(StrEnum):
    LOG_DICE = "logdice"
    MUTUAL_INFORMATION = "mi"
    T_SCORE = "tscore"
    LOG_LIKELIHOOD = "loglikelihood"


def collocates(
    patterns: Patterns = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    left: Annotated[int, Option(min=0, max=4, help="The window's places before the pattern.")] = 4,
    right: Annotated[int, Option(min=0, max=4, help="The window's places after it.")] = 4,
    measure: Annotated[
        Measure, Option(case_sensitive=False, help="What to rank by.")
    ] = Measure.LOG_DICE,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to list for a pattern.")] = 20,
    min_count: LeastCount = 5,
    words_only: WordsOnly = False,
    by: ByLayer = None,
    where: Where = None,
    file: PatternFile = None,
    field: PatternField = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """List the words that go most strongly with a word or a pattern.

    Example: headcount collocates strong --left 0 --right 1
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table

    check_output(out, as_json, [file])
    given = GivenPatterns(
        patterns, file, field, encoding, ignore_case=ignore_case, tokenize=tokenize, where=where
    )
    with headcount.connect(counts, index=index) as client:
        found = given.ask(
            client.collocates,
            top,
            left=left,
            right=right,
            measure=measure.value,
            min_count=min_count,
            words_only=words_only,
            by=by,
        )
        table = Table.of(found, given.texts)
        show_table(table, as_json, out, given.user)
        empty = table.positions[table.is_bare].tolist()
        given.note_reasons(client, empty, f"no word beside it reaches --min-count {min_count}")
        given.note_hints(client)
    given.stop_if_any_failed()
