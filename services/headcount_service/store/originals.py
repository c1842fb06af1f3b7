"""Kept text as it was written."""

from collections.abc import Iterable

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import decode_lines
from headcount_service.store import text
from headcount_service.store.reader import Reader
from headcount_service.store.vocabulary import spell

_CASE_MASK = (1 << text.CASE_BITS) - 1


def original_words(reader: Reader, tokens: Array, shards: Array, positions: Array) -> list[str]:
    """In their own letter case. Each of the tokens comes with its shard and its position."""
    distinct, numbers = np.unique(tokens, return_inverse=True)
    words = decode_lines(spell(reader, distinct >> text.ID_SHIFT))
    found = np.array(with_cases(words, distinct & _CASE_MASK, ()), object)[numbers]
    odd = tokens & _CASE_MASK == text.ODD
    found[odd] = decode_lines(text.read_notes(reader, text.ODDITIES, shards[odd], positions[odd]))
    return list(found.tolist())


def with_cases(words: list[str], cases: Array, spellings: Iterable[str]) -> list[str]:
    """Changes the list. The `spellings` are for those whose case is ODD."""
    coded = np.flatnonzero((cases != text.AS_STORED) & (cases != text.ODD))
    for place, case in zip(coded.tolist(), cases[coded].tolist(), strict=True):
        words[place] = text.in_case(words[place], case)
    for place, spelling in zip(np.flatnonzero(cases == text.ODD).tolist(), spellings, strict=False):
        words[place] = spelling
    return words


def sources_at(reader: Reader, shards: Array, positions: Array) -> list[str]:
    return decode_lines(text.read_notes(reader, text.DOCUMENTS, shards, positions))
