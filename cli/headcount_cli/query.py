"""`headcount query`."""

import io
import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from headcount_cli.counts import connect
from headcount_cli.progress import show_progress
from headcount_text.errors import HeadcountError, InputError

if TYPE_CHECKING:
    from headcount_client import Client, Explained, Query, Top

# Progress would only flicker for fewer patterns, and more reasons would bury the first.
PATTERNS_WORTH_PROGRESS = 100_000
REASONS_BESIDE_A_PIPE = 10


def query(
    patterns: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATTERN...",
            help="Quoted words, with * for any one token. None, or -, reads standard input.",
            show_default=False,
        ),
    ] = None,
    counts: Annotated[
        str | None,
        typer.Option(
            metavar="WHERE",
            help="A URL or an index folder. Default: HEADCOUNT_URL, or the starter.",
        ),
    ] = None,
    top: Annotated[
        int, typer.Option(min=0, metavar="K", help="Also show the K commonest fillers.")
    ] = 0,
    file: Annotated[Path | None, typer.Option(help="Read patterns here, one a line.")] = None,
    encoding: Annotated[str, typer.Option(help="The encoding of the file.")] = "utf-8",
    ignore_case: Annotated[
        bool, typer.Option("--ignore-case", help="Sum over upper and lower case.")
    ] = False,
    tokenize: Annotated[
        bool, typer.Option("--tokenize", help="Split words as the index's text was split.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Count patterns. Prints tab-separated rows when piped.

    Example: headcount query 'raising * from' 'lowering * with' --top 5
    """
    from headcount_client import QueryError

    texts, places = _gather(patterns or [], file, encoding)
    queries = [_as_query(text) for text in texts]
    options: dict[str, Any] = {"ignore_case": ignore_case, "tokenize": tokenize}
    in_rows = not as_json and not sys.stdout.isatty()
    try:
        with connect(counts) as client, ExitStack() as stack:
            if len(queries) > PATTERNS_WORTH_PROGRESS:
                options["progress"] = partial(stack.enter_context(show_progress()), "Counting")
            answers = (_count_briefly if in_rows else _count_fully)(client, queries, options)
            tops = client.top(queries, top, **options) if top else None
    except QueryError as error:
        if error.position is None:
            raise
        if place := places[error.position]:
            raise InputError(*place, error.cause) from None
        raise HeadcountError(f"{texts[error.position]!r}: {error.cause}") from None
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    show = _show_json if as_json else _show_rows if in_rows else _show_table
    for position, (text, answer) in enumerate(zip(texts, answers, strict=True)):
        show(text, answer, tops[position] if tops else None)
    if in_rows and (zeros := sum(not a.count and not a.reason for a in answers)):
        print(f"{zeros:,} more counts are zero; --json gives every reason", file=sys.stderr)


def _gather(
    patterns: list[str], file: Path | None, encoding: str
) -> tuple[list[str], list[tuple[str, int] | None]]:
    """The patterns, and the file and line of each that has one."""
    from headcount_text.files import STANDARD_INPUT, source_name
    from headcount_text.pattern_lists import read_patterns, single_spaced

    if patterns == ["-"] or not (patterns or file or sys.stdin.isatty()):
        patterns, file = [], STANDARD_INPUT
    if not patterns and not file:
        raise HeadcountError("give a pattern, as in: headcount query 'raising * from'")
    texts = [single_spaced(pattern.replace("\n", " ")) for pattern in patterns]
    places: list[tuple[str, int] | None] = [None] * len(texts)
    if file:
        source = source_name(file)
        for line, text in read_patterns(file, encoding=encoding):
            texts.append(text)
            places.append((source, line))
    return texts, places


def _as_query(text: str) -> "Query":
    """A pattern may be a JSON list of slots, which is the way to give alternatives."""
    if text.startswith(('["', '[["', "[null")):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    return text


def _count_fully(
    client: "Client", queries: Sequence["Query"], options: dict[str, Any]
) -> list["Explained"]:
    return client.explain(queries, **options)


def _count_briefly(
    client: "Client", queries: Sequence["Query"], options: dict[str, Any]
) -> list["Explained"]:
    from headcount_client import Explained

    counts = client.counts(queries, **options)
    answers = [Explained(count, None, None) for count in counts.tolist()]
    if zeros := (counts == 0).nonzero()[0][:REASONS_BESIDE_A_PIPE].tolist():
        explained = _count_fully(client, [queries[i] for i in zeros], options | {"progress": None})
        for position, answer in zip(zeros, explained, strict=True):
            answers[position] = answer
    return answers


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
        print(_printable(f"{text}: {answer.reason}"), file=sys.stderr)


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
