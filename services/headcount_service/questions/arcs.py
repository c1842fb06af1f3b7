"""Collocates in an index of arcs, which has `head relation dependent` for its trigrams."""

from collections.abc import Callable

import numpy as np

from headcount_service.engine.results import Tops
from headcount_service.engine.variants import written_slots
from headcount_service.errors import QueryError
from headcount_service.patterns.parsing import Patterns

_DEPENDENTS = "“{}” with left 0 and right 1 ranks the dependents"
_HEADS = "“{}” with left 1 and right 0 ranks the heads"


def check_window_of_arcs(patterns: Patterns, places: int, top: Callable[[list[str]], Tops]) -> None:
    """Beside anything but half of an arc stand relations, which are no collocates."""
    is_unfit = (np.diff(patterns.shapes) != 2) | (places > 1)
    if not is_unfit.any():
        return
    shape = int(is_unfit.argmax())
    tokens = written_slots(patterns, shape, patterns.words.strings())
    given = " ".join(tokens) if len(tokens) == 2 else tokens[0]
    after, before = (_commonest_filler(top([query])) for query in (f"{given} *", f"* {given}"))
    forms = []
    if after:
        forms.append(_DEPENDENTS.format(given if len(tokens) == 2 else f"{given} {after[-1]}"))
    if before:
        forms.append(_HEADS.format(given if len(tokens) == 2 else f"{before[0]} {given}"))
    raise QueryError(
        patterns.query_of(shape),
        "this index counts arcs, so a pattern needs a word and a relation, and a window of one "
        f"place beside the relation: {'; '.join(forms) or _DEPENDENTS.format('HEAD RELATION')}",
    )


def _commonest_filler(tops: Tops) -> list[str]:
    return [tops.words[word] for word in tops.fill[:1].ravel().tolist()]
