"""`headcount eval` on bracketed trees."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcount_cli.output import as_line, emit

if TYPE_CHECKING:
    from headcount_parser.trees.tree import Tree


def score_brackets(
    gold: list["Tree"],
    system: Path,
    against: Path | None,
    evalb: bool,
    encoding: str,
    as_json: bool,
) -> None:
    from headcount_parser.scoring.brackets import evaluate_file

    evaluation = evaluate_file(gold, system, evalb=evalb, encoding=encoding)
    scores = evaluation.scores()
    report: dict[str, Any] = {"scoring": "evalb" if evalb else "strict"} | scores._asdict()
    names = ("Precision", "Recall", "F1", "Exact match", "Tagging")
    lines = [f"{name:<14}{value:>8.2f}" for name, value in zip(names, scores, strict=False)]
    lines += [
        f"Sentences: {scores.sentences:,} scored, {scores.skipped:,} skipped. "
        f"Failed parses: {scores.failed:,}."
    ]
    if evaluation.longest_list > 1:
        report["oracle"] = oracle = evaluation.oracle()
        lines += ["", *(f"{f'Oracle of {k}':<14}{f1:>8.2f}" for k, f1 in oracle.items())]
    if against:
        gain = evaluation.gain_over(evaluate_file(gold, against, evalb=evalb, encoding=encoding))
        report["against"] = gain._asdict()
        lines += [
            "",
            f"The baseline has F1 {gain.baseline_f1:.2f}: "
            f"an error reduction of {gain.error_reduction:.1f}% (p = {gain.p_value:.4f})",
        ]
    emit(as_line(report) if as_json else "\n".join([*lines, ""]))
