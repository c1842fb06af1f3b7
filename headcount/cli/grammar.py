"""`headcount grammar`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headcount.cli.options.common import AsJson, Encoding, Seed
from headcount.cli.options.phrases import Cycles, Smoothing, Threads, Trees
from headcount.cli.options.sentences import read_sentences
from headcount.cli.options.text import Fields, Language, Lines, corpus_settings
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import note
from headcount.cli.output.trees import print_lists
from headcount_common.cores import core_count

app = typer.Typer(
    help="Train a latent-variable grammar, and parse with it.",
    epilog="Example: echo 'They raised money from debt .' | headcount grammar parse",
    no_args_is_help=True,
)


@app.command(epilog="Example: headcount grammar train train.mrg --out english.grammar")
def train(
    trees: Trees,
    out: Annotated[Path, Option(metavar="GRAMMAR", help="The grammar file to write.")],
    cycles: Cycles = 5,
    smoothing: Smoothing = 0.1,
    seed: Seed = 1,
    workers: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a grammar. If it is stopped, the same command goes on from the last whole cycle."""
    from headcount_parser.constituency.grammar.model import KIND
    from headcount_parser.constituency.grammar.settings import Settings
    from headcount_parser.constituency.grammar.training import train_grammar
    from headcount_parser.formats.brackets import read_trees
    from headcount_parser.learning.model_files import check_destination

    check_destination(out, KIND)
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with show_progress() as progress:
        grammar = train_grammar(
            list(read_trees(trees, encoding=encoding)),
            Settings(cycles=cycles, smoothing=smoothing, seed=seed),
            checkpoint=checkpoint,
            workers=workers or core_count(),
            progress=progress,
        )
    grammar.save(out)
    checkpoint.unlink()
    note(f"Wrote {out}: {grammar.substates[1:].sum():,} substates")


@app.command(epilog="Example: headcount grammar parse dev.txt --kbest 50 > dev.kbest")
def parse(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[INPUT]...",
            help="One sentence a line, with spaces between tokens. Default: stdin.",
            show_default=False,
        ),
    ] = None,
    text: Annotated[
        bool, Option("--text", help="The input is raw text, in any form that `build` reads.")
    ] = False,
    lines: Lines = None,
    field: Fields = None,
    language: Language = "en",
    grammar: Annotated[
        Path | None, Option("--grammar", metavar="GRAMMAR", help="Default: the starter's.")
    ] = None,
    kbest: Annotated[
        int | None, Option(metavar="K", min=1, max=1000, help="Print lists in Berkeley's format.")
    ] = None,
    workers: Threads = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Print each sentence's tree, or its K best."""
    from headcount_common.files.passages import STANDARD_INPUT
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.grammar.parser import (
        LONGEST_SENTENCE,
        NO_PARSE,
        TOO_LONG,
        GrammarParser,
    )
    from headcount_parser.formats.tokenized import read_tokenized

    parser = GrammarParser(Grammar.load(grammar))
    paths, typed = paths or [STANDARD_INPUT], False
    if text or lines or field or language != "en":
        settings = corpus_settings(lines, language, field)
        sentences = (
            each.forms for each in read_sentences(paths, settings, encoding, is_prose=True)
        )
    else:
        if typed := STANDARD_INPUT in paths and sys.stdin.isatty():
            note("Reading sentences from the terminal; end them with Ctrl-D")
        sentences = (words for path in paths for words in read_tokenized(path, encoding=encoding))
    lists = parser.parse_all(sentences, kbest or 1, workers=1 if typed else workers or core_count())
    print_lists(lists, whole=bool(kbest), as_json=as_json)
    if count := parser.fallbacks[TOO_LONG]:
        note(f"Sentences of over {LONGEST_SENTENCE} words, parsed in pieces: {count:,}")
    if count := parser.fallbacks[NO_PARSE]:
        note(f"Sentences that the grammar has no tree for, given a flat one: {count:,}")
