"""The runs of tokens that text in a query stands for.

`can't play` has the one reading `ca n't play`. The text has `No.` in `No. 5` and `No .` at a
sentence's end, so `said No.` has two readings, and counts their sum.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.words import MAX_WORD_BYTES, byte_set
from headcount_service.patterns.failures import Failures, PatternError
from headcount_service.patterns.notation import (
    NOTATION,
    Slots,
    Spelling,
    Tokenized,
    is_literal,
    lengths_of,
    slots_of,
)
from headcount_service.patterns.patterns import Patterns
from headcount_service.patterns.queries import Queries
from headcount_service.patterns.tokenizing import QueryTokenizer
from headcount_service.work import Work

_MOST_AMBIGUOUS_WORDS = 6
# A known word without one of these after its first byte is surely a token.
_INNER_MARKS = byte_set(b".'")


class Readings(NamedTuple):
    changes: Mapping[int, list[Slots]] = {}
    """By position, for the queries that are not to be looked up as they stand."""
    tokens: Tokenized = None
    partial: Sequence[int] = ()
    """The queries with a further reading, which is longer than the index holds."""


@dataclass
class Splitter:
    """Finds the readings of one batch."""

    tokenizer: QueryTokenizer
    spell: Spelling
    is_known: Callable[[str, Work], bool]
    any_case: bool
    work: Work
    done: Collection[int] = ()
    """The queries whose words are split already."""

    def of_all(self, queries: Queries, failures: Failures) -> Readings:
        tokens: list[Slots | None] = [None] * len(queries)
        for position, query in enumerate(queries):
            try:
                if position not in self.done:
                    tokens[position] = self.tokenizer.split(query, position, self.work)
            except PatternError as error:
                failures.add(position, error.cause)
        changes = {at: [slots] for at, slots in enumerate(tokens) if slots is not None}
        return Readings(changes, tokens)

    def where_needed(
        self, queries: Queries, patterns: Patterns, is_unknown: Array, lengths: Collection[int]
    ) -> Readings:
        """The batch was looked up as it stands, so that one of tokens alone costs no more."""
        positions, held, is_ambiguous = self._untokenized(queries, patterns, is_unknown)
        if not len(positions):
            return Readings()
        tokens: list[Slots | None] = [None] * len(queries)
        changes: dict[int, list[Slots]] = {}
        partial = []
        # Decoding all at once takes a tenth of the time for each.
        decoded = list(queries) if 10 * len(positions) > len(queries) else queries
        texts: list[Any] = [decoded[position] for position in positions.tolist()]
        is_plain = np.fromiter(map(_is_plain, texts), np.bool_) & ~is_ambiguous[positions]
        split = self.tokenizer.split_plain(
            [*compress(texts, is_plain)], positions[is_plain], self.work
        )
        for position, text, plain in zip(positions.tolist(), texts, is_plain.tolist(), strict=True):
            if plain and len(words := next(split)) in lengths:
                if words != text.split():
                    changes[position], tokens[position] = [words], words
                continue
            # A word with an unusual space in it was looked up whole, and so may hide a held one.
            may_have_held = is_ambiguous[position] or not text.isprintable()
            try:
                readings = self._of_string(text, position, held if may_have_held else set())
            except PatternError as error:
                patterns.failures.add(position, error.cause)
                changes[position] = [[]]  # It is no longer to be looked up as it stands.
                continue
            answerable = [slots for slots in readings if has_lengths(slots, lengths)]
            if 0 < len(answerable) < len(readings):
                partial.append(position)
            chosen, given = answerable or readings[-1:], slots_of(text)
            if chosen != [given]:
                changes[position] = chosen
            if chosen[0] != given:
                tokens[position] = chosen[0]
            if not answerable and not patterns.failures.report:
                break  # The batch will be refused.
        return Readings(changes, tokens if any(tokens) else None, partial)

    def of_alternatives(self, choices: list[str]) -> list[list[str]]:
        """Distinct runs of words, so that no match counts twice."""
        runs: dict[str, list[str]] = {}
        for choice in choices:
            for run in self._of_word(choice):
                spelled = self.spell(" ".join(run))
                runs.setdefault(spelled.casefold() if self.any_case and run[1:] else spelled, run)
        return list(runs.values())

    def _untokenized(
        self, queries: Queries, patterns: Patterns, is_unknown: Array
    ) -> tuple[Array, set[str], Array]:
        """The strings with a word that tokenizing would change, and such words as the index holds.

        The last tells of each query whether it has one of those.
        """

        def changing_among(chosen: Array) -> dict[int, str]:
            numbers = np.flatnonzero(chosen)
            words = patterns.words.take(numbers).strings()
            places = self.tokenizer.changing(words, self.work)
            return dict(zip(numbers[places].tolist(), map(words.__getitem__, places), strict=True))

        nothing = np.zeros(0, np.int64), set[str](), np.zeros(0, np.bool_)
        is_doubtful = is_unknown | patterns.words.having(_INNER_MARKS, skip=1)
        if not np.count_nonzero(is_doubtful) or not (is_string := queries.are_strings).any():
            return nothing
        is_doubtful[patterns.globs] = is_doubtful[patterns.conditions] = False
        if not (changing := changing_among(is_doubtful)):
            return nothing
        sizes = np.diff(patterns.slots[patterns.shapes[patterns.queries]])
        owners = np.repeat(np.arange(len(queries)), sizes)

        def having(numbers: Iterable[int]) -> Array:
            is_sought, found = np.zeros(len(is_unknown), np.bool_), np.zeros(len(queries), np.bool_)
            is_sought[list(numbers)] = True
            found[owners[is_sought.take(patterns.numbers)]] = True
            return found

        is_text = having(changing) & is_string
        is_text[[*patterns.failures, *self.done]] = False
        is_in_text = np.zeros(len(is_unknown), np.bool_)
        is_in_text[patterns.numbers[is_text.take(owners)]] = True
        known = changing_among(is_in_text & ~is_unknown)
        held = {at: word for at, word in known.items() if not self.tokenizer.is_stray(word)}
        return np.flatnonzero(is_text), set(held.values()), having(held)

    def _of_string(self, query: str, position: int, held: set[str]) -> list[Slots]:
        """The first keeps all the words whole that the index holds so, and the last none."""
        given = self.tokenizer.slots_of(query)
        ambiguous = [
            place
            for place, slot in enumerate(given)
            if held and is_literal(slot) and self.spell(str(slot)) in held
        ]
        sizes: Sequence[int] = range(len(ambiguous), -1, -1)
        if len(ambiguous) > _MOST_AMBIGUOUS_WORDS:
            sizes = [len(ambiguous), 0]
        readings: list[Slots] = []
        for size in sizes:
            for kept in combinations(ambiguous, size):
                slots = self.tokenizer.split(given, position, self.work, kept)
                if slots not in readings:
                    readings.append(slots)
        return readings

    def _of_word(self, word: str) -> list[list[str]]:
        tokenizer = self.tokenizer
        if ANY in word or (tokenizer.is_raw and not tokenizer.changing([word], self.work)):
            return [[word]]
        split = list(map(str, tokenizer.split([word], 0, self.work))) or [word]
        if tokenizer.is_stray(word) or not self.is_known(word, self.work):
            return [split]
        return [[word], split]


def _is_plain(text: str) -> bool:
    """Whether it has only words, and spaces of the usual kind."""
    return not NOTATION.search(text) and text.isprintable() and len(text) <= MAX_WORD_BYTES


def has_lengths(slots: Slots, lengths: Collection[int]) -> bool:
    """Whether each length that the pattern can have is one of these."""
    return all(map(lengths.__contains__, lengths_of(slots)))
