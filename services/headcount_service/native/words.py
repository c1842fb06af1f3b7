"""Words as spans of one UTF-8 buffer, the form in which kernels take them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, load8, signed

MAX_WORD_BYTES = 4096
LINE_FEED = 10


class Words(NamedTuple):
    text: Array
    spans: Array
    """int64 (start, end) a word."""

    @classmethod
    def from_lines(cls, lines: bytes | Array) -> "Words":
        """One word a line, each ended by a line feed."""
        text = byte_array(lines)
        ends = np.flatnonzero(text == LINE_FEED)
        spans = np.zeros((len(ends), 2), np.int64)
        spans[1:, 0], spans[:, 1] = ends[:-1] + 1, ends
        return cls(text, spans)

    @classmethod
    def of(cls, words: Iterable[str]) -> "Words":
        """None may hold a line feed."""
        return cls.from_lines("\n".join([*words, ""]).encode())

    def take(self, chosen: Array) -> "Words":
        return Words(self.text, self.spans.take(chosen, axis=0))

    def lines(self) -> Array:
        return _join(self.text, self.spans)

    def strings(self) -> list[str]:
        return decode_lines(self.lines()) if len(self.spans) else []

    def having(self, is_sought: Array, skip: int = 0) -> Array:
        """Whether each word has one of the bytes of a `byte_set`, after its first `skip`."""
        found = np.empty(len(self.spans), np.bool_)
        _having(self.text, self.spans, is_sought, skip, found)
        return found

    def replaced(self, chosen: Array, others: "Words") -> "Words":
        text, spans = concatenate_words([self, others])
        own, new = spans[: len(self.spans)], spans[len(self.spans) :]
        own[chosen] = new
        return Words(text, own)


def byte_set(members: Iterable[int]) -> Array:
    return np.isin(np.arange(256), list(members))


def byte_array(data: bytes | Array) -> Array:
    """A writable copy: numba would compile every kernel again for a read-only array."""
    return np.frombuffer(data, np.uint8).copy()


def decode_lines(lines: Array) -> list[str]:
    return lines.tobytes().decode().split("\n")[:-1]


def concatenate_words(parts: Sequence[Words]) -> Words:
    shifts = np.cumsum([0] + [len(part.text) for part in parts])
    spans = np.concatenate([part.spans for part in parts])
    start = 0
    for part, shift in zip(parts, shifts, strict=False):
        spans[start : start + len(part.spans)] += shift
        start += len(part.spans)
    return Words(np.concatenate([part.text for part in parts]), spans)


@kernel
def is_blank(byte: int) -> bool:
    """ASCII white space. U+00A0 and its kin may stand inside a token."""
    return byte == 32 or 9 <= byte <= 13


@kernel
def add_spans(text: Array, start: int, end: int, spans: Array, used: int) -> int:
    """Append the blank-separated words of text[start:end]; return the new number of spans."""
    while start < end:
        stop = start
        while stop < end and not is_blank(text[stop]):
            stop += 1
        if stop > start:
            spans[used, 0], spans[used, 1] = start, stop
            used += 1
        start = stop + 1
    return used


@kernel
def line_end(text: Array, start: int) -> int:
    while text[start] != LINE_FEED:
        start += 1
    return start


@kernel
def compare_bytes(one: int, one_size: int, other: int, other_size: int) -> int:
    for position in range(min(one_size, other_size)):
        difference: int = load8(one + position) - load8(other + position)
        if difference:
            return difference
    return one_size - other_size


@kernel
def _having(text: Array, spans: Array, is_sought: Array, skip: int, found: Array) -> None:
    base = signed(text.ctypes.data)
    for word in range(len(spans)):
        position, last, has = base + spans[word, 0] + skip, base + spans[word, 1] - 1, 0
        while position <= last:
            # Twelve at a time: the end of a loop over each word's own bytes is hard to predict.
            for step in range(12):
                has |= is_sought[load8(min(position + step, last))]
            position += 12
        found[word] = has


@kernel
def _join(text: Array, spans: Array) -> Array:
    size = len(spans)
    for word in range(len(spans)):
        size += spans[word, 1] - spans[word, 0]
    lines, used = np.empty(size, np.uint8), 0
    for word in range(len(spans)):
        for position in range(spans[word, 0], spans[word, 1]):
            lines[used] = text[position]
            used += 1
        lines[used] = LINE_FEED
        used += 1
    return lines
