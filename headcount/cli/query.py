"""`headcount query`."""

import re
from typing import TYPE_CHECKING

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
from headcount.cli.output.streams import MOST_NOTES, note
from headcount.cli.output.table_files import check_output

if TYPE_CHECKING:
    from headcount.cli.options.given import GivenPatterns
    from headcount_client import Answer, Client, Top, Tops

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
    given = GivenPatterns(
        patterns, file, field, encoding, ignore_case=ignore_case, tokenize=tokenize
    )
    in_rows = gives_rows(as_json, out)
    with headcount.connect(counts, index=index) as client:
        lists: list[Tops] = []
        if top:
            lists.append(given.ask(client.top, top, words_only=words_only, per_million=per_million))
        if variants:
            lists.append(given.ask(client.variants, variants, per_million=per_million))
        if not in_rows:
            found: Answer = given.ask(client.explain, per_million=per_million)
        elif lists:
            found = lists[0]
        else:
            found = given.ask(client.rates if per_million else client.counts_with_bounds)
        counted = Counted(given.texts, given.user, given.failures, found, lists)
        if in_rows:
            zeros = (found.values["count"] == 0).nonzero()[0].tolist()
            given.note_reasons(client, zeros)
            if len(zeros) > MOST_NOTES:
                note(f"{len(zeros) - MOST_NOTES:,} more counts are zero; --json gives every reason")
        elif not (as_json or variants):
            counted.offered = _variants_to_offer(client, given, has_fillers=bool(top))
    counted.show(as_json, out)
    given.stop_if_any_failed()


def _variants_to_offer(
    client: "Client", given: "GivenPatterns", has_fillers: bool
) -> dict[int, "Top"]:
    """Without a wildcard, a pattern's fillers say the same."""
    asked = {
        position: query
        for position, query in enumerate(given.queries)
        if isinstance(query, str) and _MAY_HAVE_VARIANTS.search(query)
    }
    found = client.variants(
        asked.values(), VARIANTS_ON_A_TERMINAL, errors="report", **given.reading
    )
    return {
        position: variants
        for position, variants in zip(asked, found, strict=True)
        if variants.top and (not has_fillers or any("*" in fill for fill, _ in variants.top))
    }
