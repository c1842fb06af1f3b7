"""From tokenized text, a sentence a line, to tokens between the marks of each start and end."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, add_spans, byte_array, line_end
from headcount_service.spelling import SENTENCE_END, SENTENCE_START

_OWN_MARKS = re.compile(r"^[ \t]*<[sS]>(?=\s)|(?<!\S)</[sS]>[ \t]*$", re.MULTILINE)
_INNER_MARKS = re.compile(r"(?<!\S)</[sS]>[ \t]+<[sS]>(?=\s)")
_ANY_MARK = re.compile(r"(?<!\S)</?[sS]>(?!\S)", re.ASCII)
_MARKS = (SENTENCE_START + SENTENCE_END).encode()
_START_BYTES, _MARKS_BYTES = len(SENTENCE_START), len(_MARKS)


class Sentences(NamedTuple):
    tokens: Words
    lengths: Array
    texts: Array
    """For each, the number of its text."""


def without_marks(text: str) -> str:
    """Those that its lines open and end with."""
    return _OWN_MARKS.sub("", _INNER_MARKS.sub("\n", text)) if _has_marks(text) else text


def split_at_marks(texts: list[str]) -> list[str]:
    """Each mark, wherever it stands, gives way to the end of a line."""
    return [_ANY_MARK.sub("\n", text) if _has_marks(text) else text for text in texts]


def _has_marks(text: str) -> bool:
    return ">" in text and ("s>" in text or "S>" in text)  # One character is found sooner.


def as_line(tokens: Sequence[Any]) -> str | None:
    """U+00A0 stands for a space inside a token. None if one is blank, or is no string."""
    try:
        line = " ".join(tokens)
    except TypeError:
        return None
    if line.isprintable() and line.count(" ") == len(tokens) - 1 and all(tokens):
        return line + "\n"
    joined = ["\xa0".join(token.split()) for token in tokens]
    return " ".join(joined) + "\n" if all(joined) else None


def between_marks(texts: list[str], *, marks: bool = True, keeps_empty: bool = False) -> Sentences:
    """Every line ends in a line feed. With `keeps_empty`, a blank text is an empty sentence."""
    if keeps_empty:
        texts = [text or "\n" for text in texts]
    breaks = np.array([text.count("\n") for text in texts], np.int64)
    buffer = byte_array(_MARKS + "".join(texts).encode())
    spans = np.empty((len(buffer) // 2 + 2 * breaks.sum(), 2), np.int64)
    lengths = _split(buffer, breaks, spans, marks, keeps_empty)
    owners = np.arange(len(texts)).repeat(breaks)
    tokens = Words(buffer, spans[: lengths.sum()])
    return Sentences(tokens, lengths[lengths > 0], owners[lengths > 0])


@kernel
def _split(text: Array, breaks: Array, spans: Array, marks: bool, keeps_empty: bool) -> Array:
    """Each line's length, which is 0 for one that is left out."""
    lengths, line, used, start = np.zeros(breaks.sum(), np.int64), 0, 0, _MARKS_BYTES
    for lines in breaks:
        first = used
        for left in range(lines - 1, -1, -1):
            end = line_end(text, start)
            last = add_spans(text, start, end, spans, used + marks)
            if last > used + marks or (keeps_empty and not left and used == first):
                if marks:
                    spans[used, 0], spans[used, 1] = 0, _START_BYTES
                    spans[last, 0], spans[last, 1] = _START_BYTES, _MARKS_BYTES
                lengths[line], used = last + marks - used, last + marks
            line, start = line + 1, end + 1
    return lengths
