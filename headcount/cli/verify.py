"""`headcount verify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from headcount.cli.options.indexing import AsManifest, show_manifest
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note

app = typer.Typer()


@app.command(epilog="Example: headcount verify wiki")
def verify(
    index: Annotated[Path, Argument(help="An index folder.")], as_json: AsManifest = False
) -> None:
    """Check every stored byte of an index against its checksum."""
    from headcount_service.store.manifest import read_manifest
    from headcount_service.store.verifying import verify_index

    manifest = read_manifest(index)
    with show_progress() as progress:
        verify_index(index, progress)
    note("Every checksum matches.")
    show_manifest(index, manifest, as_json)
