"""Giving answers: a table on a terminal, tab-separated rows in a pipe, JSON, or a file."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcount.cli.output.streams import figure, note
from headcount.cli.output.table_files import Columns, check_destination, write_table
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_client import Explained, Top, Tops

_COLUMNS: Columns = {"pattern": str, "count": int, "at_least": bool}
_FILLER_COLUMNS: Columns = {"filler": str, "filler_count": int, "filler_at_least": bool}
_ROWS_A_BATCH = 1 << 16


def check_output(out: Path | None, as_json: bool, inputs: Iterable[Path | None]) -> None:
    if out and as_json:
        raise HeadcountError("give --out or --json, not both")
    if out:
        check_destination(out, inputs)


def gives_rows(as_json: bool, out: Path | None) -> bool:
    """Rows have no place for the reasons, which go to standard error."""
    return bool(out) or (not as_json and not sys.stdout.isatty())


def show_answers(
    texts: Sequence[str],
    answers: Sequence["Explained"],
    tops: "Tops | list[Top] | None",
    as_json: bool,
    out: Path | None = None,
) -> None:
    in_rows = gives_rows(as_json, out)
    if out:
        _write_file(out, texts, answers, tops)
    else:
        show = _show_json if as_json else _show_rows if in_rows else _show_table
        for position, (text, answer) in enumerate(zip(texts, answers, strict=True)):
            show(text, answer, tops[position] if tops else None)
    if in_rows:
        _note_the_rest(texts, answers, "the column at_least" if out else "--out or --json")


def _write_file(
    out: Path,
    texts: Sequence[str],
    answers: Sequence["Explained"],
    tops: "Tops | list[Top] | None",
) -> None:
    def each_row() -> Iterator[tuple[Any, ...]]:
        for position, (text, answer) in enumerate(zip(texts, answers, strict=True)):
            row = text, answer.count, answer.at_least
            if tops is None:
                yield row
            elif fillers := tops[position].top:
                yield from ((*row, " ".join(f.fill), f.count, f.at_least) for f in fillers)
            else:
                yield *row, "", 0, answer.at_least

    rows = each_row()
    batches = iter(lambda: list(zip(*islice(rows, _ROWS_A_BATCH), strict=True)), [])
    if tops is None:
        write_table(out, _COLUMNS, batches, len(texts))
    else:
        size = sum(len(top.top) or 1 for top in tops)
        write_table(out, {**_COLUMNS, **_FILLER_COLUMNS}, batches, size)


def _note_the_rest(texts: Sequence[str], answers: Sequence["Explained"], marks: str) -> None:
    for text, answer in zip(texts, answers, strict=True):
        if answer.reason:
            note(_printable(f"{text}: {answer.reason}"))
    if short := [position for position, answer in enumerate(answers) if answer.at_least]:
        first = next((position for position in short if answers[position].count), short[0])
        more = f"; {len(short) - 1:,} more may be short too, as {marks} shows" * (len(short) > 1)
        note(_printable(f"{texts[first]}: {figure(answers[first].count, True)}{more}"))


def _show_json(text: str, answer: "Explained", top: "Top | None") -> None:
    def fields(record: Any) -> dict[str, Any]:
        given = {name: value for name, value in record._asdict().items() if value is not None}
        return given | {"at_least": True} if record.at_least else given

    fillers = {"distinct": top.distinct, "top": list(map(fields, top.top))} if top else {}
    print(json.dumps({"query": text, **fields(answer), **fillers}, ensure_ascii=False))


def _show_rows(text: str, answer: "Explained", top: "Top | None") -> None:
    print(f"{text}\t{answer.count}")
    for fill, count in top.top if top else ():
        if fill:
            print(f"{text}\t{count}\t{' '.join(fill)}")


def _show_table(text: str, answer: "Explained", top: "Top | None") -> None:
    lines = [f"{figure(answer.count, answer.at_least):>20}  {text}"]
    if answer.tokens:
        lines.append(f"{'':>20}  as {json.dumps(answer.tokens, ensure_ascii=False)}")
    if answer.reason:
        lines.append(f"{'':>20}  {answer.reason}")
    for filler in top.top if top else ():
        if filler.fill:
            # A share of a total that may be short would mislead.
            share = "" if answer.at_least else f"{filler.count / answer.count:>6.1%}  "
            shown = figure(filler.count, filler.at_least)
            lines.append(f"{shown:>20}    {share}{' '.join(filler.fill)}")
    print(*map(_printable, lines), sep="\n")


def _printable(text: str) -> str:
    """A word from the corpus must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
