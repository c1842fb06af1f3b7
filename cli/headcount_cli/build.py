"""`headcount build`."""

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
from headcount_cli.text_options import Language, Lines

app = typer.Typer()


@app.command(epilog="Example: headcount build corpus/ --out wiki --lowercase")
def build(
    texts: Annotated[
        list[Path], Argument(metavar="TEXT...", help="Files, folders, archives, or - for stdin.")
    ],
    out: Out,
    tokenized: Annotated[
        bool, Option("--tokenized", help="One sentence a line, with spaces between tokens.")
    ] = False,
    lines: Lines = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME[,NAME]", help="The fields or columns to count. Default: text."),
    ] = None,
    language: Language = "en",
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
    from headcount_text.corpora import CorpusSettings
    from headcount_text.languages import checked_language

    if tokenized and lines not in (None, "sentences"):
        raise typer.BadParameter("tokenized text has one sentence a line", param_hint="--lines")
    if tokenized and language != "en":
        raise typer.BadParameter("tokenized text is not split again", param_hint="--language")
    fields = dict.fromkeys(name.strip() for names in field or () for name in names.split(","))
    settings = BuildSettings(
        tokenized=tokenized,
        corpus=CorpusSettings(
            language=checked_language(language), lines=lines, fields=tuple(filter(None, fields))
        ),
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
        manifest = build_index(texts, out, settings, progress, report=note)
    show_manifest(out, manifest, as_json)
