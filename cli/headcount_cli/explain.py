"""`headcount explain` and `features`."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from headcount_cli.counts import connect
from headcount_cli.options import AnyCounts, AsJson, Counts, Encoding, Model
from headcount_cli.output import as_line, emit, figure
from headcount_cli.parsing import Input, RawText, open_parser, read_sentences, text_reader
from headcount_cli.partial import counting_output
from headcount_cli.text_options import Language, Lines
from headcount_text.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_parser import Sentence
    from headcount_parser.dependency.explanation import Candidate, Explanation

app = typer.Typer()

_QUERIES_SHOWN = 8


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
        Option(min=0, max=50, metavar="N", help="List the model's N strongest features instead."),
    ] = 0,
    model: Model = None,
    counts: Counts = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Show why words got their heads, with the rival head and the counts behind both."""
    from headcount_parser.dependency import explanation

    if strongest:
        _list_strongest(model, strongest, as_json)
        return
    typed = None if sentence == "-" else sentence
    reader = text_reader(text or typed is not None, lines, language)
    if reader and typed is not None:
        sentences = reader.split(typed)
    else:
        sentences = read_sentences(file, reader, encoding)
    matched = False
    with open_parser(model, counts) as parser:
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


@app.command(epilog="Example: headcount features tagged.conllu --counts wiki > arcs.jsonl")
def features(
    path: Input = Path("-"),
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Adds its paraphrases and classes.")
    ] = None,
    counts: AnyCounts = None,
    text: RawText = False,
    lines: Lines = None,
    language: Language = "en",
    encoding: Encoding = "utf-8",
) -> None:
    """Print the web features of every possible arc as JSON Lines. Keeps the input's tags."""
    from headcount_parser import arc_features

    with ExitStack() as stack:
        parser = stack.enter_context(open_parser(model, counts)) if model or not counts else None
        client = (parser and parser.client) or stack.enter_context(connect(counts))
        web = parser.model.web if parser else None

        def arcs_of(sentence: "Sentence") -> dict[tuple[int, int], list[str]]:
            try:
                if ("_", "_") in sentence.tags:
                    if not parser:
                        raise HeadcountError("a word has no tag; add --model to tag the input")
                    (sentence,) = parser.parse([sentence])
                return arc_features(sentence.forms, sentence.tags, client, web)
            except HeadcountError as error:
                raise sentence.error(sentence.words[0], str(error)) from None

        sentences = read_sentences(path, text_reader(text, lines, language), encoding)
        for number, arcs in enumerate(counting_output(map(arcs_of, sentences)), 1):
            for (head, argument), names in arcs.items():
                arc = {"sentence": number, "head": head, "argument": argument}
                emit(as_line(arc | {"features": names}))


def tree_lines(arcs: list["Explanation"]) -> Iterator[str]:
    width = min(max((len(arc.form) for arc in arcs), default=0), 30)
    for arc in arcs:
        head = f"{arc.label} of {arc.chosen.form}" if arc.chosen.head else arc.label
        change = f"  (without counts: {arc.rival.form})" if arc.changed and arc.rival else ""
        yield f"{arc.word:>3}  {arc.form:<{width}}  {head}{change}"


def describe(arc: "Explanation") -> Iterator[str]:
    if arc.rival:
        yield f"{arc.form}: {arc.chosen.form} beats {arc.rival.form} by {arc.margin:.2f}"
    else:
        yield f"{arc.form}: the first pass left no head but {arc.chosen.form}"
    for candidate in filter(None, (arc.chosen, arc.rival)):
        yield from _evidence(candidate)


def _evidence(candidate: "Candidate") -> Iterator[str]:
    yield f"  {candidate.form} (word {candidate.head}), web features {candidate.web_score:+.2f}"
    seen = [query for query in candidate.queries if query.frequency]
    for query in seen[:_QUERIES_SHOWN] or candidate.queries[:1]:
        chance = "" if query.expected is None else f"  (by chance {query.expected:,.1f})"
        yield f"    {figure(query.frequency, query.at_least):>18}  {query.pattern}{chance}"
    for name, weight in candidate.features[:3]:
        yield f"    {weight:>+18.2f}  {name}"


def _list_strongest(path: Path | None, count: int, as_json: bool) -> None:
    from headcount_parser.dependency.model import DependencyModel

    model = DependencyModel.load(path)
    if not model.web:
        raise HeadcountError(f"{path} was trained without counts, so it has no web features")
    for family, own in model.strongest.items():
        if as_json:
            emit("".join(as_line({"family": family, **asdict(feature)}) for feature in own[:count]))
        else:
            rows = (f"{f.weight:>+7.2f}  {f.name}    {', '.join(f.examples)}" for f in own[:count])
            emit("\n".join([family, *rows, "", ""]))
