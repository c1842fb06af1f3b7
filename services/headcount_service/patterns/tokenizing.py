"""Splitting a query's words as the index's text was split."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import cast

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_common.text.characters import index_spelling
from headcount_common.text.chunks import FUSED_SPELLINGS, split_words
from headcount_common.text.languages import ENGLISH
from headcount_common.text.tokenizer import Token, language_of, split_sentences, tokenize
from headcount_common.text.treebank_words import BRACKET_NAMES, NEGATION_IN_FULL
from headcount_service.errors import QueryError
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.words import MAX_WORD_BYTES
from headcount_service.patterns.failures import PatternError
from headcount_service.patterns.notation import (
    Query,
    Slots,
    Term,
    choices_of,
    gap_of,
    is_literal,
    slot_of,
    slots_of,
    written_choice,
)
from headcount_service.store.manifest import Conventions
from headcount_service.work import Work

# What tokenizing costs, in rows that could be read in that time.
_ROWS_A_QUERY, _ROWS_A_CHARACTER = 1_000, 100
_REMEMBERED_WORDS, _LONGEST_REMEMBERED_WORD = 1 << 16, 40
# No rule of the tokenizer adds, drops or changes this letter, and no accent composes with it.
_STABLE_LETTER = "q"


class QueryTokenizer:
    def __init__(self, tokenizer: str | None, conventions: Conventions) -> None:
        """Those of the index."""
        self._conventions = conventions
        self._language = language_of(tokenizer)
        self.is_raw = tokenizer is not None
        self._remembered = lru_cache(_REMEMBERED_WORDS)(self._stays_whole)

    def slots_of(self, query: Query) -> Slots:
        if isinstance(query, str) and self.is_raw:  # Its text had no token with a space in it.
            query = " ".join(query.split())
        return slots_of(query)

    def split(self, query: Query, position: int, work: Work, kept: Collection[int] = ()) -> Slots:
        """Wildcards, globs, alternatives and the slots at the `kept` places stay as they are."""
        given = self.slots_of(query)
        characters = sum(len(slot) for slot in given if slot and is_literal(slot))
        if characters > MAX_WORD_BYTES:
            cause = f"a pattern to be tokenized may have {MAX_WORD_BYTES:,} characters at most"
            raise PatternError(position, cause)
        work.charge(_ROWS_A_QUERY + _ROWS_A_CHARACTER * characters, position)
        slots: Slots = []
        run: list[str] = []
        for place, slot in enumerate([*given, None]):
            if isinstance(slot, str) and is_literal(slot) and place not in kept:
                run.append(slot)
                continue
            if run:  # Neighbours go in together: a full stop splits off only at a phrase's end.
                slots += self.words(" ".join(run))
                run = []
            slots.append(slot)
        return slots[:-1]

    def split_plain(self, texts: list[str], positions: Array, work: Work) -> Iterator[Slots]:
        """`split` of strings that have only words and spaces, and are not too long."""
        needs = np.zeros(positions.max(initial=0) + 1, np.int64)
        needs[positions] = _ROWS_A_CHARACTER * np.fromiter(map(len, texts), np.int64)
        work.charge_each(needs.cumsum())
        return cast(Iterator[Slots], map(self.words, texts))

    def split_globs(self, slots: Slots, position: int, work: Work) -> Slots:
        """As `split`, but `door-han*` gives `door - han*`. Tokens cost next to nothing."""
        if self.changing(map(str, filter(is_literal, slots)), work):
            slots = self.split(slots, position, work)
        return [part for slot in slots for part in self._split_glob(slot, position, work)]

    def _split_glob(self, slot: str | list[str] | None, position: int, work: Work) -> Slots:
        if not isinstance(slot, Term) or gap_of(slot) or len(choices := choices_of(slot)) > 1:
            return [slot]
        # A star is split as a letter is, and then found again by counting those letters.
        if not self.changing([word := choices[0].replace(ANY, _STABLE_LETTER)], work):
            return [slot]
        meant = iter(re.findall(f"[{ANY}{_STABLE_LETTER}]", choices[0]))
        parts = map(str, self.split([word], position, work))
        globs = [re.sub(_STABLE_LETTER, lambda _: next(meant), part) for part in parts]
        return [slot_of(written_choice(glob)) for glob in globs]

    def changing(self, words: Iterable[str], work: Work) -> list[int]:
        """The places of the words that, each by itself, are not tokenized as they stand."""
        is_english, changing, doubtful = self._language == ENGLISH, [], {}
        for place, word in enumerate(words):
            if is_english and word.isascii() and word.isalpha():
                if word.lower() in FUSED_SPELLINGS:
                    changing.append(place)
            elif len(word) <= MAX_WORD_BYTES:  # No phrase is longer, and the index lacks it.
                doubtful[place] = word
        work.charge(_ROWS_A_CHARACTER * sum(map(len, doubtful.values())), 0)
        changing += [place for place, word in doubtful.items() if not self._is_token(word)]
        return sorted(changing)

    def _is_token(self, word: str) -> bool:
        is_short = len(word) <= _LONGEST_REMEMBERED_WORD
        return self._remembered(word) if is_short else self._stays_whole(word)

    def is_stray(self, word: str) -> bool:
        """An older index of raw text may hold a few such as `women's`, before odd punctuation."""
        is_english_text = self.is_raw and self._language == ENGLISH
        return is_english_text and "'" in word and len(split_words(word)) > 1

    def _stays_whole(self, word: str) -> bool:
        try:
            return tokenize(word, self._language) == [word]
        except HeadcountError:
            return False  # spaCy is missing, which `split` reports.

    def words(self, text: str) -> list[str]:
        try:
            if self.is_raw:
                return tokenize(text, self._language)
            return list(chain.from_iterable(self.sentences(text)))
        except HeadcountError as error:
            raise QueryError(None, f"on the server, {error}. Or ask with --literal") from None

    def sentences(self, text: str) -> list[list[str]]:
        """By the conventions of an index whose text came split into words."""
        return [self._respelled(text, tokens) for tokens in split_sentences(text, self._language)]

    def _respelled(self, text: str, tokens: list[Token]) -> list[str]:
        words: list[str] = []
        for token in tokens:
            first, *rest = _spelled(token, self._conventions)
            joins_hyphens = self._conventions.hyphens == "joined"
            if joins_hyphens and words and _at_inner_hyphen(text, token.start):
                first = words.pop() + first
            words += [first, *rest]
        return words


def _spelled(token: Token, conventions: Conventions) -> list[str]:
    words = [index_spelling(word) for word in token.words]
    if conventions.contractions == "joined":
        words = ["".join(words)]
    elif conventions.contractions != "treebank" and "n't" in words:
        words = [NEGATION_IN_FULL.get(word, _capitalized(word)) for word in words]
    if conventions.brackets == "treebank":
        words = [BRACKET_NAMES.get(word, word) for word in words]
    return words


def _capitalized(word: str) -> str:
    """`Will` for the `Wo` of `Won't`."""
    return NEGATION_IN_FULL.get(word.lower(), "").capitalize() or word


def _at_inner_hyphen(text: str, position: int) -> bool:
    """Whether a hyphen between two letters or digits starts or ends here."""
    return any(
        text[hyphen : hyphen + 1] == "-"
        and text[hyphen - 1 : hyphen].isalnum()
        and text[hyphen + 1 : hyphen + 2].isalnum()
        for hyphen in (position - 1, position)
    )
