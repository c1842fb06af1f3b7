"""`headcount sweep`."""

from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument

from headcount.cli.options.common import AsJson, Encoding, OutFile
from headcount.cli.options.count_files import (
    CaseLanguage,
    Complete,
    CountColumn,
    CountFormat,
    FormatOption,
    RowOrder,
    Tagged,
    WordColumns,
    Years,
    column_list,
    is_turkic,
    year_range,
)
from headcount.cli.options.indexing import AllowRepeats, Lowercase
from headcount.cli.options.patterns import (
    PatternField,
    PerMillion,
    TopK,
    VariantsK,
    WordsOnly,
    check_words_only,
)
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount.cli.output.table_files import check_output


def sweep(
    queries: Annotated[Path, Argument(help="A list or a table of patterns, or - for stdin.")],
    files: Annotated[
        list[Path], Argument(metavar="FILES...", help="Count files, archives or folders.")
    ],
    field: PatternField = None,
    format: FormatOption = CountFormat.TSV,
    words: WordColumns = None,
    count: CountColumn = None,
    top: TopK = 0,
    variants: VariantsK = 0,
    words_only: WordsOnly = False,
    per_million: PerMillion = False,
    years: Years = None,
    tagged: Tagged = False,
    order: RowOrder = None,
    complete: Complete = False,
    lowercase: Lowercase = False,
    language: CaseLanguage = "en",
    allow_repeats: AllowRepeats = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Answer patterns in one pass over count files, with no index.

    Example: headcount sweep patterns.txt web1t/ --format web1t --top 20
    """
    from headcount.cli.options.given import GivenPatterns
    from headcount.cli.output.counts import Counted
    from headcount.cli.output.swept import swept_answer
    from headcount_client import Rates, Tops, Variants
    from headcount_common.errors import HeadcountError
    from headcount_service import sweep as sweeping
    from headcount_service.indexing import BuildSettings, Format

    check_output(out, as_json, [queries, *files])
    check_words_only(words_only, top or variants)
    if top and variants and any(f == Path("-") or f.is_fifo() for f in files):
        raise HeadcountError("--top with --variants reads the counts twice, so give them as files")
    settings = BuildSettings(
        words=column_list(words),
        count=count,
        order=order,
        years=year_range(years),
        tagged=tagged,
        complete=complete,
        lowercase=lowercase,
        turkic=is_turkic(language),
        encoding=encoding,
    )
    given = GivenPatterns([], queries, field, encoding)
    sizes: dict[type[Rates] | type[Tops], int] = {Tops: top, Variants: variants}
    passes = {kind: k for kind, k in sizes.items() if k} or {Rates: 0}
    answers, note_once = [], cache(note)  # Both passes make the same remarks.
    with show_progress() as progress:
        for kind, k in passes.items():
            swept = sweeping.sweep(
                given.queries,
                files,
                settings.reading(Format(format)),
                k=k,
                variants=kind is Variants,
                words_only=words_only,
                allow_repeats=allow_repeats,
                progress=progress,
                note=note_once,
            )
            answers.append(given.checked(swept_answer(swept, kind, given.queries, per_million)))
    lists = [answer for answer in answers if isinstance(answer, Tops)]
    Counted(given.texts, given.user, given.failures, answers[0], lists).show(as_json, out)
    given.stop_if_any_failed()
