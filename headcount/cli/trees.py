"""`headcount trees`."""

from pathlib import Path

import typer

from headcount.cli.options.common import AsJson, Encoding
from headcount.cli.options.phrases import Trees
from headcount.cli.output.partial import counting_output
from headcount.cli.output.streams import as_line, emit

app = typer.Typer(
    help="Convert bracketed trees.",
    epilog="Example: headcount trees dependencies train.mrg > train.conllu",
    no_args_is_help=True,
)


@app.command(epilog="Example: headcount trees dependencies train.mrg > train.conllu")
def dependencies(
    trees: Trees = Path("-"), encoding: Encoding = "utf-8", as_json: AsJson = False
) -> None:
    """Print CoNLL-U, with heads by Collins's rules."""
    from headcount_parser.constituency.dependencies import as_sentence
    from headcount_parser.formats.brackets import read_trees

    read = counting_output(read_trees(trees, encoding=encoding))
    for sentence in (as_sentence(tree) for tree in read if tree.words):
        emit(as_line(sentence.as_dict()) if as_json else sentence.conllu())


@app.command(epilog="Example: headcount trees words dev.mrg | headcount grammar parse")
def words(trees: Trees = Path("-"), encoding: Encoding = "utf-8", as_json: AsJson = False) -> None:
    """Print the sentences, one a line."""
    from headcount_parser.formats.brackets import read_trees

    for tree in counting_output(read_trees(trees, encoding=encoding)):
        emit(as_line(tree.words) if as_json else " ".join(tree.words) + "\n")


@app.command(epilog="Example: headcount trees clean wsj/22 > dev.mrg")
def clean(trees: Trees = Path("-"), encoding: Encoding = "utf-8", as_json: AsJson = False) -> None:
    """Print the trees, one a line, without traces, function tags and markup."""
    from headcount_parser.formats.brackets import read_trees

    for tree in counting_output(read_trees(trees, encoding=encoding)):
        emit(as_line(tree.as_dict()) if as_json else tree.brackets() + "\n")
