"""`headcount serve`."""

from pathlib import Path
from typing import Annotated

import typer

from headcount_cli.counts import starter_folder

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Processes for heavy requests.")]
Tokens = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Let in only the people in this file of `headcount tokens`."),
]
Open = Annotated[bool, typer.Option("--open", help="Let everyone in, on any address.")]


def serve(
    indexes: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INDEX...",
            help="Index folders, or libraries of them. Default: the starter.",
            show_default=False,
        ),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8470,
    workers: Workers = 2,
    tokens: Tokens = None,
    is_open: Open = False,
) -> None:
    """Serve counts over HTTP, with a query page at /.

    Example: headcount serve wiki books --host 0.0.0.0 --tokens tokens.json
    """
    from headcount_service import http

    folders = indexes or [starter_folder()]
    http.serve(folders, host=host, port=port, workers=workers, tokens=tokens, is_open=is_open)
