"""A pattern's variants: what it becomes with one choice for each glob, alternative and gap."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.notation import written_slot
from headcount_service.patterns.patterns import Patterns
from headcount_service.patterns.scanner import TERM
from headcount_service.work import Work

Filler = tuple[Sequence[str], int]
_ROWS_A_SLOT = 200


def templates(patterns: Patterns, work: Work) -> Array:
    """By shape: the first of its query that can give the same variant."""
    firsts = np.arange(len(patterns.shapes) - 1)
    if len(patterns.shapes) == len(patterns.queries):
        return firsts
    doubtful = patterns.repeating(np.diff(patterns.shapes)).tolist()
    words = patterns.words.strings() if doubtful else []
    for query in doubtful:
        start, end = patterns.queries[query : query + 2].tolist()
        work.charge(_ROWS_A_SLOT * int(patterns.shapes[end] - patterns.shapes[start]), query)
        seen: dict[tuple[str | None, ...], int] = {}
        for shape in range(start, end):
            firsts[shape] = seen.setdefault(_template(patterns, shape, words), shape)
    return firsts


def _template(patterns: Patterns, shape: int, words: Sequence[str]) -> tuple[str | None, ...]:
    """Its written tokens, with None for a term."""
    kinds = patterns.kinds[patterns.shapes[shape] : patterns.shapes[shape + 1]].tolist()
    slots = zip(kinds, written_slots(patterns, shape, words), strict=True)
    return tuple(None if kind == TERM else token for kind, token in slots)


def best_variants(
    patterns: Patterns, by_shape: Sequence[Iterable[Filler]], k: int
) -> list[list[Filler]]:
    """`by_shape` has the best fillers of each shape's terms. A variant is its written tokens."""
    words = patterns.words.strings()

    def variants(shape: int) -> Iterable[Filler]:
        fixed = _template(patterns, shape, words)
        for fill, count in by_shape[shape]:
            chosen = map(written_slot, fill)
            yield [next(chosen) if token is None else token for token in fixed], count

    best = []
    for first, end in pairwise(patterns.queries.tolist()):
        found = chain.from_iterable(map(variants, range(first, end)))
        # The sort is stable: ties go by shape, and then as the fillers do.
        best.append(sorted(found, key=lambda variant: -variant[1])[:k])
    return best


def written_slots(patterns: Patterns, shape: int, words: Sequence[str]) -> list[str]:
    """`words` are those of the patterns, as strings."""
    ends = patterns.slots[patterns.shapes[shape] : patterns.shapes[shape + 1] + 1].tolist()
    tokens = []
    for start, end in pairwise(ends):
        choices = [words[number] for number in patterns.numbers[start:end].tolist()]
        is_one_word = len(choices) == 1 and ANY not in choices[0]
        tokens.append(written_slot(choices[0] if is_one_word else choices or None))
    return tokens


def as_columns(best: list[list[Filler]]) -> tuple[Array, Array, Array, list[str]]:
    """The `offsets`, `counts`, `fill` and `words` of `Tops`."""
    listed, numbers = list(chain.from_iterable(best)), dict[str, int]()
    fill = np.full((len(listed), max((len(row) for row, _ in listed), default=0)), -1, np.int32)
    for row, (tokens, _) in zip(fill, listed, strict=True):
        row[: len(tokens)] = [numbers.setdefault(token, len(numbers)) for token in tokens]
    counts = np.array([count for _, count in listed], np.int64)
    return offsets_of(np.array([*map(len, best)], np.int64)), counts, fill, list(numbers)
