"""Examples on a terminal, aligned on their matches."""

import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from headcount.cli.output.streams import printable

if TYPE_CHECKING:
    from headcount_client import Example

_LEAST_WIDTH = 60


def show_aligned(examples: Sequence["Example"]) -> None:
    from rich.cells import cell_len

    width = max(_LEAST_WIDTH, shutil.get_terminal_size().columns - 1)
    source_width = min(width // 5, max((cell_len(own.source) for own in examples), default=0))
    rows = [[*map(printable, own.in_context), printable(own.source)] for own in examples]
    text_width = width - source_width - 2
    left_width = max(
        text_width // 4, (text_width - max((cell_len(r[1]) for r in rows), default=0)) // 2 - 2
    )
    for left, match, right, source in rows:
        match = f"[{match}]"
        after = _fitted(right, max(1, text_width - left_width - cell_len(match) - 2))
        before, source = (
            _fitted(left[::-1], left_width)[::-1],
            _fitted(source[::-1], source_width)[::-1],
        )
        match, source = typer.style(match, bold=True), typer.style(source.strip(), dim=True)
        typer.echo(f"{before} {match} {after}  {source}")


def _fitted(text: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    return (
        set_cell_size(text, width - 1) + "…"
        if cell_len(text) > width
        else set_cell_size(text, width)
    )
