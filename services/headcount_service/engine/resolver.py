"""From queries as they were asked to the patterns over ids that they mean."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_service.engine.coding import Coding
from headcount_service.engine.disjoint import disjoint
from headcount_service.engine.lookup import Batch, find_ids, look_up, unknown_words
from headcount_service.engine.programs import Programs, need_text
from headcount_service.native.memory import Array
from headcount_service.patterns.advice import syntax_advice
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.groups import Run, read_groups
from headcount_service.patterns.notation import (
    Query,
    Slots,
    Tokenized,
    slots_of,
    written,
)
from headcount_service.patterns.parsing import length_faults, parse_tokens, parse_words
from headcount_service.patterns.patterns import NO_WORD, Patterns
from headcount_service.patterns.queries import Queries
from headcount_service.patterns.readings import Readings, Splitter, has_lengths
from headcount_service.patterns.tokenizing import QueryTokenizer
from headcount_service.spelling import MARKS, normalise, with_capital_marks
from headcount_service.store.layers import Layers
from headcount_service.store.opening import Store
from headcount_service.store.text import MAX_LENGTH
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_ROWS_AN_ADVICE = 500


class Resolved(NamedTuple):
    patterns: Patterns
    batch: Batch
    is_unknown: Array
    """For each of the patterns' words."""
    tokens: Tokenized
    partial: Sequence[int]
    """The queries with a further reading, which is longer than the index holds."""
    grouped: Mapping[int, list[Run]] = {}
    """The shapes of the queries with groups, repeats or conditions."""
    coding: Coding | None = None
    """If there are any of those."""
    programs: Programs | None = None
    """If any query has a condition on layers or relatives. Only the text can answer those."""

    @property
    def unknown(self) -> list[str]:
        words = unknown_words(self.patterns.words, self.is_unknown)
        return [word for word in words if word != NO_WORD]

    @property
    def failures(self) -> Failures:
        """The queries that can't be answered. Each matches nothing."""
        return self.patterns.failures

    def failing(self, causes: Mapping[int, str]) -> "Resolved":
        """These queries fail too, and match nothing. Unless reported, the first is raised."""
        if not causes:
            return self
        for position, cause in causes.items():
            self.failures.add(position, cause)
        return self._replace(batch=self.batch.without(list(causes)))


class Resolver:
    def __init__(self, store: Store, layers: Layers) -> None:
        self._store, self._layers, self._manifest = store, layers, store.manifest
        self.tokenizer = QueryTokenizer(store.manifest.tokenizer, store.manifest.conventions)
        self.lengths: Collection[int] = (
            range(1, MAX_LENGTH + 1) if store.manifest.text else store.manifest.orders.keys()
        )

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
    ) -> Resolved:
        """If `tokenize` is None, the strings that need it are, against an index of raw text.

        With `as_typed`, they are against any index. With `report`, a query that can't be answered
        matches nothing and is listed in `failures`.
        """
        scanned = Queries.of(queries)
        tokens = scanned.tokens(report=report)
        splitter = Splitter(self.tokenizer, self.normalised, self._is_known, any_case, work)
        is_text = (self.tokenizer.is_raw or as_typed) if tokenize is None else tokenize
        split = splitter.of_alternatives if is_text else None
        splitter.done = grouped = read_groups(scanned, tokens, self.normalised, split, work)
        coding = None
        if grouped:
            coding = Coding(self._store, self._layers, self.normalised, any_case, work)
            tokens = tokens.replaced(coding.without_faults(grouped, tokens.failures))

        def resolved(readings: Readings) -> Resolved:
            patterns = parse_tokens(tokens.replaced(readings.changes), self.normalised, work, split)
            patterns = patterns.failing(self._length_faults(patterns, scanned, readings, work))
            given = coding.ids_for(patterns) if coding else {}
            with self._store.reader() as reader:
                batch, is_unknown = look_up(reader, patterns, any_case, work, given)
            split_as, partial = readings.tokens, readings.partial
            return Resolved(patterns, batch, is_unknown, split_as, partial, grouped, coding)

        asked = resolved(splitter.of_all(scanned, tokens.failures) if tokenize else Readings())
        if is_text and not tokenize:
            readings = splitter.where_needed(
                scanned, asked.patterns, asked.is_unknown, self.lengths
            )
            asked = resolved(readings) if readings.changes or readings.partial else asked
        if not coding and len(asked.batch.shapes) == len(asked.batch.queries):
            return asked
        return self._each_match_once(asked, work)

    def _each_match_once(self, asked: Resolved, work: Work) -> Resolved:
        """The search of the text sees to that itself."""
        programs, excluded = asked.coding.checks_for(asked.patterns) if asked.coding else (None, {})
        asked, in_tables = asked._replace(programs=programs), ~need_text(asked.batch, programs)
        found = disjoint(self._store, asked.patterns, asked.batch, excluded, in_tables, work)
        if not found:
            return asked
        patterns, batch, old_slots = found
        programs = programs and programs._replace(of_slots=programs.of_slots[old_slots])
        return asked._replace(patterns=patterns, batch=batch, programs=programs)

    def holds(self, slots: Slots) -> bool:
        """Whether the index can answer a pattern of this length."""
        return has_lengths(slots, self.lengths)

    def _is_known(self, word: str, work: Work) -> bool:
        """In any letter case."""
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words([word], self.normalised), True, work)
        return bool(ids[0] != UNKNOWN)

    def _length_faults(
        self, patterns: Patterns, queries: Queries, readings: Readings, work: Work
    ) -> Iterator[tuple[int, str]]:
        for position, cause in length_faults(patterns, self.lengths):
            given = queries[position]
            meant, *_ = readings.changes.get(position) or [slots_of(given)]
            first, end = patterns.queries[position : position + 2]
            longest = np.diff(patterns.shapes[first : end + 1]).max()
            yield position, self._with_advice(cause, given, meant, longest)
            work.charge(_ROWS_AN_ADVICE, position)

    def _with_advice(self, cause: str, given: Query, meant: Slots, longest: int) -> str:
        """For a pattern of a length that the index does not hold."""
        if advice := syntax_advice(given, max(self.lengths)):
            return f"{cause}; {advice.text}"
        if meant and meant != slots_of(given):
            cause += f"; it is tokenized as “{written(meant)[:200]}”"
        manifest = self._manifest
        is_text = all(source.format in ("text", "tokenized") for source in manifest.sources)
        if manifest.arcs:
            cause += ". This index counts arcs, as a head, a relation and a dependent"
        elif is_text and not manifest.text and 0 < longest <= MAX_LENGTH:
            cause += ". An index built with --keep-text answers longer patterns"
        return cause
