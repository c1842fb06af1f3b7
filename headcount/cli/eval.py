"""`headcount eval`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headcount.cli.options.common import AsJson, Encoding
from headcount.cli.output.scores import show_bracket_scores, show_scores

app = typer.Typer()


@app.command("eval", epilog="Example: headcount eval dev.conllu web.conllu --against plain.conllu")
def evaluate(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The treebank.")],
    system: Annotated[Path, Argument(metavar="SYSTEM", help="A parser's output, or - for stdin.")],
    against: Annotated[
        Path | None, Option(metavar="BASELINE", help="Another output, to test the gain over.")
    ] = None,
    punctuation: Annotated[bool, Option(help="Score punctuation too, in dependencies.")] = True,
    evalb: Annotated[
        bool, Option("--evalb", help="In brackets, skip the sentences that EVALB skips.")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Score a parser's output against a treebank: CoNLL-U, or bracketed trees or k-best lists."""
    from headcount_common.files.passages import read_lines, source_name
    from headcount_parser.formats.brackets import is_filler, read_trees, treebank_in
    from headcount_parser.formats.conllu import read_conllu, sentences_in
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.scoring.brackets import evaluate_file

    # The treebank may come through a pipe, and so is read once.
    lines = [] if gold.is_dir() else list(read_lines(gold, encoding=encoding))
    first = next((line.strip() for _, line in lines if not is_filler(line)), "")
    if gold.is_dir() or first.startswith("("):
        phrases = (
            treebank_in(lines, source_name(gold), evalb)
            if lines
            else read_trees(gold, encoding=encoding, repeats=evalb)
        )
        scored = partial(evaluate_file, list(phrases), evalb=evalb, encoding=encoding)
        show_bracket_scores(scored(system), scored(against) if against else None, evalb, as_json)
        return
    if evalb:
        raise typer.BadParameter(f"{gold} does not hold bracketed trees", param_hint="--evalb")
    trees = list(sentences_in((line for _, line in lines), source_name(gold)))

    def evaluated(path: Path) -> Evaluation:
        return Evaluation(trees, read_conllu(path, encoding=encoding), punctuation=punctuation)

    show_scores(evaluated(system), evaluated(against) if against else None, as_json)
