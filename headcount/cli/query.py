"""`headcount query`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, OutFile
from headcount.cli.options.patterns import (
    IgnoreCase,
    PatternField,
    PatternFile,
    Patterns,
    PerMillion,
    Tokenize,
    TopK,
    VariantsK,
    WordsOnly,
    check_words_only,
)
from headcount.cli.output.reasons import explain_first
from headcount.cli.output.streams import note, printable
from headcount.cli.output.table_files import check_output

if TYPE_CHECKING:
    from headcount_client import Answer, Client, Query, Top, Tops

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
    field: PatternField = None,
    encoding: Encoding = "utf-8",
    ignore_case: IgnoreCase = False,
    tokenize: Tokenize = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Count patterns. Prints tab-separated rows when piped.

    Example: headcount query 'protect* * from' 'take *{0,2} into account' --top 5
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.counts import Counted, gives_rows

    check_output(out, as_json, [file])
    check_words_only(words_only, top)
    given = GivenPatterns(patterns, file, field, encoding)
    queries, in_rows = given.queries, gives_rows(as_json, out)
    with (
        headcount.connect(counts, index=index) as client,
        given.asking(ignore_case, tokenize) as options,
    ):
        rated: dict[str, Any] = options | {"per_million": per_million}
        lists: list[Tops] = []
        if top:
            lists.append(given.checked(client.top(queries, top, words_only=words_only, **rated)))
        if variants:
            lists.append(given.checked(client.variants(queries, variants, **rated)))
        if not in_rows:
            found: Answer = given.checked(client.explain(queries, **rated))
        elif lists:
            found = lists[0]
        else:
            count = client.rates if per_million else client.counts_with_bounds
            found = given.checked(count(queries, **options))
        counted = Counted(given.texts, given.user, given.failures, found, lists)
        if not (in_rows or as_json or variants):
            counted.offered = _variants_to_offer(client, queries, bool(top), options)
        zeros = (found.values["count"] == 0).nonzero()[0].tolist() if in_rows else []
        explained = explain_first(client, queries, zeros, options)
    for position, answer in explained.items():
        note(printable(f"{given.texts[position]}: {answer.reason}"))
    if more := len(zeros) - len(explained):
        note(f"{more:,} more counts are zero; --json gives every reason")
    counted.show(as_json, out)
    given.stop_if_any_failed()


def _variants_to_offer(
    client: "Client", queries: Sequence["Query"], has_fillers: bool, options: dict[str, Any]
) -> dict[int, "Top"]:
    """Without a wildcard, a pattern's fillers say the same."""
    asked = {
        position: query
        for position, query in enumerate(queries)
        if isinstance(query, str) and _MAY_HAVE_VARIANTS.search(query)
    }
    found = client.variants(asked.values(), VARIANTS_ON_A_TERMINAL, **options)
    return {
        position: variants
        for position, variants in zip(asked, found, strict=True)
        if variants.top and (not has_fillers or any("*" in fill for fill, _ in variants.top))
    }
