"""Printing answers: a table on a terminal, tab-separated rows in a pipe, or JSON."""

import json
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from headcount_cli.output import note

if TYPE_CHECKING:
    from headcount_client import Explained, Top, Tops


def prints_rows(as_json: bool) -> bool:
    return not as_json and not sys.stdout.isatty()


def show_answers(
    texts: Sequence[str],
    answers: Sequence["Explained"],
    tops: "Tops | list[Top] | None",
    as_json: bool,
) -> None:
    show = _show_json if as_json else _show_rows if prints_rows(as_json) else _show_table
    for position, (text, answer) in enumerate(zip(texts, answers, strict=True)):
        show(text, answer, tops[position] if tops else None)


def _show_json(text: str, answer: "Explained", top: "Top | None") -> None:
    fields = {name: value for name, value in answer._asdict().items() if value is not None}
    if top:
        fields |= {"distinct": top.distinct, "top": [filler._asdict() for filler in top.top]}
    print(json.dumps({"query": text, **fields}, ensure_ascii=False))


def _show_rows(text: str, answer: "Explained", top: "Top | None") -> None:
    print(f"{text}\t{answer.count}")
    for fill, count in top.top if top else ():
        if fill:
            print(f"{text}\t{count}\t{' '.join(fill)}")
    if answer.reason:
        note(_printable(f"{text}: {answer.reason}"))


def _show_table(text: str, answer: "Explained", top: "Top | None") -> None:
    lines = [f"{answer.count:>15,}  {text}"]
    if answer.tokens:
        lines.append(f"{'':>15}  as {json.dumps(answer.tokens, ensure_ascii=False)}")
    if answer.reason:
        lines.append(f"{'':>15}  {answer.reason}")
    for fill, count in top.top if top else ():
        if fill:
            lines.append(f"{count:>15,}    {count / answer.count:>6.1%}  {' '.join(fill)}")
    print(*map(_printable, lines), sep="\n")


def _printable(text: str) -> str:
    """A word from the corpus must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
