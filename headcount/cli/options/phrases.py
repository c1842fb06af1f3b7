"""The options of the commands for phrase trees."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Trees = Annotated[
    Path, Argument(metavar="TREES", help="Bracketed trees: a file, a folder, or - for stdin.")
]
Cycles = Annotated[int, Option(min=1, max=7, help="Rounds of splitting and merging symbols.")]
Smoothing = Annotated[
    float, Option(min=0, max=1, help="How far substates are drawn towards their symbol.")
]
Threads = Annotated[int | None, Option(min=1, max=1024, help="Threads. Default: one a core.")]
