"""`headcount eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from headcount_cli.brackets import score_brackets
from headcount_cli.options import AsJson, Encoding
from headcount_cli.output import as_line, emit

if TYPE_CHECKING:
    from headcount_parser.scoring.attachment import ErrorChange, Evaluation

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
    from headcount_parser.conllu import read_conllu, sentences_in
    from headcount_parser.scoring.attachment import Evaluation
    from headcount_parser.trees.reading import is_filler, read_trees, treebank_in
    from headcount_text.files import read_lines, source_name

    # The treebank may come through a pipe, and so is read once.
    lines = [] if gold.is_dir() else list(read_lines(gold, encoding=encoding))
    first = next((line.strip() for _, line in lines if not is_filler(line)), "")
    if gold.is_dir() or first.startswith("("):
        phrases = (
            treebank_in(lines, source_name(gold), evalb)
            if lines
            else read_trees(gold, encoding=encoding, repeats=evalb)
        )
        score_brackets(list(phrases), system, against, evalb, encoding, as_json)
        return
    if evalb:
        raise typer.BadParameter(f"{gold} does not hold bracketed trees", param_hint="--evalb")
    trees = list(sentences_in((line for _, line in lines), source_name(gold)))

    def evaluated(path: Path) -> Evaluation:
        return Evaluation(trees, read_conllu(path, encoding=encoding), punctuation=punctuation)

    show_scores(evaluated(system), evaluated(against) if against else None, as_json)


def show_scores(system: "Evaluation", baseline: "Evaluation | None", as_json: bool) -> None:
    scores = system.scores()
    report: dict[str, Any] = {metric: score._asdict() for metric, score in scores.items()}
    lines = [f"{'':<8}{'Precision':>10}{'Recall':>10}{'F1':>10}"]
    lines += [f"{name:<8}{p:>10.2f}{r:>10.2f}{f1:>10.2f}" for name, (p, r, f1) in scores.items()]
    if baseline:
        gain, theirs = system.gain_over(baseline), baseline.scores()
        report["baseline"] = {metric: score._asdict() for metric, score in theirs.items()}
        report["against"] = _change_fields(gain.overall) | {"p_value": gain.p_value}
        lines += [
            "",
            f"The baseline has UAS {theirs['UAS'].f1:.2f} and LAS {theirs['LAS'].f1:.2f}.",
            f"Attachment errors: {gain.overall.baseline_errors:,} to {gain.overall.system_errors:,}"
            f", a reduction of {gain.overall.reduction:.1f}% (p = {gain.p_value:.4f})",
        ]
        for name, changes in (("dependent", gain.by_dependent_tag), ("head", gain.by_head_tag)):
            report["against"][f"by_{name}_tag"] = {t: _change_fields(c) for t, c in changes.items()}
            title = f"{name.title()} tag"
            lines += ["", f"{title:<14}{'Words':>9}{'Baseline':>10}{'System':>9}{'Reduction':>11}"]
            lines += [
                f"{tag:<14}{c.words:>9,}{c.baseline_errors:>10,}{c.system_errors:>9,}"
                f"{c.reduction:>10.1f}%"
                for tag, c in changes.items()
            ]
    emit(as_line(report) if as_json else "\n".join([*lines, ""]))


def _change_fields(change: "ErrorChange") -> dict[str, float]:
    return change._asdict() | {"reduction": change.reduction}
