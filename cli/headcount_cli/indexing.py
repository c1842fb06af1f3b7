"""The commands that make and check indexes."""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount_cli.options import Encoding
from headcount_cli.output import note
from headcount_cli.progress import show_progress

if TYPE_CHECKING:
    from headcount_service.store.manifest import Manifest

app = typer.Typer()


class CountFormat(StrEnum):
    TSV = "tsv"
    WEB1T = "web1t"
    BOOKS = "books"
    SRILM = "srilm"
    COCA = "coca"


Out = Annotated[Path, Option(metavar="INDEX", help="The index folder to make.")]
MinCount = Annotated[
    str, Option(metavar="N", help="Drop rarer n-grams. 1,2,5 gives one cut-off for each order.")
]
Lowercase = Annotated[bool, Option("--lowercase", help="Fold case, before any cut-off.")]
Memory = Annotated[
    str, Option(metavar="SIZE", help="For all processes together; on a cluster, for each thread.")
]
WorkerCount = Annotated[int | None, Option(min=1, help="Processes. By default, one a core.")]
Scratch = Annotated[
    Path | None, Option(metavar="FOLDER", help="For working files. By default, beside the index.")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing index.")]
DiskCheck = Annotated[bool, Option(help="Refuse to start if the disk looks too small.")]
AsManifest = Annotated[bool, Option("--json", help="Print the index's manifest.")]
FormatOption = Annotated[CountFormat, Option(case_sensitive=False, help="The files' format.")]
RowOrder = Annotated[
    int | None, Option(help="Leave out longer n-grams. For COCA, the number of word columns.")
]
Years = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Sum only these years of Google Books.")
]


@app.command(epilog="Example: headcount build corpus/ --out wiki --lowercase")
def build(
    texts: Annotated[
        list[Path], Argument(metavar="TEXT...", help="Files, folders, or - for stdin.")
    ],
    out: Out,
    tokenized: Annotated[
        bool, Option("--tokenized", help="One sentence a line, with spaces between tokens.")
    ] = False,
    order: Annotated[int, Option(help="The longest n-gram.")] = 5,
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
    """Count the n-grams of text into an index. Run it again to resume."""
    from headcount_service.build import BuildSettings, build_index, parse_size

    settings = BuildSettings(
        tokenized=tokenized,
        order=order,
        min_count=_cut_offs(min_count),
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
        manifest = build_index(texts, out, settings, progress)
    _report(out, manifest, as_json)


@app.command("import", epilog="Example: headcount import web1t/ --format web1t --out web")
def import_(
    files: Annotated[
        list[Path],
        Argument(metavar="FILES...", help="Count files, folders, indexes, or - for stdin."),
    ],
    out: Out,
    format: FormatOption = CountFormat.TSV,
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
        years=year_range(years),
        order=order,
        min_count=_cut_offs(min_count),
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
        manifest = import_counts(files, out, settings, progress, format=Format(format))
    _report(out, manifest, as_json)


@app.command(epilog="Example: headcount verify wiki")
def verify(
    index: Annotated[Path, Argument(help="An index folder.")], as_json: AsManifest = False
) -> None:
    """Check every stored byte of an index against its checksum."""
    from headcount_service.store.opening import Store

    store = Store(index)
    with show_progress() as progress:
        store.verify(progress)
    note("Every checksum matches.")
    _report(index, store.manifest, as_json)


@app.command(epilog="Example: headcount export wiki | gzip > wiki.tsv.gz")
def export(index: Annotated[Path, Argument(help="An index folder.")]) -> None:
    """Print an index's n-grams as ngram<TAB>count, which `import` reads."""
    from headcount_service.read.indexes import export_rows

    sys.stdout.writelines(export_rows(index))


def year_range(years: str | None) -> tuple[int, int] | None:
    if years is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,4})(?:[-–:](\d{1,4}))?", years.strip())):
        raise typer.BadParameter("write one year, or a range as 1950-2000", param_hint="--years")
    return int(found[1]), int(found[2] or found[1])


def _cut_offs(min_count: str) -> tuple[int, ...]:
    # No leading zeros: 1,000 is a thousand, not two cut-offs.
    if not re.fullmatch(r"[1-9]\d{0,18}(,[1-9]\d{0,18})*", min_count):
        cause = "write a whole number from 1 up in plain digits, or one for each order, as 1,2,5"
        raise typer.BadParameter(cause, param_hint="--min-count")
    return tuple(map(int, min_count.split(",")))


def _report(folder: Path, manifest: "Manifest", as_json: bool) -> None:
    if as_json:
        print(manifest.model_dump_json(indent=2))
        return
    print(f"{folder}: {manifest.data_bytes / 1e6:,.1f} MB, fingerprint {manifest.fingerprint}")
    for order, held in manifest.orders.items():
        print(f"  {order}-grams: {held.distinct:,} distinct, {held.total:,} in all")
