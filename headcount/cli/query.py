"""`headcount query`."""

import re
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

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
    Where,
    WordsOnly,
    check_words_only,
)
from headcount.cli.output.streams import MOST_NOTES, note
from headcount.cli.output.table_files import check_output
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount.cli.options.given import GivenPatterns
    from headcount_client import Answer, Client, Top, Tops

VARIANTS_ON_A_TERMINAL = 10
_MAY_HAVE_VARIANTS = re.compile(r"[^\s\\][*|={]|\*\S")
_FILLERS_OF_A_LAYER = 10


def query(
    patterns: Patterns = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    top: TopK = 0,
    variants: VariantsK = 0,
    words_only: WordsOnly = False,
    per_million: PerMillion = False,
    by: Annotated[
        str | None,
        Option(
            metavar="LAYER|FIELD",
            help="Group fillers and variants by a layer, such as lemma; or count for each value "
            "of a field, such as genre or decade.",
        ),
    ] = None,
    wide: Annotated[
        bool, Option("--wide", help="With --by FIELD: a row a pattern, and columns for each value.")
    ] = False,
    documents: Annotated[
        bool, Option("--documents", help="Also say how many documents match, and how evenly.")
    ] = False,
    where: Where = None,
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
    from headcount.cli.output.breakdowns import show_breakdown
    from headcount.cli.output.counts import Counted, gives_rows

    check_output(out, as_json, [file])
    given = GivenPatterns(
        patterns, file, field, encoding, ignore_case=ignore_case, tokenize=tokenize, where=where
    )
    in_rows = gives_rows(as_json, out)
    with headcount.connect(counts, index=index) as client:
        if by and not (top or variants) and _is_layer(client, by):
            top = _FILLERS_OF_A_LAYER
        check_words_only(words_only, top or variants)
        if wide and (not by or top or variants):
            raise HeadcountError("--wide goes with --by FIELD, and not with fillers or variants")
        if by and not (top or variants):
            breakdown = given.ask(client.breakdown, by, documents=documents)
            show_breakdown(breakdown, given.texts, wide, as_json, out, given.user)
            given.note_reasons(client, (breakdown.values["count"] == 0).nonzero()[0].tolist())
            given.note_hints(client)
            return given.stop_if_any_failed()
        lists: list[Tops] = []
        listing: dict[str, Any] = {"per_million": per_million, "by": by}
        if top:
            lists.append(given.ask(client.top, top, words_only=words_only, **listing))
        if variants:
            lists.append(given.ask(client.variants, variants, words_only=words_only, **listing))
        if not in_rows:
            found: Answer = given.ask(client.explain, per_million=per_million, documents=documents)
        elif lists and not documents:
            found = lists[0]
        else:
            call = client.rates if per_million else client.counts_with_bounds
            found = given.ask(call, documents=documents)
        counted = Counted(given.texts, given.user, given.failures, found, lists)
        if in_rows:
            zeros = (found.values["count"] == 0).nonzero()[0].tolist()
            given.note_reasons(client, zeros)
            if len(zeros) > MOST_NOTES:
                note(f"{len(zeros) - MOST_NOTES:,} more counts are zero; --json gives every reason")
            given.note_hints(client)
        elif not (as_json or variants):
            counted.offered = _variants_to_offer(client, given, has_fillers=bool(top))
    counted.show(as_json, out)
    return given.stop_if_any_failed()


def _is_layer(client: "Client", name: str) -> bool:
    """One that the index lacks counts too, so that the error says how to get it."""
    from headcount_common.corpora.layers import PARSED, WORD

    index = client.info()
    return name not in index.fields and name.lower() in (WORD, *PARSED, *index.layers)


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
