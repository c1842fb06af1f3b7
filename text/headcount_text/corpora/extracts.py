"""What a corpus's reader is told, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from headcount_text.languages import ENGLISH
from headcount_text.layout import Layout


@dataclass(frozen=True, kw_only=True)
class CorpusSettings:
    language: str = ENGLISH
    lines: Layout | None = None
    """None judges each file."""
    fields: tuple[str, ...] = ()
    """The fields or columns to read. By default `text`, or a CoNLL-U or vertical file's words."""


class Extract(NamedTuple):
    """Some of a file's text, with each paragraph, item or tokenized sentence on one line."""

    source: str
    line: int | None
    text: str
    layouts: frozenset[Layout]
    """What the lines were taken for. Empty if the text is tokenized."""
    kind: str = ""
    """What was read, unless it was plain text: `the column 'text' of a table`."""


Piece = Callable[[], Extract]
"""It does its work only if called, so that workers can share a file by taking turns."""


def as_token(word: str) -> str:
    """A no-break space stands for a space inside a token."""
    return "\xa0".join(word.split()) if " " in word else word
