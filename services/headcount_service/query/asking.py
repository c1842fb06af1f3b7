"""From queries as they were asked to the patterns over ids that they mean."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from headcount_common.text.characters import index_spelling
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.query.counting import count_all
from headcount_service.query.lookup import Batch, find_ids, look_up, unknown_words
from headcount_service.query.patterns import (
    Patterns,
    Queries,
    Query,
    check_lengths,
    parse_patterns,
    parse_words,
    slots_of,
    written,
)
from headcount_service.query.results import Slots, Tokenized
from headcount_service.query.syntax import syntax_advice
from headcount_service.query.tokenizing import QueryTokenizer
from headcount_service.query.typed import Typed, find_typed
from headcount_service.query.work import Work
from headcount_service.spelling import MARKS, normalise, with_capital_marks
from headcount_service.store.opening import Store
from headcount_service.store.vocabulary import UNKNOWN


class Asked(NamedTuple):
    patterns: Patterns
    batch: Batch
    is_unknown: Array
    """For each of the patterns' words."""
    tokens: Tokenized = None

    @property
    def unknown(self) -> list[str]:
        return unknown_words(self.patterns.words, self.is_unknown)


class Asking:
    def __init__(self, store: Store) -> None:
        self._store, self._manifest = store, store.manifest
        self.tokenizer = QueryTokenizer(store.manifest)

    def normalised(self, text: str) -> str:
        text = index_spelling(text) if self._manifest.tokenizer else text
        if "<" in text:
            text = with_capital_marks(text, self._marks_in_capitals)
        return normalise(text, lowercase=self._manifest.lowercase)

    @cached_property
    def _marks_in_capitals(self) -> list[str]:
        """An older index of tokenized text may hold `<unk>` as a word of its own."""
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words(MARKS, str.lower), False, Work())
        return [mark for mark, found in zip(MARKS, ids, strict=True) if found == UNKNOWN]

    def look_up(
        self, queries: Sequence[Query], tokenize: bool | None, any_case: bool, work: Work
    ) -> Asked:
        """If `tokenize` is None, the strings that need it are, against an index of raw text."""
        queries = Queries.of(queries)
        if tokenize:
            split = [self.tokenizer.split(query, at, work) for at, query in enumerate(queries)]
            return self._literally(split, queries, any_case, work)._replace(tokens=[*split])
        asked = self._literally(queries, queries, any_case, work)
        if tokenize is not None or not self._manifest.tokenizer:
            return asked
        typed = find_typed(queries, asked.patterns, asked.is_unknown, self.tokenizer, work)
        if not (changed := self._meant(queries, typed, any_case, work)):
            return asked
        meant = queries.replaced({position: written(slots) for position, slots in changed.items()})
        tokens: list[Slots | None] = [None] * len(queries)
        for position, slots in changed.items():
            tokens[position] = slots
        return self._literally(meant, queries, any_case, work)._replace(tokens=tokens)

    def _meant(
        self, queries: Sequence[Query], typed: Typed, any_case: bool, work: Work
    ) -> dict[int, Slots]:
        """A word that the index holds stays whole, unless the pattern then matches nothing."""

        def is_held(word: str) -> bool:
            return self.normalised(word) in typed.held

        orders, meant, whole = self._manifest.orders, {}, {}
        for at in typed.positions:
            meant[at] = self.tokenizer.split(queries[at], at, work)
            if typed.held and any(map(is_held, str(queries[at]).split())):
                if len(slots := self.tokenizer.split(queries[at], at, work, is_held)) in orders:
                    whole[at] = slots
            elif len(meant[at]) not in orders:
                break  # The batch will be refused.
        if whole:
            batch = self._literally([*whole.values()], [*whole.values()], any_case, work).batch
            try:
                counts = count_all(self._store, batch, work)
            except QueryError as error:
                raise type(error)([*whole][error.position or 0], error.cause) from None
            for (at, slots), count in zip(whole.items(), counts, strict=True):
                if count or len(meant[at]) not in orders:
                    meant[at] = slots
        return {at: slots for at, slots in meant.items() if slots != slots_of(queries[at])}

    def _literally(
        self, meant: Sequence[Query], given: Sequence[Query], any_case: bool, work: Work
    ) -> Asked:
        patterns = parse_patterns(meant, self.normalised)
        try:
            check_lengths(patterns, self._manifest.orders)
        except QueryError as error:
            at, cause = error.position or 0, error.cause
            if advice := syntax_advice(given[at]):
                cause += f"; {advice.text}"
            elif (slots := slots_of(meant[at])) and slots != slots_of(given[at]):
                cause += f"; it is tokenized as “{written(slots)[:200]}”"
            raise QueryError(at, cause) from None
        with self._store.reader() as reader:
            return Asked(patterns, *look_up(reader, patterns, any_case, work))
