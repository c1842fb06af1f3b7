"""`headcount train` and `parse`, and the options that the dependency parser's commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount_cli.counts import connect, starter_folder
from headcount_cli.options import AsJson, Counts, Encoding, Model, Seed
from headcount_cli.output import as_line, emit, note
from headcount_cli.partial import counting_output
from headcount_cli.progress import show_progress
from headcount_cli.text_options import Language, Lines
from headcount_text.layout import Layout

if TYPE_CHECKING:
    from headcount_parser import Parser, Sentence
    from headcount_parser.raw_text import TextReader

app = typer.Typer()

Input = Annotated[
    Path, Argument(metavar="[INPUT]", help="CoNLL-U or CoNLL-X; - is standard input.")
]
RawText = Annotated[bool, Option("--text", help="The input is raw text.")]


@app.command(epilog="Example: headcount train train.conllu --out english.model --counts wiki")
def train(
    treebank: Annotated[Path, Argument(metavar="TRAIN.conllu", help="CoNLL-U or CoNLL-X.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    dev: Annotated[
        Path | None, Option(metavar="DEV.conllu", help="Score the model on this.")
    ] = None,
    counts: Annotated[
        str | None, Option(metavar="WHERE", help="A URL or an index folder. None: the baseline.")
    ] = None,
    features: Annotated[
        str | None,
        Option(
            metavar="NAMES",
            help="paper, all, or some of affinity, paraphrase, association, preposition and "
            "classes, between commas. Default: all but paraphrase.",
        ),
    ] = None,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Train no tagger, and use the input's tags.")
    ] = False,
    order: Annotated[int, Option(min=1, max=3, help="1 arcs, 2 siblings, 3 grandparents.")] = 3,
    projective: Annotated[
        bool | None, Option("--projective/--non-projective", help="Default: as the treebank is.")
    ] = None,
    passes: Annotated[int, Option(min=1, max=1000, help="Passes over the treebank.")] = 4,
    bin_factor: Annotated[
        float, Option(min=1.1, max=1e6, help="How wide a count's bin is. The paper has 32.")
    ] = 4.0,
    seed: Seed = 1,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Train a tagger and a dependency parser."""
    from headcount_cli.evaluate import show_scores
    from headcount_parser import Parser, Sentence, read_conllu
    from headcount_parser.dependency.model import KIND
    from headcount_parser.dependency.settings import Settings
    from headcount_parser.dependency.training import train_parser
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.store import check_destination
    from headcount_parser.web.sets import families_named

    if features and not counts:
        raise typer.BadParameter("web features need --counts", param_hint="--features")
    settings = Settings(
        order=order,
        projective=projective,
        features=families_named(features or "default"),
        bin_factor=bin_factor,
        gold_tags=gold_tags,
        passes=passes,
        seed=seed,
    )
    check_destination(out, KIND)
    gold = [s for s in read_conllu(dev, encoding=encoding) if s.heads] if dev else []
    with connect(counts) if counts else nullcontext() as client:
        with show_progress() as progress:
            sentences = read_conllu(treebank, encoding=encoding)
            model = train_parser(sentences, client, settings, progress=progress, report=note)
        model.save(out)
        note(f"Wrote {out}")
        if dev:
            parsed = Parser(model, client).parse(map(Sentence.copy, gold))
            show_scores(Evaluation(gold, parsed, tags=not gold_tags), None, as_json)


@app.command(epilog="Example: echo 'They raised money from debt.' | headcount parse --text")
def parse(
    path: Input = Path("-"),
    model: Model = None,
    counts: Counts = None,
    text: RawText = False,
    lines: Lines = None,
    language: Language = "en",
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Tag and parse sentences, and print them as CoNLL-U."""
    sentences = read_sentences(path, text_reader(text, lines, language), encoding)
    with open_parser(model, counts) as parser, show_progress() as progress:
        for done, sentence in enumerate(counting_output(parser.parse(sentences)), 1):
            emit(as_line(sentence.as_dict()) if as_json else sentence.conllu())
            if done % 1000 == 0 and not sys.stdout.isatty():
                progress("Sentences parsed", done, 0)


@contextmanager
def open_parser(model: Path | None, counts: str | None) -> Iterator["Parser"]:
    """A model with the counts that it needs. Without either, the starter."""
    from headcount_parser.dependency.model import DependencyModel
    from headcount_parser.dependency.parser import Parser

    loaded = DependencyModel.load(model)
    if not loaded.web:
        if counts:
            note(f"{model} was trained without counts, and does not use {counts}")
        yield Parser(loaded)
        return
    where = counts or (None if model else str(starter_folder()))
    with connect(where, fingerprint=loaded.web.fingerprint) as client:
        yield Parser(loaded, client)


def text_reader(text: bool, lines: Layout | None, language: str) -> "TextReader | None":
    """None for CoNLL-U. `--lines` and `--language` imply `--text`."""
    from headcount_parser.raw_text import TextReader
    from headcount_text.languages import ENGLISH, checked_language

    if text or lines or language != ENGLISH:
        return TextReader(lines, checked_language(language), note)
    return None


def read_sentences(path: Path, text: "TextReader | None", encoding: str) -> Iterator["Sentence"]:
    from headcount_parser.conllu import read_conllu

    if str(path) == "-" and sys.stdin.isatty():
        note(f"Reading {'text' if text else 'CoNLL-U'} from the terminal; end it with Ctrl-D")
    return (text.read if text else read_conllu)(path, encoding=encoding)
