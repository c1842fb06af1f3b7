"""The options of both servers."""

from pathlib import Path
from typing import Annotated

import typer

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Processes for heavy requests.")]
Tokens = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Let in only the people in this file of `headcount tokens`."),
]
Open = Annotated[bool, typer.Option("--open", help="Let everyone in, on any address.")]
