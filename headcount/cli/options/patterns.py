"""The patterns that a command is given, and where each came from."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

from headcount.cli.output.progress import show_progress
from headcount_common.errors import HeadcountError, InputError

if TYPE_CHECKING:
    from headcount_client import Query

Patterns = Annotated[
    list[str] | None,
    Argument(
        metavar="PATTERN...",
        help="Quoted words, with *, rais*, from|than or *{0,3}. None, or -, reads standard input.",
        show_default=False,
    ),
]
PatternFile = Annotated[Path | None, Option(help="Read patterns here, one a line.")]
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

# Progress would only flicker for fewer.
_PATTERNS_WORTH_PROGRESS = 100_000


class GivenPatterns(NamedTuple):
    texts: list[str]
    places: list[tuple[str, int] | None]
    """The file and line of each that has one."""

    def queries(self) -> list["Query"]:
        return [_as_query(text) for text in self.texts]

    def error(self, position: int, cause: str) -> HeadcountError:
        if place := self.places[position]:
            return InputError(*place, cause)
        return HeadcountError(f"{self.texts[position]!r}: {cause}")

    @contextmanager
    def asking(self, ignore_case: bool, tokenize: bool | None) -> Iterator[dict[str, Any]]:
        """The options for a client's calls. An error about one query names its pattern."""
        from headcount_client import QueryError

        options: dict[str, Any] = {"ignore_case": ignore_case, "tokenize": tokenize}
        with ExitStack() as stack:
            if len(self.texts) > _PATTERNS_WORTH_PROGRESS:
                options["progress"] = partial(stack.enter_context(show_progress()), "Counting")
            try:
                yield options
            except QueryError as error:
                if error.position is None:
                    raise
                raise self.error(error.position, error.cause) from None


def what_is_listed(top: int, variants: int, words_only: bool) -> str:
    if top and variants:
        raise HeadcountError("give --top or --variants, not both")
    if words_only and not top:
        raise HeadcountError("--words-only chooses among the fillers; give --top too")
    return "variant" if variants else "filler"


def gather_patterns(patterns: list[str], file: Path | None, encoding: str) -> GivenPatterns:
    from headcount_common.files.passages import STANDARD_INPUT, source_name
    from headcount_common.files.pattern_lists import read_patterns, single_spaced

    if patterns == ["-"] or not (patterns or file or sys.stdin.isatty()):
        patterns, file = [], STANDARD_INPUT
    if not patterns and not file:
        raise HeadcountError("give a pattern, as in: headcount query 'protect * from'")
    texts = [single_spaced(pattern.replace("\n", " ")) for pattern in patterns]
    places: list[tuple[str, int] | None] = [None] * len(texts)
    if file:
        source = source_name(file)
        for line, text in read_patterns(file, encoding=encoding):
            texts.append(text)
            places.append((source, line))
    return GivenPatterns(texts, places)


def _as_query(text: str) -> "Query":
    """A pattern may be a JSON list of slots, whose words are all literal."""
    if text.startswith(('["', '[["', "[null")):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    return text
