"""`headcount score`."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName, ModelOrder, OutFile
from headcount.cli.options.text import Fields, IdField, Lines, Tokenized, corpus_settings
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import as_line, emit, note, note_fallback, stop_for_failures
from headcount.cli.output.table_files import check_output
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount.cli.output.scored import ScoreTables
    from headcount_client import Scores


def score(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Whatever `build` reads. Default: standard input."),
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="Score this instead of a file.")
    ] = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    order: ModelOrder = None,
    by: Annotated[
        str, Option(metavar="UNIT", help="A row for each token, sentence or document.")
    ] = "token",
    choose: Annotated[
        bool, Option("--choose", help="Rank each line's choices: their|there, (a|the old) or *.")
    ] = False,
    top: Annotated[int, Option(min=1, help="With --choose: how many words for a *.")] = 10,
    tokenized: Tokenized = False,
    lines: Lines = None,
    field: Fields = None,
    id: IdField = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
    out: OutFile = None,
) -> None:
    """Score text with an index's language model: surprisal, perplexity, or the best choice.

    Example: headcount score --choose --text "He said that their|there|they're is no way."
    """
    from headcount.cli.output.pages import Page, show_pages
    from headcount.cli.output.scored import UNITS, ScoreTables
    from headcount.scoring import Batch, read_batches, typed_batch
    from headcount_common.files.passages import STANDARD_INPUT
    from headcount_common.pools import in_order
    from headcount_common.text.layout import Layout
    from headcount_common.text.tokenizer import language_of
    from headcount_service.read.formats import Format
    from headcount_service.read.settings import ReadSettings

    if by.lower() not in UNITS or (choose and by.lower() != "token"):
        raise HeadcountError(f"--by is one of {', '.join(UNITS)}, and does not go with --choose")
    has_input = any(map(str.strip, text)) if text else files or not sys.stdin.isatty()
    if (text and files) or not has_input:
        raise HeadcountError("give files, or a text as in: headcount score --text 'The mill shut.'")
    check_output(out, as_json, files or ())
    tables = ScoreTables(by.lower())
    with headcount.connect(counts, index=index) as client, show_progress() as progress:
        blank = client.scores([], order=order)  # What can't score is refused before any reading.
        info, lines = client.info(), lines or (Layout.SENTENCES if choose else None)
        language = "en" if tokenized else language_of(info.tokenizer)
        corpus = corpus_settings(lines, language, field, id, tokenized=tokenized)
        reading = ReadSettings(
            format=Format.TOKENIZED if tokenized else Format.TEXT,
            order=order,
            encoding=encoding,
            corpus=replace(corpus, keeps_cells=True),
        )
        batches: Iterable[Batch]
        if text:
            batches = [typed_batch(text, reading, info, note, split=not choose)]
        else:
            batches = read_batches(files or [STANDARD_INPUT], reading, info, note, split=not choose)

        def ask(batch: Batch) -> Page:
            options: Any = {"order": order, "errors": "report"}
            if choose:
                choices = client.choices(batch.sentences, top, tokenize=batch.is_raw, **options)
                return tables.of_choices(batch.passages, choices)
            scores = client.scores(batch.sentences, tokenize=False, **options)
            return tables.of_scores(batch.passages, scores)

        def pages() -> Iterator[Page]:
            with ThreadPoolExecutor(1) as asker:  # The next batch is read meanwhile.
                for page in in_order(asker, ask, batches, ahead=1):
                    yield page
                    if out or not sys.stdout.isatty():
                        progress("Sentences scored", tables.whole["asked"], 0)
            if not tables.whole["asked"]:
                raise HeadcountError("the input holds no text")
            yield from tables.last_pages(blank)

        show_pages(pages(), as_json, out)
    _summarise(tables, blank, as_json, has_sums=not choose)
    stop_for_failures(tables.failures, len(tables.failures), tables.whole["asked"])


def _summarise(tables: "ScoreTables", blank: "Scores", as_json: bool, has_sums: bool) -> None:
    from headcount.cli.output.scored import perplexity

    summary: dict[str, object] = {"model": blank.model, "order": blank.order}
    if blank.are_probabilities:
        said = f"Kneser-Ney of order {blank.order}"
    else:
        said = (
            f"Stupid Backoff of order {blank.order}, since the index lacks rare n-grams or "
            "sentence marks. Its scores rank texts, but are no probabilities"
        )
    if has_sums:
        sums = {name: int(tables.whole[name]) for name in ("sentences", "tokens", "unknown")}
        summary |= sums | {"log10": tables.whole["log10"]}
        said += "".join(f". {name.capitalize()}: {count:,}" for name, count in sums.items())
        if blank.are_probabilities:
            summary["perplexity"] = figure = float(perplexity(tables.whole))
            said += f". Perplexity: {figure:,.2f}"
    if as_json:
        emit(as_line({"summary": summary}))
    else:
        note(said)
    note_fallback(blank.fallback_orders)
