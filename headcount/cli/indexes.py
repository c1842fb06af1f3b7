"""`headcount indexes`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from headcount.cli.output.progress import show_progress

app = typer.Typer(
    help="Keep a library of named indexes. A server that serves it sees each change.",
    epilog="Example: headcount indexes install wiki-2026 --library /srv/counts --name wiki",
    no_args_is_help=True,
)
Library = Annotated[Path, typer.Option(metavar="FOLDER", help="The folder that holds the indexes.")]


@app.command()
def install(
    index: Annotated[Path, typer.Argument(help="A finished index.")],
    library: Library,
    name: Annotated[str | None, typer.Option(help="Default: the index's folder name.")] = None,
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
def retire(
    name: Annotated[str, typer.Argument(help="The index's name.")],
    fingerprint: Annotated[str, typer.Argument(help="The version, from `indexes list`.")],
    library: Library,
    current: Annotated[bool, typer.Option("--current", help="Even if it is current.")] = False,
) -> None:
    """Delete a version. Jobs and models that need its fingerprint will stop with an error.

    Example: headcount indexes retire wiki 3f9c0a17d2e4b865 --library /srv/counts
    """
    from headcount_service.library.versions import retire

    retire(library, name, fingerprint, even_current=current)


@app.command("list")
def list_versions(
    library: Library, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show every version.

    Example: headcount indexes list --library /srv/counts
    """
    from headcount_service.library.places import installed

    versions = installed(library)
    if as_json:
        print(json.dumps([version._asdict() for version in versions]))
        return
    for name, fingerprint, current in versions:
        print(name, fingerprint, "current" if current else "kept", sep="\t")
