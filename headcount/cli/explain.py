"""`headcount explain`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import headcount
from headcount.cli.options.common import AsJson, Counts, Encoding, IndexName, Model, OtherCounts
from headcount.cli.options.sentences import read_sentences
from headcount.cli.options.text import Language, Lines, corpus_settings
from headcount.cli.output.explanations import describe, tree_lines
from headcount.cli.output.partial import counting_output
from headcount.cli.output.streams import as_line, emit
from headcount_common.errors import HeadcountError

app = typer.Typer()


@app.command(epilog="Example: headcount explain 'They raised money from debt.' --word debt")
def explain(
    sentence: Annotated[
        str | None, Argument(metavar="[SENTENCE]", help="Raw text. None reads --file.")
    ] = None,
    word: Annotated[
        str | None,
        Option(help="A word or its number. Default: the words whose head the counts changed."),
    ] = None,
    file: Annotated[Path, Option(help="CoNLL-U to explain; - is standard input.")] = Path("-"),
    text: Annotated[bool, Option("--text", help="The file is raw text.")] = False,
    lines: Lines = None,
    language: Language = "en",
    strongest: Annotated[
        int,
        Option(min=0, max=50, metavar="N", help="List an MST model's N strongest features."),
    ] = 0,
    model: Model = None,
    counts: Counts = None,
    index: IndexName = None,
    other_counts: OtherCounts = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Show why words got their heads, with the rival head and the counts behind both."""
    from headcount_parser.formats.raw_text import RawText
    from headcount_parser.parsing import explanation

    if strongest:
        _list_strongest(model, strongest, as_json)
        return
    settings = corpus_settings(lines, language)
    if sentence is None or sentence == "-":
        sentences = read_sentences([file], settings, encoding, is_prose=text)
    else:
        sentences = iter(RawText(sentence, settings))
    matched = False
    with headcount.load_parser(model, counts, index=index, other_counts=other_counts) as parser:
        explained = ((each, explanation.explain(parser, each)) for each in sentences)
        for each, arcs in counting_output(explained):
            named = [a for a in arcs if word and word.lower() in (a.form.lower(), str(a.word))]
            matched |= bool(named)
            if word and not named:
                continue
            if as_json:
                emit(as_line({"words": each.forms, "arcs": [a.as_dict() for a in named or arcs]}))
            else:
                shown = named or [arc for arc in arcs if arc.changed]
                details = (line for arc in shown for line in ("", *describe(arc)))
                emit("\n".join([*tree_lines(arcs), *details, "", ""]))
    if word and not matched:
        raise HeadcountError(f"no sentence has the word {word!r}")


def _list_strongest(path: Path | None, count: int, as_json: bool) -> None:
    from headcount_parser.learning.model_files import kind_of, model_path
    from headcount_parser.mst.model import MstModel

    if path and kind_of(model_path(path)) == "network":
        raise HeadcountError(f"{path} is a network, which has no list of features")
    model = MstModel.load(path or "starter-mst")
    if not model.web:
        raise HeadcountError(f"{path} was trained without counts, so it has no web features")
    for family, features in model.strongest.items():
        shown = features[:count]
        if as_json:
            emit("".join(as_line({"family": family, **asdict(feature)}) for feature in shown))
        else:
            rows = (f"{f.weight:>+7.2f}  {f.name}    {', '.join(f.examples)}" for f in shown)
            emit("\n".join([family, *rows, "", ""]))
