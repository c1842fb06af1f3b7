"""`headcount verify`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from headcount_cli.index_options import AsManifest, show_manifest
from headcount_cli.output import note
from headcount_cli.progress import show_progress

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
