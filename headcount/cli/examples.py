"""`headcount examples`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile, Seed
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternFile,
    Patterns,
    Tokenize,
    gather_patterns,
)
from headcount.cli.output.answers import check_output
from headcount.cli.output.concordance import show_aligned
from headcount.cli.output.reasons import explain_first
from headcount.cli.output.streams import as_line, emit, note, printable
from headcount.cli.output.table_files import Columns
from headcount.cli.output.tables import show_table

if TYPE_CHECKING:
    from headcount_client import Example

_COLUMNS: Columns = dict.fromkeys(["pattern", "left", "match", "right", "source"], str)
_EXAMPLES_A_REQUEST = 2000


def examples(
    patterns: Patterns = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    top: Annotated[int, Option(min=1, metavar="K", help="How many to give for a pattern.")] = 20,
    page: Annotated[int, Option(min=1, max=2**31, help="Give the next K, and so on.")] = 1,
    every: Annotated[bool, Option("--all", help="Give all of them.")] = False,
    seed: Seed = 0,
    file: PatternFile = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Show a random sample of the sentences that match, from an index built with --keep-text.

    Example: headcount examples 'protect * from' --counts wiki
    """
    check_output(out, as_json, [file])
    given = gather_patterns(patterns or [], file, encoding)
    queries, offset = given.queries(), 0 if every else (page - 1) * top
    size = _EXAMPLES_A_REQUEST if every else min(top, _EXAMPLES_A_REQUEST)
    with (
        headcount.connect(counts, index=index) as client,
        given.asking(ignore_case, tokenize) as options,
    ):
        firsts = client.examples(queries, size, offset=offset, seed=seed, **options)
        ends = [own.total if every else min(own.total, offset + top) for own in firsts]

        def pages(position: int) -> Iterator[list["Example"]]:
            yield firsts[position].examples
            cursor = firsts.cursors[position]
            for start in range(offset + size, ends[position], size):
                k, asked = min(size, ends[position] - start), [queries[position]]
                later = client.examples(asked, k, cursor=cursor, seed=seed, **options)
                yield later[0].examples
                cursor = later.cursors[0]

        found = (
            (text, example)
            for position, text in enumerate(given.texts)
            for listed in pages(position)
            for example in listed
        )
        if as_json:
            for text, example in found:
                emit(as_line({"query": text, **example._asdict()}))
        elif out or not sys.stdout.isatty():
            rows = ((text, *example.in_context, example.source) for text, example in found)
            show_table(_COLUMNS, rows, False, out, sum(max(0, end - offset) for end in ends))
        else:
            for position, (text, (total, shown)) in enumerate(
                zip(given.texts, firsts, strict=True)
            ):
                which = f"{offset + 1:,} to {ends[position]:,}" if shown else "none"
                more = f"; --page {page + 1} has more" * (ends[position] < total)
                print(printable(f"{text}: {which} of {total:,}{more}"))
                for listed in pages(position):
                    show_aligned(listed)
        zeros = (position for position, own in enumerate(firsts) if not own.total)
        explained = explain_first(client, queries, zeros, options)
    for position, answer in explained.items():
        note(printable(f"{given.texts[position]}: {answer.reason}"))
