"""The patterns that a command is given, and where each came from."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from headcount_common.errors import HeadcountError, InputError

if TYPE_CHECKING:
    from headcount_client import Query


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
    """A pattern may be a JSON list of slots, which is the way to give alternatives."""
    if text.startswith(('["', '[["', "[null")):
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
    return text
