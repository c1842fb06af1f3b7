"""`headcount import`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headcount.cli.options.common import Encoding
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
from headcount.cli.options.indexing import (
    AllowRepeats,
    AsManifest,
    DiskCheck,
    Lowercase,
    Memory,
    MinCount,
    Out,
    Overwrite,
    Scheduler,
    Scratch,
    WorkerCount,
    cut_offs,
    show_made,
)
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note

app = typer.Typer()


@app.command("import", epilog="Example: headcount import web1t/ --format web1t --out web")
def import_(
    files: Annotated[
        list[Path],
        Argument(metavar="FILES...", help="Count files, archives, folders, indexes, or -."),
    ],
    out: Out,
    format: FormatOption = CountFormat.TSV,
    words: WordColumns = None,
    count: CountColumn = None,
    years: Years = None,
    tagged: Tagged = False,
    split_by: Annotated[
        str | None,
        Option(
            metavar="decade|year", help="Of Google Books, make a library with an index for each."
        ),
    ] = None,
    drop_text: Annotated[
        bool, Option("--drop-text", help="Of indexes that kept their text, take only the counts.")
    ] = False,
    order: RowOrder = None,
    min_count: MinCount = "1",
    complete: Complete = False,
    lowercase: Lowercase = False,
    language: CaseLanguage = "en",
    allow_repeats: AllowRepeats = False,
    memory: Memory = "4G",
    workers: WorkerCount = None,
    scratch: Scratch = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    disk_check: DiskCheck = True,
    encoding: Encoding = "utf-8",
    as_json: AsManifest = False,
) -> None:
    """Make an index from count files, or merge and prune indexes. Run it again to resume."""
    from headcount_service.indexing import BuildSettings, Format, make_indexes, parse_size
    from headcount_service.store.manifest import MANIFEST_FILE

    settings = BuildSettings(
        words=column_list(words),
        count=count,
        years=year_range(years),
        tagged=tagged,
        split_by=split_by,
        keep_text=False if drop_text else None,
        order=order,
        min_count=cut_offs(min_count),
        complete=complete,
        lowercase=lowercase,
        turkic=is_turkic(language),
        memory=parse_size(memory),
        workers=workers,
        scratch=scratch,
        scheduler=scheduler,
        overwrite=overwrite,
        allow_repeats=allow_repeats,
        check_disk=disk_check,
        encoding=encoding,
    )
    with show_progress() as progress:
        made = make_indexes(files, out, settings, progress, Format(format), report=note)
    show_made(out, made, as_json)
    has_index = any((path / MANIFEST_FILE).exists() for path in files)
    if format in (CountFormat.TSV, CountFormat.SRILM) and not has_index and not complete:
        orders = made[""].orders
        if cut := [str(n) for n in orders if orders[n].min_count > settings.cut_off(n)]:
            note(
                f"No n-gram of length {', '.join(cut)} counts 1, so rarer ones are taken to be "
                "missing, and sums are “at least”. If the table has them all, add --complete"
            )
