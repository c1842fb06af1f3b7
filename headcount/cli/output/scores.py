"""Printing the scores of dependencies and of phrases."""

from typing import TYPE_CHECKING, Any

from headcount.cli.output.streams import as_line, emit

if TYPE_CHECKING:
    from headcount_parser.scoring.attachment import ErrorChange, Evaluation
    from headcount_parser.scoring.brackets import BracketEvaluation


def show_bracket_scores(
    evaluation: "BracketEvaluation",
    baseline: "BracketEvaluation | None",
    evalb: bool,
    as_json: bool,
) -> None:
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
    if baseline:
        gain = evaluation.gain_over(baseline)
        report["against"] = gain._asdict()
        lines += [
            "",
            f"The baseline has F1 {gain.baseline_f1:.2f}: "
            f"an error reduction of {gain.error_reduction:.1f}% (p = {gain.p_value:.4f})",
        ]
    emit(as_line(report) if as_json else "\n".join([*lines, ""]))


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
