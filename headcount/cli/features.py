"""`headcount features`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import headcount
from headcount.cli.options.common import AnyCounts, Encoding, IndexName
from headcount.cli.options.sentences import Inputs, IsProse, read_sentences
from headcount.cli.options.text import Language, Lines, corpus_settings
from headcount.cli.output.partial import counting_output
from headcount.cli.output.streams import as_line, emit
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_parser import Sentence

app = typer.Typer()


@app.command(epilog="Example: headcount features tagged.conllu --counts wiki > arcs.jsonl")
def features(
    paths: Inputs = None,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="An MST model adds its paraphrases and classes."),
    ] = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    text: IsProse = False,
    lines: Lines = None,
    language: Language = "en",
    encoding: Encoding = "utf-8",
) -> None:
    """Print the web features of every possible arc as JSON Lines. Keeps the input's tags."""
    from headcount_parser import arc_features

    with ExitStack() as stack:
        parser = None
        if model or not counts:
            parser = stack.enter_context(
                headcount.load_parser(model or "starter-mst", counts, index=index)
            )
        client = (parser and parser.client) or stack.enter_context(
            headcount.connect(counts, index=index)
        )
        web = parser.model.web if parser else None

        def arcs_of(sentence: "Sentence") -> dict[tuple[int, int], list[str]]:
            try:
                if ("_", "_") in sentence.tags:
                    if not parser:
                        raise HeadcountError(
                            "a word has no tag; pipe the input through `headcount parse`, or "
                            "add --model, with one that was trained with these counts or with none"
                        )
                    (sentence,) = parser.parse([sentence])
                return arc_features(sentence.forms, sentence.tags, client, web)
            except HeadcountError as error:
                raise sentence.error(sentence.words[0], str(error)) from None

        sentences = read_sentences(paths, corpus_settings(lines, language), encoding, is_prose=text)
        for number, arcs in enumerate(counting_output(map(arcs_of, sentences)), 1):
            for (head, argument), names in arcs.items():
                arc = {"sentence": number, "head": head, "argument": argument}
                emit(as_line(arc | {"features": names}))
