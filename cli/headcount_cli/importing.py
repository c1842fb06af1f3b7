"""`headcount import`, and the options for count files, which `sweep` shares."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headcount_cli.index_options import (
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
    show_manifest,
)
from headcount_cli.options import Encoding
from headcount_cli.output import note
from headcount_cli.progress import show_progress

app = typer.Typer()


class CountFormat(StrEnum):
    TSV = "tsv"
    WEB1T = "web1t"
    BOOKS = "books"
    SRILM = "srilm"
    COCA = "coca"


FormatOption = Annotated[
    CountFormat,
    Option(case_sensitive=False, help="tsv is any table: tabs, CSV, xlsx or Parquet."),
]
WordColumns = Annotated[
    list[str] | None,
    Option(metavar="COLUMN[,COLUMN...]", help="A table's words, by name or by number from 1."),
]
CountColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="A table's counts, by name or by number from 1.")
]
RowOrder = Annotated[
    int | None, Option(help="Leave out longer n-grams. For COCA, the number of word columns.")
]
Years = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Sum only these years of Google Books.")
]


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
    order: RowOrder = None,
    min_count: MinCount = "1",
    lowercase: Lowercase = False,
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
    from headcount_service.build import BuildSettings, Format, import_counts, parse_size

    settings = BuildSettings(
        words=column_list(words),
        count=count,
        years=year_range(years),
        order=order,
        min_count=cut_offs(min_count),
        lowercase=lowercase,
        memory=parse_size(memory),
        workers=workers,
        scratch=scratch,
        scheduler=scheduler,
        overwrite=overwrite,
        check_disk=disk_check,
        encoding=encoding,
    )
    with show_progress() as progress:
        manifest = import_counts(files, out, settings, progress, format=Format(format), report=note)
    show_manifest(out, manifest, as_json)


def column_list(options: list[str] | None) -> tuple[str, ...]:
    columns = tuple(name.strip() for option in options or () for name in option.split(","))
    if not all(columns):
        raise typer.BadParameter("write the columns as word1,word2 or 2,3", param_hint="--words")
    return columns


def year_range(years: str | None) -> tuple[int, int] | None:
    if years is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,4})(?:[-–:](\d{1,4}))?", years.strip())):
        raise typer.BadParameter("write one year, or a range as 1950-2000", param_hint="--years")
    return int(found[1]), int(found[2] or found[1])
