"""`headcount query`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternFile,
    Patterns,
    PerMillion,
    Tokenize,
    TopK,
    VariantsK,
    WordsOnly,
    gather_patterns,
    what_is_listed,
)
from headcount.cli.output.answers import Answers, check_output, gives_rows, note_word_total
from headcount.cli.output.reasons import explain_first
from headcount.cli.output.streams import note

if TYPE_CHECKING:
    from headcount_client import Client, Explained, Query, Top

VARIANTS_ON_A_TERMINAL = 10
_MAY_HAVE_VARIANTS = re.compile(r"[^\s\\][*|]|\*\S")


def query(
    patterns: Patterns = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    top: TopK = 0,
    variants: VariantsK = 0,
    words_only: WordsOnly = False,
    per_million: PerMillion = False,
    file: PatternFile = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Count patterns. Prints tab-separated rows when piped.

    Example: headcount query 'protect* * from' 'take *{0,2} into account' --top 5
    """
    check_output(out, as_json, [file])
    listed = what_is_listed(top, variants, words_only)
    given = gather_patterns(patterns or [], file, encoding)
    queries, in_rows = given.queries(), gives_rows(as_json, out)
    with (
        headcount.connect(counts, index=index) as client,
        given.asking(ignore_case, tokenize) as options,
    ):
        if in_rows:
            counted = _count_briefly(client, queries, options)
        else:
            counted = client.explain(queries, **options)
        answers = Answers(given.texts, counted, listed=listed)
        if top:
            answers.tops = client.top(queries, top, words_only=words_only, **options)
        if variants:
            answers.tops = client.variants(queries, variants, **options)
        elif not in_rows and not as_json:
            answers.variants = _variants_to_show(client, queries, bool(top), options)
        size = client.rates([]) if per_million else None
    if size:
        answers.word_total, answers.word_total_at_least = size.word_total, size.word_total_at_least
    answers.show(as_json, out)
    if size:
        note_word_total(size.word_total, size.word_total_at_least)
    if in_rows and (zeros := sum(not own.count and not own.reason for own in counted)):
        note(f"{zeros:,} more counts are zero; --json gives every reason")


def _variants_to_show(
    client: "Client", queries: Sequence["Query"], has_fillers: bool, options: dict[str, Any]
) -> dict[int, "Top"]:
    """Without a wildcard, a pattern's fillers say the same."""
    asked = [
        at
        for at, own in enumerate(queries)
        if isinstance(own, str) and _MAY_HAVE_VARIANTS.search(own)
    ]
    found = client.variants([queries[at] for at in asked], VARIANTS_ON_A_TERMINAL, **options)
    return {
        position: own
        for position, own in zip(asked, found, strict=True)
        if not has_fillers or any("*" in fill for fill, _ in own.top)
    }


def _count_briefly(
    client: "Client", queries: Sequence["Query"], options: dict[str, Any]
) -> list["Explained"]:
    from headcount_client import Explained

    counts, bounds = client.counts_with_bounds(queries, **options)
    answers = [
        Explained(count, None, None).marked(at_least)
        for count, at_least in zip(counts.tolist(), bounds.tolist(), strict=True)
    ]
    zeros = (counts == 0).nonzero()[0].tolist()
    for position, answer in explain_first(client, queries, zeros, options).items():
        answers[position] = answer
    return answers
