"""`headcount examples`."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile, Seed
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternField,
    PatternFile,
    Patterns,
    Tokenize,
    Where,
)
from headcount.cli.output.table_files import check_output

if TYPE_CHECKING:
    from headcount_client import Concordance

_EXAMPLES_A_REQUEST = 2000


class Sort(StrEnum):
    MATCH = "match"
    LEFT = "left"
    RIGHT = "right"
    TEXT = "text"


def examples(
    patterns: Patterns = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to give for a pattern.")] = 20,
    page: Annotated[int, Option(min=1, max=2**31, help="Give the next K, and so on.")] = 1,
    every: Annotated[bool, Option("--all", help="Give all of them.")] = False,
    seed: Seed = 0,
    sort: Annotated[
        Sort | None,
        Option(case_sensitive=False, help="By the match, by its neighbours, or as in the text."),
    ] = None,
    context: Annotated[
        int, Option(min=0, max=100, metavar="N", help="Give N more sentences on each side.")
    ] = 0,
    layers: Annotated[
        list[str] | None,
        Option(metavar="LAYER[,LAYER]", help="Also give these, such as lemma, upos or head."),
    ] = None,
    meta: Annotated[
        list[str] | None,
        Option(metavar="FIELD[,FIELD]", help="Of the documents' fields, give only these."),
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
    """Show the sentences that match, sampled or sorted, from an index built with --keep-text.

    Example: headcount examples 'protect * from' --counts wiki
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.concordance import Pages
    from headcount.cli.output.rows import show_table, write_pages
    from headcount_common.corpora.extracts import names_in

    check_output(out, as_json, [file])
    given = GivenPatterns(
        patterns, file, field, encoding, ignore_case=ignore_case, tokenize=tokenize, where=where
    )
    offset = 0 if every else (page - 1) * top
    size = _EXAMPLES_A_REQUEST if every else min(top, _EXAMPLES_A_REQUEST)
    shown: dict[str, Any] = {"seed": seed, "sort": sort and sort.value, "context": context}
    shown |= {"layers": names_in(layers or ()), "fields": meta and names_in(meta)}
    with headcount.connect(counts, index=index) as client:
        first = given.ask(client.examples, size, offset=offset, **shown)
        totals = [found.total or 0 for found in first]
        ends = totals if every else [min(total, offset + top) for total in totals]

        def later_pages(position: int) -> Iterator["Concordance"]:
            cursor, alone = first.cursors[position], range(position, position + 1)
            for start in range(offset + size, ends[position], size):
                k = min(size, ends[position] - start)
                later = given.ask_some(alone, client.examples, k, cursor=cursor, **shown)
                yield later
                if later.errors:
                    return
                cursor = later.cursors[0]

        pages = Pages(given.texts, given.user, given.failures, first, later_pages)
        if out:
            write_pages(out, pages.tables(), sum(max(1, end - offset) for end in ends), given.user)
        elif as_json:
            pages.print_objects()
        elif not sys.stdout.isatty():
            for table in pages.tables():
                show_table(table, as_json, out, given.user)
        else:
            for position, (total, end) in enumerate(zip(totals, ends, strict=True)):
                which = f"{offset + 1:,} to {end:,}" if end > offset else "none"
                more = f"; --page {page + 1} has more" if end < total else ""
                title = given.failures.get(position, f"{which} of {total:,}{more}")
                pages.print_aligned(position, title, in_full=context > 0, with_fields=bool(meta))
        zeros = [position for position, found in enumerate(first) if found.total == 0]
        given.note_reasons(client, zeros)
        given.note_hints(client)
    given.stop_if_any_failed()
