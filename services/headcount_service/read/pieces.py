"""A file is read as pieces, each parsed only if called, so that workers can share the file."""

from collections.abc import Callable

import numpy as np

from headcount_service.native.words import Words
from headcount_service.read.lines import Lines
from headcount_service.read.remarks import Remark

Piece = Callable[[], Lines]


def remark_piece(source: str, text: str) -> Piece:
    """A piece with no rows, which tells the user how a file was read."""
    none = np.zeros(0, np.int64)
    return lambda: Lines(Words.from_lines(b""), none, none, (Remark(source, text),))
