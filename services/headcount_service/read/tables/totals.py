"""A table's closing row of totals, which would be stored as a very common word."""

import re
from collections.abc import Iterator
from functools import partial

from headcount_common.errors import InputError
from headcount_service.native.words import Words
from headcount_service.read.lines import Lines
from headcount_service.read.pieces import Piece

# As Excel, R's addmargins and pandas' margins label it.
_LABEL = re.compile(r"(?i:(?:grand )?totals?|summe|gesamt|gesamtergebnis):?|Sum|SUM|All")
# A piece may hold only the table's end, but no word so labelled outweighs this many others.
_MANY_ROWS = 1000


def refusing_totals(source: str, pieces: Iterator[Piece]) -> Iterator[Piece]:
    if (last := next(pieces, None)) is None:
        return
    for piece in pieces:
        yield last
        last = piece
    yield partial(_read_last, source, last)


def _read_last(source: str, piece: Piece) -> Lines:
    lines = piece()
    if len(lines.counts) > 2:
        text, spans = lines.words
        label = " ".join(Words(text, spans[-lines.lengths[-1] :]).strings())
        *above, count = lines.counts.tolist()
        is_sum = count >= sum(above) if len(above) >= _MANY_ROWS else count == sum(above)
        if is_sum and _LABEL.fullmatch(label):
            cause = f"the last row, {label!r}, totals the others. Remove it or, if it is a word, "
            raise InputError(source, None, f"{cause}move it up")
    return lines
