"""`headcount sweep`."""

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
    PerMillion,
    TopK,
    VariantsK,
    WordsOnly,
    gather_patterns,
    what_is_listed,
)
from headcount.cli.output.answers import check_output
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note


def sweep(
    queries: Annotated[Path, Argument(help="A file of patterns, one a line, or - for stdin.")],
    files: Annotated[
        list[Path], Argument(metavar="FILES...", help="Count files, archives or folders.")
    ],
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
    from headcount.cli.output.swept import swept_answers
    from headcount_service import sweep as sweeping
    from headcount_service.errors import QueryError
    from headcount_service.indexing import BuildSettings, Format

    check_output(out, as_json, [queries, *files])
    listed = what_is_listed(top, variants, words_only)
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
    given = gather_patterns([], queries, encoding)
    try:
        with show_progress() as progress:
            reading = settings.reading(Format(format))
            swept = sweeping.sweep(
                given.queries(),
                files,
                reading,
                k=top or variants,
                variants=bool(variants),
                words_only=words_only,
                allow_repeats=allow_repeats,
                progress=progress,
                report=note,
            )
    except QueryError as error:
        raise given.error(error.position or 0, error.cause) from None
    swept_answers(given.texts, swept, listed, per_million).show(as_json, out)
