"""The options of the commands that take patterns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from headcount_common.errors import HeadcountError

Patterns = Annotated[
    list[str] | None,
    Argument(
        metavar="PATTERN...",
        help='Quoted words, with *, rais*, from|than, *{0,3}, (a|b c) or [lemma="get"]. '
        "None, or -, reads standard input.",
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
Where = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=VALUE",
        help="Only some documents, as in genre=news, genre=news,blog or year=1990..1999. "
        "Repeat it for more fields.",
    ),
]
ByLayer = Annotated[
    str | None, Option(metavar="LAYER", help="List a layer's values, such as lemmas, for words.")
]
LeastCount = Annotated[int, Option(min=1, max=2**62, metavar="N", help="List nothing rarer.")]


def documents_of(where: list[str] | None) -> dict[str, list[str]] | None:
    """From --where, as a client takes it."""
    wanted: dict[str, list[str]] = {}
    for given in where or ():
        name, _, value = (part.strip() for part in given.partition("="))
        if not name or not value or name[-1] in "!<>":
            raise HeadcountError(
                f"{given!r} chooses no documents; give FIELD=VALUE, several values as in "
                "genre=news,blog, or a range as in year=1990..1999 or year=2000.."
            )
        wanted.setdefault(name, []).append(value)
    return wanted or None


def check_words_only(words_only: bool, top: int) -> None:
    if words_only and not top:
        raise HeadcountError("--words-only chooses among the fillers; give --top too")
