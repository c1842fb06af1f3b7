"""The patterns that a command is given: where each came from, and which of them failed."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from headcount.cli.options.patterns import documents_of
from headcount.cli.output.progress import show_progress
from headcount.cli.output.streams import MOST_NOTES, figure, note, printable, stop_for_failures
from headcount.cli.output.tables import UserColumns
from headcount_client import Answer, Client, Query, QueryError
from headcount_common.errors import HeadcountError, InputError
from headcount_common.files.passages import STANDARD_INPUT
from headcount_common.files.pattern_lists import PatternList, read_patterns, single_spaced

Kind = TypeVar("Kind", bound=Answer)
# Progress would only flicker for fewer.
_PATTERNS_WORTH_PROGRESS = 100_000
_JSON_LISTS = ('["', '[["', "[null")


class GivenPatterns:
    """First those of the command line, and then those of a file."""

    def __init__(
        self,
        typed: list[str] | None,
        file: Path | None,
        field: str | None,
        encoding: str,
        where: list[str] | None = None,
        **reading: bool | None,
    ) -> None:
        """`reading` has the options by which a client reads them, such as `ignore_case`."""
        self.reading: dict[str, Any] = {"where": documents_of(where), **reading}
        if typed == ["-"] or not (typed or file or sys.stdin.isatty()):
            typed, file = [], STANDARD_INPUT
        if field is not None and (typed or not file):
            raise HeadcountError("--field names a column of --file; give that and no other pattern")
        if not typed and not file:
            raise HeadcountError("give a pattern, as in: headcount query 'protect * from'")
        self._typed = list(map(single_spaced, typed or ()))
        self._listed = _read(file, field, encoding) if file else PatternList("")
        self.texts = self._typed + self._listed.patterns
        self.queries = _queries(self.texts)
        self.user = UserColumns(self._listed.columns, self._listed.pattern_column)
        self._errors = "report" if file else "raise"
        self.failures: dict[int, str] = {}

    def ask(self, call: Callable[..., Kind], *args: Any, **options: Any) -> Kind:
        """Make one of a client's calls with all the patterns."""
        with ExitStack() as stack:
            if len(self.texts) > _PATTERNS_WORTH_PROGRESS:
                options["progress"] = partial(stack.enter_context(show_progress()), "Counting")
            return self.ask_some(range(len(self.texts)), call, *args, **options)

    def ask_some(
        self, positions: range, call: Callable[..., Kind], *args: Any, **options: Any
    ) -> Kind:
        """A pattern that fails stops the command, unless there is a file."""
        queries = self.queries[positions.start : positions.stop]
        try:
            answer = call(queries, *args, errors=self._errors, **self.reading, **options)
        except QueryError as error:
            if error.position is None:
                raise
            raise HeadcountError(self._located(positions[error.position], error.cause)) from None
        return self.checked(answer, positions.start)

    def note_reasons(self, client: Client, empty: Sequence[int], otherwise: str = "") -> None:
        """Say why the first few of these patterns gave nothing. `otherwise` is for a count."""
        if not (first := empty[:MOST_NOTES]):
            return
        queries = [self.queries[position] for position in first]
        explained = client.explain(queries, errors="report", **self.reading)
        for position, answer in zip(first, explained, strict=True):
            if answer.count is not None:
                counts = f"it counts {figure(answer.count, answer.at_least)}, and {otherwise}"
                note(printable(f"{self.texts[position]}: {answer.reason or counts}"))

    def note_hints(self, client: Client) -> None:
        """For the first few patterns that may have been meant otherwise."""
        suspects = (at for at, text in enumerate(self.texts) if "|" in text and " " in text)
        if first := list(islice(suspects, MOST_NOTES)):
            queries = [self.queries[position] for position in first]
            explained = client.explain(queries, errors="report", **self.reading)
            for position, answer in zip(first, explained, strict=True):
                if answer.hint:
                    note(printable(f"{self.texts[position]}: {answer.hint}"))

    def checked(self, answer: Kind, start: int = 0) -> Kind:
        """Keep the failures of an answer to the patterns from `start` on."""
        faults = self._listed.faults
        for number, failure in enumerate(answer.errors):
            position = start + failure.position
            if fault := faults.get(position - len(self._typed)):
                answer.errors[number] = failure._replace(message=fault)
            self.failures.setdefault(position, fault or failure.message)
        return answer

    def stop_if_any_failed(self) -> None:
        """Call this once the answers are out."""
        causes = (self._located(*failure) for failure in sorted(self.failures.items()))
        stop_for_failures(causes, len(self.failures), len(self.texts))

    def _located(self, position: int, cause: str) -> str:
        if position < len(self._typed):
            return f"{self.texts[position]!r}: {cause}"
        line = self._listed.lines[position - len(self._typed)]
        return str(InputError(self._listed.source, line, cause))


def _read(file: Path, field: str | None, encoding: str) -> PatternList:
    if field is None:
        return read_patterns(file, encoding=encoding)
    from headcount_common.corpora.pattern_tables import read_pattern_table

    return read_pattern_table(file, field, encoding=encoding)


def _queries(texts: list[str]) -> Sequence[Query]:
    if "[" not in "".join(texts):
        return texts
    return [_slots(text) if text.startswith(_JSON_LISTS) else text for text in texts]


def _slots(text: str) -> Query:
    """A pattern may be a JSON list of slots, whose words are all literal."""
    with suppress(ValueError, RecursionError):
        return list(json.loads(text))
    return text
