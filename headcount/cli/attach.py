"""`headcount attach`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import headcount
from headcount.cli.options.common import AnyCounts, AsJson, Encoding, IndexName
from headcount.cli.output.streams import as_line, emit, figure, note

if TYPE_CHECKING:
    from headcount_client import Client
    from headcount_parser.web_features.attach import Decision

app = typer.Typer(
    help="Settle one ambiguity from counts alone, with no training.",
    epilog="Example: headcount attach pp raising money from debt",
    no_args_is_help=True,
)

File = Annotated[
    Path | None, Option(help="One case a line, with the right choice last if known; - is stdin.")
]


@app.command(epilog="Example: headcount attach compound hydrogen ion exchange")
def compound(
    words: Annotated[list[str] | None, Argument(metavar="NOUN NOUN NOUN")] = None,
    file: File = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Bracket three nouns to the left or to the right."""
    from headcount_parser.web_features.attach import bracket_compounds

    shapes = {"left": "[[{} {}] {}]", "right": "[{} [{} {}]]"}
    _run(bracket_compounds, shapes, words, file, counts, index, encoding, as_json)


@app.command(epilog="Example: headcount attach pp raising money from debt")
def pp(
    words: Annotated[list[str] | None, Argument(metavar="VERB NOUN PREPOSITION NOUN")] = None,
    file: File = None,
    counts: AnyCounts = None,
    index: IndexName = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Attach a prepositional phrase to the verb or to its object."""
    from headcount_parser.web_features.attach import attach_phrases

    shapes = {"verb": "{} [{}] [{} {}]", "noun": "{} [{} [{} {}]]"}
    _run(attach_phrases, shapes, words, file, counts, index, encoding, as_json)


def _run(
    decide: Callable[[Sequence[Sequence[str]], "Client"], list["Decision"]],
    shapes: dict[str, str],
    words: list[str] | None,
    file: Path | None,
    counts: str | None,
    index: str | None,
    encoding: str,
    as_json: bool,
) -> None:
    from headcount_parser.formats.case_lists import Case, read_cases

    size, typed = next(iter(shapes.values())).count("{}"), " ".join(words or ()).split()
    if len(typed) != (0 if file else size):
        raise typer.BadParameter(f"give either {size} words or --file")
    cases = list(read_cases(file, size, list(shapes), encoding)) if file else [Case(typed, None)]
    with headcount.connect(counts, index=index) as client:
        decisions = decide([case.words for case in cases], client)
    for case, decision in zip(cases, decisions, strict=True):
        if as_json:
            emit(as_line({"words": case.words, **decision.as_dict()}))
        elif file:
            emit("\t".join([*case.words, decision.choice]) + "\n")
        else:
            title = f"{decision.choice}: {shapes[decision.choice].format(*case.words)}"
            emit("\n".join([title, *_votes(decision), ""]))
    known = [(c.answer, d.choice) for c, d in zip(cases, decisions, strict=True) if c.answer]
    if known:
        answers = [answer for answer, _ in known]
        majority = max(shapes, key=answers.count)
        right = sum(answer == choice for answer, choice in known)
        note(
            f"{right / len(known):.1%} of {len(known):,}"
            f" right; always choosing {majority} gets {answers.count(majority) / len(known):.1%}"
        )


def _votes(decision: "Decision") -> Iterator[str]:
    for vote in decision.votes:
        yield f"  {vote.method}: {vote.choice or 'no vote'}"
        for choice, side in vote.sides.items():
            seen = {pattern: count for pattern, count in side.counts.items() if count}
            *listed, word = (
                f"{text} {figure(count, text in side.at_least)}"
                for text, count in (*(seen or side.counts).items(), side.relative_to)
            )
            yield f"    {choice:<5}  {', '.join(listed)}; of {word}"
