"""`headcount grammar`, and what the commands for phrase trees share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount_cli.counts import connect, starter_folder
from headcount_cli.options import AsJson, Encoding, Seed
from headcount_cli.output import as_line, emit, note
from headcount_cli.partial import counting_output
from headcount_cli.progress import show_progress

if TYPE_CHECKING:
    from headcount_client import Client
    from headcount_parser import PhraseParser
    from headcount_parser.rerank.model import Reranker
    from headcount_parser.trees.kbest import Candidates

app = typer.Typer(
    help="Train a latent-variable grammar, and parse with it.",
    epilog="Example: echo 'They raised money from debt .' | headcount grammar parse",
    no_args_is_help=True,
)

Trees = Annotated[
    Path, Argument(metavar="TREES", help="Bracketed trees: a file, a folder, or - for stdin.")
]
Cycles = Annotated[int, Option(min=1, max=7, help="Rounds of splitting and merging symbols.")]
Smoothing = Annotated[
    float, Option(min=0, max=1, help="How far substates are drawn towards their symbol.")
]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads. Default: one a core.")]


@app.command(epilog="Example: headcount grammar train train.mrg --out english.grammar")
def train(
    trees: Trees,
    out: Annotated[Path, Option(metavar="GRAMMAR", help="The grammar file to write.")],
    cycles: Cycles = 5,
    smoothing: Smoothing = 0.1,
    seed: Seed = 1,
    workers: Workers = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a grammar. If it is stopped, the same command goes on from the last whole cycle."""
    from headcount_parser.grammar.model import KIND
    from headcount_parser.grammar.settings import Settings
    from headcount_parser.grammar.training import train_grammar
    from headcount_parser.store import check_destination
    from headcount_parser.trees.reading import read_trees

    check_destination(out, KIND)
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with show_progress() as progress:
        grammar = train_grammar(
            list(read_trees(trees, encoding=encoding)),
            Settings(cycles=cycles, smoothing=smoothing, seed=seed),
            checkpoint=checkpoint,
            workers=threads(workers),
            progress=progress,
        )
    grammar.save(out)
    checkpoint.unlink()
    note(f"Wrote {out}: {grammar.substates[1:].sum():,} substates")


@app.command(epilog="Example: headcount grammar parse dev.txt --kbest 50 > dev.kbest")
def parse(
    path: Annotated[
        Path, Argument(metavar="[INPUT]", help="One sentence a line, with spaces between tokens.")
    ] = Path("-"),
    grammar: Annotated[
        Path | None, Option("--grammar", metavar="GRAMMAR", help="Default: the starter's.")
    ] = None,
    kbest: Annotated[
        int | None, Option(metavar="K", min=1, max=1000, help="Print lists in Berkeley's format.")
    ] = None,
    workers: Workers = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Print each sentence's tree, or its K best."""
    from headcount_parser.grammar.model import Grammar
    from headcount_parser.grammar.parser import LONGEST_SENTENCE, NO_PARSE, TOO_LONG, GrammarParser
    from headcount_parser.trees.sentences import read_tokenized

    parser = GrammarParser(Grammar.load(grammar))
    if typed := str(path) == "-" and sys.stdin.isatty():
        note("Reading sentences from the terminal; end them with Ctrl-D")
    sentences = read_tokenized(path, encoding=encoding)
    lists = parser.parse_all(sentences, kbest or 1, workers=1 if typed else threads(workers))
    print_lists(lists, whole=bool(kbest), as_json=as_json)
    if count := parser.fallbacks[TOO_LONG]:
        note(f"Sentences of over {LONGEST_SENTENCE} words, parsed in pieces: {count:,}")
    if count := parser.fallbacks[NO_PARSE]:
        note(f"Sentences that the grammar has no tree for, given a flat one: {count:,}")


def print_lists(lists: Iterator["Candidates"], *, whole: bool, as_json: bool) -> None:
    """Whole lists, or the first tree of each."""
    with show_progress() as progress:
        for done, candidates in enumerate(counting_output(lists), 1):
            if as_json:
                emit(as_line(candidates.as_dicts() if whole else candidates.first.as_dict()))
            else:
                emit(candidates.berkeley() if whole else candidates.first.brackets() + "\n")
            if sys.stdout.isatty():
                sys.stdout.flush()
            elif done % 100 == 0:
                progress("Sentences", done, 0)


def threads(workers: int | None) -> int:
    return workers or os.cpu_count() or 1


@contextmanager
def open_reranker(
    path: Path | None, counts: str | None
) -> Iterator[tuple["Reranker", "Client | None"]]:
    """A reranker with the counts that it needs. Without either, the starter."""
    from headcount_parser.rerank.model import Reranker

    reranker = Reranker.load(path)
    if not reranker.extractor.web:
        if counts:
            note(f"{path} was trained without counts, and does not use {counts}")
        yield reranker, None
        return
    where = counts or (None if path else str(starter_folder()))
    with connect(where, fingerprint=reranker.extractor.web.fingerprint) as client:
        yield reranker, client


@contextmanager
def open_phrase_parser(
    grammar: Path | None, reranker: Path | None, counts: str | None
) -> Iterator["PhraseParser"]:
    """A grammar that is named without a reranker works alone."""
    from headcount_parser import PhraseParser
    from headcount_parser.grammar.model import Grammar

    if grammar and not reranker:
        yield PhraseParser(Grammar.load(grammar))
        return
    with open_reranker(reranker, counts) as (loaded, client):
        yield PhraseParser(Grammar.load(grammar), loaded, client)
