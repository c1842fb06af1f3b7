"""A pattern's variants: what it becomes with one choice for each glob, alternative and gap."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.notation import written_slot
from headcount_service.patterns.patterns import Patterns

Filler = tuple[Sequence[str], int]


def best_variants(
    patterns: Patterns, by_shape: Sequence[Iterable[Filler]], k: int
) -> list[list[Filler]]:
    """`by_shape` has the best fillers of each shape's terms. A variant is its written tokens."""
    words, are_terms = patterns.words.strings(), patterns.terms

    def variants(shape: int) -> Iterable[Filler]:
        terms = are_terms[patterns.shapes[shape] : patterns.shapes[shape + 1]].tolist()
        slots = zip(terms, written_slots(patterns, shape, words), strict=True)
        fixed = [None if is_term else token for is_term, token in slots]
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
