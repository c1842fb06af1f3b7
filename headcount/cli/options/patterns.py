"""The options of the commands that take patterns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from headcount_common.errors import HeadcountError

Patterns = Annotated[
    list[str] | None,
    Argument(
        metavar="PATTERN...",
        help="Quoted words, with *, rais*, from|than or *{0,3}. None, or -, reads standard input.",
        show_default=False,
    ),
]
PatternFile = Annotated[Path | None, Option(help="Read patterns here: a list, or a table.")]
PatternField = Annotated[
    str | None,
    Option(metavar="COLUMN", help="The table's column of patterns. The others are given back too."),
]
IgnoreCase = Annotated[bool, Option("--ignore-case", help="Sum over upper and lower case.")]
Tokenize = Annotated[
    bool | None,
    Option(
        "--tokenize/--literal",
        help="Split words as the index's text was split, or leave them whole. "
        "Default: split them if the index is of raw text.",
        show_default=False,
    ),
]
TopK = Annotated[int, Option(min=0, metavar="K", help="Also show the K commonest fillers.")]
VariantsK = Annotated[
    int, Option(min=0, metavar="K", help="Also count K word forms, alternatives or gap lengths.")
]
PerMillion = Annotated[bool, Option("--per-million", help="Also give rates per million words.")]
WordsOnly = Annotated[bool, Option("--words-only", help="List no punctuation or sentence marks.")]
LeastCount = Annotated[int, Option(min=1, max=2**62, metavar="N", help="List nothing rarer.")]


def check_words_only(words_only: bool, top: int) -> None:
    if words_only and not top:
        raise HeadcountError("--words-only chooses among the fillers; give --top too")
