"""`headcount verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from headcount.cli.options.indexing import AsManifest, show_made, show_manifest
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_service.store.manifest import Manifest

app = typer.Typer()


@app.command(epilog="Example: headcount verify wiki")
def verify(
    index: Annotated[Path, Argument(help="An index folder, or a library of them.")],
    as_json: AsManifest = False,
) -> None:
    """Check every stored byte of an index, or of each in a library, against its checksum."""
    from headcount_service.library.places import index_folders

    if not (folders := index_folders(index)):
        manifest = _verified(index)
        note("Every checksum matches.")
        show_manifest(index, manifest, as_json)
        return
    sound, unsound = {}, []
    for folder in folders:
        try:
            sound[folder.name] = _verified(folder)
        except (HeadcountError, OSError) as error:
            note(str(error))
            unsound.append(folder.name)
    show_made(index, sound, as_json)
    if unsound:
        raise HeadcountError(
            f"{len(unsound):,} of the {len(folders):,} indexes in {index} failed: "
            + ", ".join(unsound)
        )
    note("Every checksum matches.")


def _verified(folder: Path) -> "Manifest":
    from headcount_service.store.manifest import read_manifest
    from headcount_service.store.verifying import verify_index

    manifest = read_manifest(folder)
    with show_progress() as progress:
        verify_index(folder, progress)
    return manifest
