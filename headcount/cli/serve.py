"""`headcount serve`."""

from pathlib import Path
from typing import Annotated

import typer

from headcount.cli.options.serving import Host, Open, Port, Tokens, Workers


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
    default_index: Annotated[
        str | None, typer.Option(metavar="NAME", help="The index for whoever names none.")
    ] = None,
) -> None:
    """Serve counts over HTTP, with a query page at /.

    Example: headcount serve wiki books --host 0.0.0.0 --tokens tokens.json
    """
    from headcount.counts import starter_folder
    from headcount_service import http

    folders = indexes or [starter_folder()]
    http.serve(
        folders,
        host=host,
        port=port,
        workers=workers,
        tokens=tokens,
        is_open=is_open,
        default_index=default_index,
    )
