"""`headcount tokens`."""

import json
import shlex
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import typer

from headcount.cli.output.streams import note

app = typer.Typer(
    help="Make and revoke the tokens that a server asks for. A running server sees each change.",
    epilog="Example: headcount tokens add ada --tokens tokens.json",
    no_args_is_help=True,
)
File = Annotated[Path, typer.Option("--tokens", metavar="FILE", help="The file of token hashes.")]
Name = Annotated[str, typer.Argument(help="The person's name, as the log will show it.")]


@app.command()
def add(
    name: Name,
    file: File,
    index: Annotated[
        list[str] | None, typer.Option(help="Allow only this index; repeat it for more.")
    ] = None,
    library: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Check --index against this. Default: any library beside the token file.",
        ),
    ] = None,
) -> None:
    """Print a new token. It is stored hashed, so it can't be shown again.

    Example: headcount tokens add ada --tokens tokens.json --index wiki
    """
    from headcount_common.serving.bearer_tokens import add_token

    print(add_token(file, name, index))
    if index and (known := _index_names(library, file)):
        revoke = shlex.join(["headcount", "tokens", "revoke", name, "--tokens", str(file)])
        for unknown in sorted(set(index) - known):
            nearest = get_close_matches(unknown, known) or sorted(known)[:5]
            note(
                f"Warning: no index is called {unknown!r}, so this token opens none by that name; "
                f"there is {', '.join(nearest)}. If it is a slip, `{revoke}` and add it again"
            )


def _index_names(library: Path | None, file: Path) -> set[str]:
    from headcount_service.library.places import places

    names = set()
    for folder in [library] if library else [file.parent, *file.parent.glob("[!.]*/")]:
        with suppress(OSError):
            names |= {place.name for place in places(folder)}
    return names


@app.command()
def revoke(name: Name, file: File) -> None:
    """End a person's token.

    Example: headcount tokens revoke ada --tokens tokens.json
    """
    from headcount_common.serving.bearer_tokens import revoke_token

    revoke_token(file, name)


@app.command("list")
def list_people(
    file: File, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show who has a token, and for which indexes.

    Example: headcount tokens list --tokens tokens.json
    """
    from headcount_common.serving.bearer_tokens import read_grants

    people = {name: grant.indexes for name, grant in read_grants(file).people.items()}
    if as_json:
        print(json.dumps(people))
        return
    for name, indexes in people.items():
        print(name, ", ".join(indexes or ["all indexes"]), sep="\t")
