"""`headcount tokens`."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import typer

from headcount.cli.options.common import AsJson, OutFile
from headcount.cli.output.streams import note
from headcount.cli.output.table_files import check_output
from headcount_common.errors import HeadcountError

app = typer.Typer(
    help="Make, change and revoke the tokens that a server asks for. A server sees each change.",
    epilog="Example: headcount tokens add ada --tokens tokens.json",
    no_args_is_help=True,
)
File = Annotated[Path, typer.Option("--tokens", metavar="FILE", help="The file of token hashes.")]
Name = Annotated[str, typer.Argument(help="The person's name, as the log will show it.")]
Indexes = Annotated[
    list[str] | None, typer.Option("--index", help="Allow only this index; repeat it for more.")
]
Expires = Annotated[
    str | None, typer.Option(metavar="YYYY-MM-DD", help="Its last day, in UTC; or `never`.")
]
Library = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        exists=True,
        file_okay=False,
        help="Check --index against this. Default: any library beside the token file.",
    ),
]


@app.command()
def add(
    name: Name, file: File, index: Indexes = None, expires: Expires = None, library: Library = None
) -> None:
    """Print a new token. It is stored hashed, so it can't be shown again.

    Example: headcount tokens add ada --tokens tokens.json --index wiki --expires 2030-06-30
    """
    from headcount_common.serving.bearer_tokens import add_token

    print(add_token(file, name, index, _last_day(expires or "never")))
    _warn_of_slips(name, file, index, library)


@app.command()
def change(
    name: Name,
    file: File,
    index: Indexes = None,
    all_indexes: Annotated[bool, typer.Option("--all-indexes", help="Allow every index.")] = False,
    expires: Expires = None,
    library: Library = None,
) -> None:
    """Give a token other indexes, in place of those it had, or another last day.

    Example: headcount tokens change ada --tokens tokens.json --index wiki --index news
    """
    from headcount_common.serving.bearer_tokens import change_token

    if (index and all_indexes) or not (index or all_indexes or expires):
        raise HeadcountError("give --expires, or one of --index and --all-indexes")
    changes: dict[str, object] = {"expires": _last_day(expires)} if expires else {}
    if index or all_indexes:
        changes["indexes"] = tuple(index) if index else None
    change_token(file, name, **changes)
    _warn_of_slips(name, file, index, library)


def _last_day(expires: str) -> date | None:
    from headcount_common.serving.bearer_tokens import has_passed

    day = None if expires.lower() == "never" else _date(expires, "--expires")
    if has_passed(day):
        note(f"Warning: {day} has passed, so this token opens nothing")
    return day


def _date(text: str, option: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise HeadcountError(f"{option} is {text!r}; write a date as 2030-06-30") from None


def _warn_of_slips(name: str, file: Path, index: list[str] | None, library: Path | None) -> None:
    if index and (known := _index_names(library, file)):
        remedy = shlex.join(["headcount", "tokens", "change", name, "--tokens", str(file)])
        for unknown in sorted(set(index) - known):
            nearest = get_close_matches(unknown, known) or sorted(known)[:5]
            note(
                f"Warning: no index is called {unknown!r}, so this token opens none by that name; "
                f"there is {', '.join(nearest)}. If it is a slip, `{remedy} --index NAME`"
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
    """Show who has a token, for which indexes, and until when.

    Example: headcount tokens list --tokens tokens.json
    """
    from headcount_common.serving.bearer_tokens import has_passed, read_grants

    people = read_grants(file).people
    if as_json:
        print(json.dumps({name: grant.indexes for name, grant in people.items()}))
        return
    for name, grant in people.items():
        until = "expired after" if has_passed(grant.expires) else "until"
        last_day = [f"{until} {grant.expires}"] if grant.expires else []
        print(name, ", ".join(grant.indexes or ["all indexes"]), *last_day, sep="\t")


@app.command()
def usage(
    logs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="LOG...", help="What the server wrote. Default: standard input."),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="In UTC.")] = None,
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Sum a server's log: who used which index, how much, and when.

    Example: headcount tokens usage server.log --since 2030-06-01
    """
    import numpy as np

    from headcount.cli.output.rows import show_table
    from headcount.cli.output.tables import Table
    from headcount_common.files.passages import STANDARD_INPUT, open_file
    from headcount_common.serving.usage import Usage, sum_usage

    check_output(out, as_json, logs or ())
    if not logs and sys.stdin.isatty():
        raise HeadcountError("give the server's log, which is its standard error, or pipe it in")

    def lines() -> Iterator[bytes]:
        for log in logs or [STANDARD_INPUT]:
            with open_file(log) as file:
                yield from file.binary

    rows = sum_usage(lines(), str(_date(since, "--since")) if since else "")
    if not rows:
        note("The log has no requests" + (f" since {since}" if since else ""))
    cells = {
        name: np.array([getattr(row, name) for row in rows], object if kind is str else kind)
        for name, kind in Usage.__annotations__.items()
    }
    show_table(Table.of_cells(cells), as_json, out)
