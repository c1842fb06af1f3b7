"""Examples, a page at a time, since a pattern may have millions."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import typer
from rich.cells import cell_len, set_cell_size

from headcount.cli.output.streams import as_line, emit, printable
from headcount.cli.output.tables import Table, UserColumns
from headcount_client import Concordance, Example

_LEAST_WIDTH = 60
_DETAILS = ("joined", "layers", "fields")


@dataclass
class Pages:
    texts: Sequence[str]
    user: UserColumns
    failures: Mapping[int, str]
    first: Concordance
    """Of every pattern."""
    later: Callable[[int], Iterator[Concordance]]
    """Asks for the other pages of the pattern at a position."""

    def print_objects(self) -> None:
        records = self.user.records(["query", "error", *Example._fields, *_DETAILS])
        for position, text in enumerate(self.texts):
            theirs = records[position] if records else {}
            asked = theirs | {"query": text} | theirs
            for examples in self._examples(position):
                for example in examples:
                    emit(as_line(asked | example._asdict() | vars(example)))
            nothing = asked | dict.fromkeys(Example._fields)
            if position in self.failures:
                emit(as_line(nothing | {"error": self.failures[position]}))
            elif theirs and not self.first[position].examples:
                emit(as_line(nothing))

    def print_aligned(self, position: int, title: str, *, in_full: bool, with_fields: bool) -> None:
        print(printable(f"{self.texts[position]}: {title}"))
        for examples in self._examples(position):
            rows = [_cells(example, with_fields) for example in examples]
            if in_full:
                _print_in_full(rows)
            elif rows:
                _print_aligned(rows)

    def _examples(self, position: int) -> Iterator[list[Example]]:
        yield self.first[position].examples
        for page in self.later(position):
            yield page[0].examples

    def tables(self) -> Iterator[Table]:
        first, done = Table.of(self.first, self.texts), 0
        for position, text in enumerate(self.texts):
            for page in self.later(position):
                end = int(first.positions.searchsorted(position, "right"))
                yield first.rows(slice(done, end))
                done, table = end, Table.of(page, [text])
                yield replace(table, positions=table.positions + position)
        yield first.rows(slice(done, None))


def _cells(example: Example, with_fields: bool) -> list[str]:
    """With layers, the match reads `got/get/AUX fired/fire/VERB`."""
    (left, match, right), label = example.in_context, example.source
    if example.layers:
        words, layers = (
            example.tokens[example.start : example.end],
            map(example.of_match, example.layers),
        )
        match = " ".join(map("/".join, zip(words, *layers, strict=True)))
    if with_fields:
        label = ", ".join(value or "-" for value in example.fields.values())
    return list(map(printable, [left, match, right, label]))


def _print_in_full(rows: Sequence[list[str]]) -> None:
    for left, match, right, source in rows:
        match, source = typer.style(f"[{match}]", bold=True), typer.style(source, dim=True)
        typer.echo(f"\n{source}\n{left} {match} {right}")


def _print_aligned(rows: Sequence[list[str]]) -> None:
    width = max(_LEAST_WIDTH, shutil.get_terminal_size().columns - 1)
    source_width = min(width // 5, max(cell_len(source) for *_, source in rows))
    text_width = width - source_width - 2
    match_width = max(cell_len(match) for _, match, _, _ in rows)
    left_width = max(text_width // 4, (text_width - match_width) // 2 - 2)
    for left, match, right, source in rows:
        match = f"[{match}]"
        before = _fitted(left[::-1], left_width)[::-1]
        after = _fitted(right, max(1, text_width - left_width - cell_len(match) - 2))
        source = _fitted(source[::-1], source_width)[::-1]
        match, source = typer.style(match, bold=True), typer.style(source.strip(), dim=True)
        typer.echo(f"{before} {match} {after}  {source}")


def _fitted(text: str, width: int) -> str:
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)
