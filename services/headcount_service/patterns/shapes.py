"""A pattern's shapes: one pattern of a fixed length for each length of its gaps."""

import math
from collections.abc import Callable
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.patterns.notation import TOKEN, choices_of, gap_of, written_choice
from headcount_service.patterns.scanned import Queries
from headcount_service.store.text import MAX_LENGTH
from headcount_service.work import Work

MAX_SHAPES = 1024
_ROWS_A_SHAPE, _ROWS_A_CHARACTER = 300, 20
Splitting = Callable[[list[str]], list[list[str]]]
"""From alternatives as they were typed to the distinct runs of tokens that they stand for."""


class Shapes(NamedTuple):
    all: Queries
    starts: Array
    """Query q has the shapes starts[q] to starts[q + 1]."""


def shapes_of(queries: Queries, work: Work, split: Splitting | None = None) -> Shapes:
    """With `split`, an alternative of several tokens, as in `can't|won't`, is a shape too."""
    if not queries.special:
        return Shapes(queries, np.arange(len(queries) + 1))
    forms: dict[str, list[str]] = {}
    for number, token in queries.special.items():
        try:
            work.charge(_ROWS_A_SHAPE + _ROWS_A_CHARACTER * len(token), 0)
            forms[token] = [token] if gap_of(token) else _forms(token, split)
        except ValueError as error:
            raise QueryError(queries.strings_with([number])[0], str(error)) from None
    varying = [
        n for n, token in queries.special.items() if gap_of(token) or forms[token] != [token]
    ]
    sizes, changes = np.ones(len(queries) + 1, np.int64), {}
    for position in queries.strings_with(varying):
        query = str(queries[position])
        if split and not query.isascii():  # Raw text has no token with any kind of space in it.
            query = " ".join(query.split())
        parts = _parts(TOKEN.findall(query), forms, split, position)
        sizes[position + 1] = size = math.prod(map(len, parts))
        if size > MAX_SHAPES:
            cause = f"its gaps and alternatives make over {MAX_SHAPES:,} patterns of fixed length"
            raise QueryError(position, cause)
        longest = sum(max(map(len, part)) for part in parts)
        work.charge(size * (_ROWS_A_SHAPE + _ROWS_A_CHARACTER * longest), position)
        changes[position] = [" ".join(chosen) for chosen in product(*parts)]
    return Shapes(queries.replaced(changes) if changes else queries, sizes.cumsum() - 1)


def _parts(
    tokens: list[str], forms: dict[str, list[str]], split: Splitting | None, position: int
) -> list[list[str]]:
    """The ways to write each token. Gaps that touch are one, so that no length counts twice."""
    parts, longest = [], 0
    try:
        gaps = [(token, gap_of(token)) for token in tokens]
    except ValueError as error:
        raise QueryError(position, str(error)) from None
    for is_gap, run in groupby(gaps, lambda pair: bool(pair[1])):
        own = list(run)
        least, most = (sum(gap[end] if gap else 1 for _, gap in own) for end in (0, -1))
        if (longest := longest + most) > MAX_LENGTH:
            raise QueryError(position, f"the pattern can have over {MAX_LENGTH} tokens")
        if is_gap:
            parts.append(["* " * length for length in range(least, most + 1)])
        else:
            parts += [forms.get(token) or _forms(token, split) for token, _ in own]
    return parts


def _forms(token: str, split: Splitting | None) -> list[str]:
    if split and len(apart := token.split()) > 1:
        return [" ".join(apart)]
    if not split or len(choices := choices_of(token)) == 1:
        return [token]
    if (runs := split(choices)) == [[choice] for choice in choices]:
        return [token]
    distinct = [list(map(written_choice, own)) for own in runs]
    singles = [own[0] for own in distinct if len(own) == 1]
    # A word that is given twice is an alternative, and so is shown among the fillers.
    forms = [" ".join(f"{word}|{word}" for word in own) for own in distinct if len(own) > 1]
    return ["|".join([*singles, singles[0]]), *forms] if singles else forms
