"""`headcount indexes`."""

import json
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from headcount.cli.options.common import Encoding, IndexName
from headcount.cli.options.indexing import (
    AllowRepeats,
    AnnotatingCounts,
    AnnotatingModel,
    AsManifest,
    DiskCheck,
    Memory,
    Meta,
    Scheduler,
    Scratch,
    Texts,
    WorkerCount,
    show_manifest,
)
from headcount.cli.options.text import Fields, IdField, Lines, Tokenized
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note, printable
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount.annotator import ParsingAnnotator
    from headcount_service.store.manifest import Manifest

app = typer.Typer(
    help="Keep a library of named indexes. A server that serves it sees each change.",
    epilog="Example: headcount indexes install wiki-2026 --library /srv/counts --name wiki",
    no_args_is_help=True,
)
Library = Annotated[Path, Option(metavar="FOLDER", help="The folder that holds the indexes.")]
Name = Annotated[str, Argument(help="The index's name.")]
_SOURCES_SHOWN = 5


@app.command()
def install(
    index: Annotated[Path, Argument(help="A finished index.")],
    library: Library,
    name: Annotated[str | None, Option(help="Default: the index's folder name.")] = None,
) -> None:
    """Copy an index in and make it current. The old version stays, under its fingerprint.

    Example: headcount indexes install wiki-2026 --library /srv/counts --name wiki
    """
    from headcount_service.library.places import index_name
    from headcount_service.library.versions import install

    with show_progress() as progress:
        version = install(index, library, name or index_name(index).partition("@")[0], progress)
    print(version.name, version.fingerprint, sep="\t")


@app.command()
def add(
    name: Name,
    texts: Texts,
    library: Library,
    tokenized: Tokenized = False,
    lines: Lines = None,
    field: Fields = None,
    id: IdField = None,
    meta: Meta = None,
    model: AnnotatingModel = None,
    counts: AnnotatingCounts = None,
    index: IndexName = None,
    allow_repeats: AllowRepeats = False,
    memory: Memory = "4G",
    workers: WorkerCount = None,
    scratch: Scratch = None,
    scheduler: Scheduler = None,
    disk_check: DiskCheck = True,
    encoding: Encoding = "utf-8",
    as_json: AsManifest = False,
) -> None:
    """Count new text as the index's was counted, and make the sum its current version.

    Files are read with the options that its first ones were, but for those that you give.

    Example: headcount indexes add news february/ --library /srv/counts
    """
    from headcount_common.corpora.extracts import names_in
    from headcount_service.additions.adding import add_text
    from headcount_service.indexing import BuildSettings, parse_size
    from headcount_service.library.places import current_version
    from headcount_service.store.manifest import Reading, read_manifest

    old = read_manifest(current := current_version(library, name))
    given = {
        "tokenized": tokenized or None,
        "lines": lines,
        "fields": field and names_in(field),
        "id_field": id,
        "meta": meta and names_in(meta),
    }
    changes = {option: value for option, value in given.items() if value is not None}
    running = BuildSettings(
        annotator=_annotator_for(old, model, counts, index),
        memory=parse_size(memory),
        workers=workers,
        scratch=scratch,
        scheduler=scheduler,
        allow_repeats=allow_repeats,
        check_disk=disk_check,
        encoding=encoding,
    )
    with show_progress() as progress:
        made = add_text(current, texts, Reading.model_validate(changes), running, progress, note)
    show_manifest(current, made, as_json)
    back = shlex.join(["headcount", "indexes", "rollback", name, "--library", str(library)])
    note(f"The old version stays, as {old.fingerprint}. To go back to it: `{back}`")


def _annotator_for(
    old: "Manifest", model: Path | None, counts: str | None, index: str | None
) -> "ParsingAnnotator | None":
    """The parser that gave the index its layers, unless another is named."""
    if not (old.text and old.text.layers):
        if model or counts or index:
            raise HeadcountError(
                "this index has no layers, so nothing is parsed; leave out --model"
            )
        return None
    from headcount.annotator import ParsingAnnotator

    makers = {maker for makers in old.text.layers.values() for maker in makers if "@" in maker}
    if not model and makers and not any(maker.startswith("starter@") for maker in makers):
        raise HeadcountError(f"its text was parsed by {min(makers)}; name that with --model")
    annotator = ParsingAnnotator.of(model, counts, index)
    if makers and annotator.name not in makers:
        note(f"Its text was parsed by {min(makers)}, and the new is by {annotator.name}")
    return annotator


@app.command()
def rollback(
    name: Name,
    library: Library,
    to: Annotated[
        str | None, Option(metavar="FINGERPRINT", help="This version, be it older or newer.")
    ] = None,
) -> None:
    """Make the version before the current one current again. Nothing is deleted.

    Example: headcount indexes rollback news --library /srv/counts
    """
    from headcount_service.library.versions import roll_back

    with show_progress() as progress:
        print(name, roll_back(library, name, to, progress), sep="\t")


@app.command()
def retire(
    name: Name,
    fingerprint: Annotated[str, Argument(help="The version, from `indexes list`.")],
    library: Library,
    current: Annotated[bool, Option("--current", help="Even if it is current.")] = False,
) -> None:
    """Delete a version. Jobs and models that need its fingerprint will stop with an error.

    Example: headcount indexes retire wiki 3f9c0a17d2e4b865 --library /srv/counts
    """
    from headcount_service.library.versions import retire

    retire(library, name, fingerprint, even_current=current)


@app.command("list")
def list_versions(
    library: Annotated[
        str | None,
        Option(
            "--library",
            "--counts",
            metavar="WHERE",
            help="A library, or a server's URL. Default: HEADCOUNT_URL.",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show every version with its date, size and sources: each name's oldest first.

    Example: headcount indexes list --library /srv/counts
    """
    if not (where := library or os.environ.get("HEADCOUNT_URL")):
        raise HeadcountError("give --library, which is a folder or a server's URL")
    versions = _served(where) if "://" in where else _installed(Path(where))
    if as_json:
        print(json.dumps(versions))
        return
    for name, fingerprint, current, made, size, sources in map(dict.values, versions):
        more = len(sources) - _SOURCES_SHOWN
        listed = ", ".join([f"{more:,} earlier", *sources[more:]] if more > 0 else sources)
        state, size = "current" if current else "kept", f"{size / 1e6:,.1f} MB"
        print(name, fingerprint, state, made, size, printable(listed), sep="\t")


def _installed(library: Path) -> list[dict[str, Any]]:
    from headcount_service.library.places import check_library, installed

    check_library(library)
    return [version._asdict() for version in installed(library)]


def _served(url: str) -> list[dict[str, Any]]:
    from headcount_client import Client

    with Client(url) as client:
        served = sorted(client.indexes(older=True), key=lambda info: (info.name, info.made))
    names = "name", "fingerprint", "current", "made", "bytes"
    return [{n: getattr(one, n) for n in names} | {"sources": [*one.sources]} for one in served]
