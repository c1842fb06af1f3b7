"""`headcount parse`."""

import sys
from contextlib import closing
from typing import Annotated

import typer
from typer import Option

from headcount.cli.options.common import AsJson, Counts, Encoding, IndexName, Model, OtherCounts
from headcount.cli.options.sentences import Inputs, IsProse, read_sentences
from headcount.cli.options.text import Fields, IdField, Language, Lines, Tokenized, corpus_settings
from headcount.cli.output.partial import counting_output
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import emit

app = typer.Typer()


@app.command(epilog="Example: echo 'They raised money from debt.' | headcount parse --text")
def parse(
    paths: Inputs = None,
    model: Model = None,
    counts: Counts = None,
    index: IndexName = None,
    other_counts: OtherCounts = False,
    phrases: Annotated[
        bool, Option("--phrases", help="Print a bracketed tree a line, instead of CoNLL-U.")
    ] = False,
    predict: Annotated[
        bool, Option("--predict", help="Replace the input's lemmas and features by a network's.")
    ] = False,
    text: IsProse = False,
    tokenized: Tokenized = False,
    lines: Lines = None,
    field: Fields = None,
    id_field: IdField = None,
    language: Language = "en",
    offsets: Annotated[
        bool, Option("--offsets", help="Give each word of raw text its start_char and end_char.")
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, max=256, help="Processes. Default: one a core, up to 8.")
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Tag and parse sentences, and print them as CoNLL-U."""
    from headcount.parallel import ParseJob, parse_all

    if phrases and (offsets or predict):
        raise typer.BadParameter(
            "trees have no offsets, lemmas or features", param_hint="--phrases"
        )
    settings = corpus_settings(lines, language, field, id_field, tokenized=tokenized)
    sentences = read_sentences(paths, settings, encoding, is_prose=text, tokenized=tokenized)
    job = ParseJob(model, counts, index, other_counts, phrases, predict, offsets, as_json)
    parsed = parse_all(sentences, job, workers)
    with show_progress() as progress, closing(parsed):
        for done, sentence in enumerate(counting_output(parsed), 1):
            emit(sentence)
            if done % 1000 == 0 and not sys.stdout.isatty():
                progress("Sentences parsed", done, 0)
