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
    from headcount_parser.formats.conllu import read_conllu
    from headcount_parser.formats.treebanks import read_treebank
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.scoring.brackets import evaluate_file

    sentences, trees = read_treebank(gold, encoding=encoding, repeats=evalb)
    if trees is not None:
        scored = partial(evaluate_file, trees, evalb=evalb, encoding=encoding)
        show_bracket_scores(scored(system), scored(against) if against else None, evalb, as_json)
        return
    if evalb:
        raise typer.BadParameter(f"{gold} does not hold bracketed trees", param_hint="--evalb")

    def evaluated(path: Path) -> Evaluation:
        parsed = read_conllu(path, encoding=encoding)
        return Evaluation(sentences or (), parsed, punctuation=punctuation, morphology=True)

    show_scores(evaluated(system), evaluated(against) if against else None, as_json)
