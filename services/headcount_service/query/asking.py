"""From queries as they were asked to the patterns over ids that they mean."""

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from headcount_common.text.characters import index_spelling
from headcount_service.errors import QueryError
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.query.counting import count_all
from headcount_service.query.lookup import Batch, find_ids, look_up, unknown_words
from headcount_service.query.notation import Query, as_query, lengths_of, slots_of, written
from headcount_service.query.patterns import Patterns, check_lengths, parse_patterns, parse_words
from headcount_service.query.results import Slots, Tokenized
from headcount_service.query.scanned import Queries
from headcount_service.query.syntax import syntax_advice
from headcount_service.query.tokenizing import QueryTokenizer
from headcount_service.query.typed import Typed, find_typed
from headcount_service.query.work import Work
from headcount_service.spelling import MARKS, normalise, with_capital_marks
from headcount_service.store.opening import Store
from headcount_service.store.text import MAX_LENGTH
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


class _Options(NamedTuple):
    any_case: bool
    is_typed: bool
    work: Work


class Asking:
    def __init__(self, store: Store) -> None:
        self._store, self._manifest = store, store.manifest
        self.tokenizer = QueryTokenizer(store.manifest)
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
        self, queries: Sequence[Query], tokenize: bool | None, any_case: bool, work: Work
    ) -> Asked:
        """If `tokenize` is None, the strings that need it are, against an index of raw text."""
        queries = Queries.of(queries)
        options = _Options(any_case, bool(tokenize or (tokenize is None and self._is_raw)), work)
        if tokenize:
            split = [self.tokenizer.split(query, at, work) for at, query in enumerate(queries)]
            meant = list(map(as_query, split))
            return self._literally(meant, queries, options)._replace(tokens=[*split])
        asked = self._literally(queries, queries, options)
        if not options.is_typed:
            return asked
        typed = find_typed(queries, asked.patterns, asked.is_unknown, self.tokenizer, work)
        if not (changed := self._meant(queries, typed, options)):
            return asked
        tokens: list[Slots | None] = [None] * len(queries)
        for position, slots in changed.items():
            tokens[position] = slots
        again = queries.replaced({at: [written(slots)] for at, slots in changed.items()})
        return self._literally(again, queries, options)._replace(tokens=tokens)

    def holds(self, slots: Slots) -> bool:
        """Whether the index can answer a pattern of this length."""
        return all(length in self.lengths for length in lengths_of(slots))

    def _meant(self, queries: Sequence[Query], typed: Typed, options: _Options) -> dict[int, Slots]:
        """A word that the index holds stays whole, unless the pattern then matches nothing."""

        def is_held(word: str) -> bool:
            return self.normalised(word) in typed.held

        work, meant, whole = options.work, {}, {}
        for at in typed.positions:
            meant[at] = self.tokenizer.split(queries[at], at, work)
            if typed.held and any(map(is_held, str(queries[at]).split())):
                if self.holds(slots := self.tokenizer.split(queries[at], at, work, is_held)):
                    whole[at] = slots
            elif not self.holds(meant[at]):
                break  # The batch will be refused.
        if whole:
            strings = list(map(written, whole.values()))
            try:
                counts = count_all(
                    self._store, self._literally(strings, strings, options).batch, work
                )
            except QueryError as error:
                raise type(error)([*whole][error.position or 0], error.cause) from None
            for (at, slots), count in zip(whole.items(), counts, strict=True):
                if count or not self.holds(meant[at]):
                    meant[at] = slots
        return {at: slots for at, slots in meant.items() if slots != slots_of(queries[at])}

    def _literally(
        self, meant: Sequence[Query], given: Sequence[Query], options: _Options
    ) -> Asked:
        any_case, is_typed, work = options
        split = partial(self._runs_of, any_case=any_case, work=work) if is_typed else None
        patterns = parse_patterns(meant, self.normalised, work, split)
        try:
            check_lengths(patterns, self.lengths)
        except QueryError as error:
            at, cause = error.position or 0, error.cause
            if advice := syntax_advice(given[at], max(self.lengths)):
                cause += f"; {advice.text}"
            elif (slots := slots_of(meant[at])) and slots != slots_of(given[at]):
                cause += f"; it is tokenized as “{written(slots)[:200]}”"
            is_text = all(
                source.format in ("text", "tokenized") for source in self._manifest.sources
            )
            if is_text and not self._manifest.text and "length" in error.cause and not advice:
                cause += ". An index built with --keep-text answers longer patterns"
            raise QueryError(at, cause) from None
        with self._store.reader() as reader:
            return Asked(patterns, *look_up(reader, patterns, any_case, work))

    def _runs_of(self, choices: list[str], any_case: bool, work: Work) -> list[list[str]]:
        runs: dict[str, list[str]] = {}
        for run in (run for choice in choices for run in self._readings(choice, work)):
            spelled = self.normalised(" ".join(run))
            runs.setdefault(spelled.casefold() if any_case and run[1:] else spelled, run)
        return list(runs.values())

    def _readings(self, word: str, work: Work) -> list[list[str]]:
        """An alternative such as `No.` may stand in the text both whole and split."""
        if ANY in word or (self._is_raw and not self.tokenizer.changing([word], work)):
            return [[word]]
        split = list(map(str, self.tokenizer.split([word], 0, work))) or [word]
        if not self._is_raw or self.tokenizer.has_clitic(word):
            return [split]
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words([word], self.normalised), True, work)
        return [split] if ids[0] == UNKNOWN else [[word], split]
