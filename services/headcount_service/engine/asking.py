"""From queries as they were asked to the patterns over ids that they mean."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_service.engine.counting import naming_queries
from headcount_service.engine.lookup import Batch, find_ids, look_up, unknown_words
from headcount_service.errors import QueryError
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.advice import syntax_advice
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.notation import (
    Query,
    Slots,
    Tokenized,
    as_query,
    is_literal,
    lengths_of,
    slots_of,
    written,
)
from headcount_service.patterns.parsing import (
    NO_WORD,
    Patterns,
    check_lengths,
    parse_patterns,
    parse_words,
    past_failures,
)
from headcount_service.patterns.scanned import Queries
from headcount_service.patterns.tokenizing import QueryTokenizer
from headcount_service.patterns.typed import Typed, find_typed
from headcount_service.spelling import MARKS, normalise, with_capital_marks
from headcount_service.store.opening import Store
from headcount_service.store.text import MAX_LENGTH
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_MOST_AMBIGUOUS_WORDS = 6


class Asked(NamedTuple):
    patterns: Patterns
    batch: Batch
    is_unknown: Array
    """For each of the patterns' words."""
    failures: Failures
    """The queries that can't be answered. Each matches nothing."""
    tokens: Tokenized = None
    partial: Sequence[int] = ()
    """The queries with a further reading, which is longer than the index holds."""

    @property
    def unknown(self) -> list[str]:
        words = unknown_words(self.patterns.words, self.is_unknown)
        return [word for word in words if word != NO_WORD] if self.failures else words

    def failing(self, causes: Mapping[int, str]) -> "Asked":
        """These queries fail too, and match nothing. Unless reported, the first is raised."""
        for position, cause in causes.items():
            self.failures.add(position, cause)
        if not causes:
            return self
        queries, shapes, slots, ids = self.batch
        is_failed = np.isin(np.arange(len(queries) - 1), list(causes))
        sizes = np.diff(slots)
        is_emptied = np.repeat(is_failed, np.diff(shapes[queries]))
        ids = np.where(np.repeat(is_emptied, sizes), UNKNOWN, ids[: slots[-1]])
        bare = np.flatnonzero(is_emptied & (sizes == 0))
        sizes[bare] = 1
        ids = np.insert(ids, slots[bare], UNKNOWN)
        return self._replace(batch=Batch(queries, shapes, offsets_of(sizes), ids))


class _Options(NamedTuple):
    any_case: bool
    is_typed: bool
    work: Work


class Asking:
    def __init__(self, store: Store) -> None:
        self._store, self._manifest = store, store.manifest
        self.tokenizer = QueryTokenizer(store.manifest.tokenizer, store.manifest.conventions)
        self.lengths: Collection[int] = (
            range(1, MAX_LENGTH + 1) if store.manifest.text else store.manifest.orders.keys()
        )
        self._is_raw = store.manifest.tokenizer is not None

    def normalised(self, text: str) -> str:
        text = index_spelling(text) if self._manifest.tokenizer else text
        if "<" in text:
            text = with_capital_marks(text, self._marks_in_capitals)
        return normalise(text, lowercase=self._manifest.lowercase, turkic=self._manifest.turkic)

    @cached_property
    def _marks_in_capitals(self) -> list[str]:
        """An older index of tokenized text may hold `<unk>` as a word of its own."""
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words(MARKS, str.lower), False, Work())
        return [mark for mark, found in zip(MARKS, ids, strict=True) if found == UNKNOWN]

    def look_up(
        self,
        queries: Sequence[Query],
        tokenize: bool | None,
        any_case: bool,
        work: Work,
        *,
        as_typed: bool = False,
        report: bool = False,
    ) -> Asked:
        """If `tokenize` is None, the strings that need it are, against an index of raw text.

        With `as_typed`, they are against any index. With `report`, a query that can't be answered
        matches nothing and is listed in `failures`.
        """
        failures = Failures(report=report)
        return past_failures(
            lambda batch: self._look_up(batch, tokenize, any_case, work, as_typed),
            queries,
            min(self.lengths),
            failures,
        )._replace(failures=failures)

    def _look_up(
        self,
        queries: Sequence[Query],
        tokenize: bool | None,
        any_case: bool,
        work: Work,
        as_typed: bool,
    ) -> Asked:
        queries = Queries.of(queries)
        is_typed = (self._is_raw or as_typed) if tokenize is None else tokenize
        options = _Options(any_case, is_typed, work)
        if tokenize:
            split = [self.tokenizer.split(query, at, work) for at, query in enumerate(queries)]
            meant = list(map(as_query, split))
            return self._literally(meant, queries, options)._replace(tokens=[*split])
        asked = self._literally(queries, queries, options)
        if not is_typed:
            return asked
        typed = find_typed(queries, asked.patterns, asked.is_unknown, self.tokenizer, work)
        return self._as_typed(queries, typed, options) or asked

    def holds(self, slots: Slots) -> bool:
        """Whether the index can answer a pattern of this length."""
        return all(length in self.lengths for length in lengths_of(slots))

    def _as_typed(self, queries: Queries, typed: Typed, options: _Options) -> Asked | None:
        """None if every string is tokens already."""
        tokens: list[Slots | None] = [None] * len(queries)
        changes, sizes, short = {}, np.ones(len(queries), np.int64), []
        for at in typed.positions:
            readings = self._readings(queries[at], at, typed.held, options.work)
            answerable = list(filter(self.holds, readings))
            if answerable and len(answerable) < len(readings):
                short.append(at)
            chosen, given = answerable or readings[-1:], slots_of(queries[at])
            if chosen != [given]:
                changes[at], sizes[at] = list(map(written, chosen)), len(chosen)
            if chosen[0] != given:
                tokens[at] = chosen[0]
            if not answerable:
                break  # The batch will be refused.
        if not changes and not short:
            return None
        asked = self._literally(queries.replaced(changes), queries, options, offsets_of(sizes))
        return asked._replace(tokens=tokens if any(tokens) else None, partial=short)

    def _readings(self, query: str, position: int, held: set[str], work: Work) -> list[Slots]:
        """The text has `No.` in `No. 5` and `No .` at a sentence's end, and `No.` means both.

        The first reading keeps all such words whole, and the last none.
        """
        ambiguous = [
            place
            for place, slot in enumerate(self.tokenizer.slots_of(query) if held else ())
            if is_literal(slot) and self.normalised(str(slot)) in held
        ]
        sizes = range(len(ambiguous), -1, -1)
        if len(ambiguous) > _MOST_AMBIGUOUS_WORDS:
            sizes = sizes[:: len(ambiguous)]
        readings: list[Slots] = []
        for kept in (places for size in sizes for places in combinations(ambiguous, size)):
            if (reading := self.tokenizer.split(query, position, work, kept)) not in readings:
                readings.append(reading)
        return readings

    def _literally(
        self,
        meant: Sequence[Query],
        given: Sequence[Query],
        options: _Options,
        starts: Array | None = None,
    ) -> Asked:
        """Given query q is the sum of `meant[starts[q] : starts[q + 1]]`; by default, of one."""
        any_case, is_typed, work = options
        starts = np.arange(len(given) + 1) if starts is None else starts
        split = partial(self._runs_of, any_case=any_case, work=work) if is_typed else None
        with naming_queries(starts):
            patterns = parse_patterns(meant, self.normalised, work, split)
        if len(meant) > len(given):
            patterns = patterns._replace(queries=patterns.queries[starts])
        try:
            check_lengths(patterns, self.lengths)
        except QueryError as error:
            at = error.position or 0
            cause = self._with_advice(error.cause, given[at], slots_of(meant[starts[at]]))
            raise QueryError(at, cause) from None
        with self._store.reader() as reader:
            return Asked(patterns, *look_up(reader, patterns, any_case, work), Failures())

    def _with_advice(self, cause: str, given: Query, meant: Slots) -> str:
        """For a pattern of a length that the index does not hold."""
        if advice := syntax_advice(given, max(self.lengths)):
            return f"{cause}; {advice.text}"
        if meant and meant != slots_of(given):
            cause += f"; it is tokenized as “{written(meant)[:200]}”"
        manifest = self._manifest
        is_text = all(source.format in ("text", "tokenized") for source in manifest.sources)
        if manifest.arcs:
            cause += ". This index counts arcs, as a head, a relation and a dependent"
        elif is_text and not manifest.text and 0 < lengths_of(meant)[-1] <= MAX_LENGTH:
            cause += ". An index built with --keep-text answers longer patterns"
        return cause

    def _runs_of(self, choices: list[str], any_case: bool, work: Work) -> list[list[str]]:
        runs: dict[str, list[str]] = {}
        for run in (run for choice in choices for run in self._readings_of_word(choice, work)):
            spelled = self.normalised(" ".join(run))
            runs.setdefault(spelled.casefold() if any_case and run[1:] else spelled, run)
        return list(runs.values())

    def _readings_of_word(self, word: str, work: Work) -> list[list[str]]:
        """An alternative such as `No.` may stand in the text both whole and split."""
        if ANY in word or (self._is_raw and not self.tokenizer.changing([word], work)):
            return [[word]]
        split = list(map(str, self.tokenizer.split([word], 0, work))) or [word]
        if self.tokenizer.is_stray(word):
            return [split]
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words([word], self.normalised), True, work)
        return [split] if ids[0] == UNKNOWN else [[word], split]
