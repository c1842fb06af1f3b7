"""`headcount sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from headcount_cli.answers import check_output, show_answers
from headcount_cli.importing import (
    CountColumn,
    CountFormat,
    FormatOption,
    RowOrder,
    WordColumns,
    Years,
    column_list,
    year_range,
)
from headcount_cli.index_options import Lowercase
from headcount_cli.options import AsJson, Encoding, OutFile, TopK
from headcount_cli.output import note
from headcount_cli.patterns import gather_patterns
from headcount_cli.progress import show_progress


def sweep(
    queries: Annotated[Path, Argument(help="A file of patterns, one a line, or - for stdin.")],
    files: Annotated[
        list[Path], Argument(metavar="FILES...", help="Count files, archives or folders.")
    ],
    format: FormatOption = CountFormat.TSV,
    words: WordColumns = None,
    count: CountColumn = None,
    top: TopK = 0,
    years: Years = None,
    order: RowOrder = None,
    lowercase: Lowercase = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Answer patterns in one pass over count files, with no index.

    Example: headcount sweep patterns.txt web1t/ --format web1t --top 20
    """
    from headcount_cli.swept import swept_answers
    from headcount_service import sweep as sweeping
    from headcount_service.build import BuildSettings, Format
    from headcount_service.errors import QueryError

    check_output(out, as_json, [queries, *files])
    settings = BuildSettings(
        words=column_list(words),
        count=count,
        order=order,
        years=year_range(years),
        lowercase=lowercase,
        encoding=encoding,
    )
    given = gather_patterns([], queries, encoding)
    try:
        with show_progress() as progress:
            reading = settings.reading(Format(format))
            swept = sweeping.sweep(
                given.queries(), files, reading, k=top, progress=progress, report=note
            )
    except QueryError as error:
        raise given.error(error.position or 0, error.cause) from None
    answers, tops = swept_answers(given.queries(), swept, reading)
    show_answers(given.texts, answers, tops if top else None, as_json, out)
