"""A pretrained encoder's description and its pieces of words. `pretrained.py` runs it."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_common.text.characters import index_spelling
from headcount_parser.arrays import Ints, offsets_of, spread
from headcount_parser.learning.tokens import Tokens

PREFIX = "encoder."
"""Starts the names of the encoder's weights."""
_NO_PIECE = -1
_AT_EACH_END = 3
"""A longer word, such as a URL, keeps so many of its first pieces, and of its last."""
_LONGEST_WORD = 100


class Windows(NamedTuple):
    """What the encoder reads: a row for each sentence, or several for a long one."""

    pieces: Ints
    is_filled: Ints
    firsts: Ints
    """By sentence and place: where each word's first piece lies, once the rows are flattened."""
    lasts: Ints


@dataclass(frozen=True)
class Encoder:
    config: str
    """The JSON from which transformers makes the layers."""
    tokenizer: str
    """The JSON from which tokenizers cuts words into pieces."""
    opening: int
    closing: int
    padding: int
    unknown: int
    window: int
    """The most pieces that it reads at once, between the opening and the closing one."""

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_tokenizer"}

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.tokenizer)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # In a sentence, `<s>` is text.
        return tokenizer

    def rows(self, tokens: Tokens) -> Ints:
        """[position, piece]. A root has no pieces."""
        table = np.full((len(tokens.types) + 1, 2 * _AT_EACH_END), _NO_PIECE)
        for row, word in zip(table, tokens.types, strict=False):
            spaced = " " + index_spelling(word[:_LONGEST_WORD])
            pieces = self._tokenizer.encode(spaced, add_special_tokens=False).ids or [self.unknown]
            del pieces[_AT_EACH_END:-_AT_EACH_END]
            row[: len(pieces)] = pieces
        return table.take(tokens.type_of, axis=0)

    def lengths(self, tokens: Tokens, rows: Ints) -> Ints:
        """Each sentence's length in pieces, by which the encoder's work grows."""
        before = offsets_of((rows != _NO_PIECE).sum(axis=1))
        lengths: Ints = np.diff(before[tokens.roots]) + 2
        return lengths

    def windows(self, rows: Ints) -> Windows:
        """`rows` are by sentence and place. The root's state is that of the opening piece."""
        sizes = (rows != _NO_PIECE).sum(axis=-1)
        totals = sizes.sum(axis=1)
        counts = np.ceil(totals / self.window).astype(np.int64).clip(1)
        # A long sentence's windows are of one size, so that none is left with little context.
        spans = np.ceil(totals / counts).astype(np.int64).clip(1)
        first_window, width = offsets_of(counts), int(spans.max()) + 2

        def cell(sentence: Ints, piece: Ints) -> Ints:
            window, column = np.divmod(piece, spans[sentence])
            found: Ints = (first_window[sentence] + window) * width + column + 1
            return found

        cells = cell(*spread(totals))
        filled = np.bincount(cells // width, minlength=first_window[-1])
        pieces = np.full((len(filled), width), self.padding)
        pieces.flat[cells] = rows[rows != _NO_PIECE]
        pieces[:, 0] = self.opening
        pieces[np.arange(len(filled)), filled + 1] = self.closing
        is_filled = (np.arange(width) < filled[:, None] + 2).astype(np.int64)
        sentence, ends = np.arange(len(rows))[:, None], sizes.cumsum(axis=1)
        root = first_window[sentence] * width
        firsts = np.where(sizes > 0, cell(sentence, ends - sizes), root)
        return Windows(
            pieces, is_filled, firsts, np.where(sizes > 0, cell(sentence, ends - 1), root)
        )


def check_extra(job: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise HeadcountError(
            f"{job} needs PyTorch; install Headcount with the extra `network`: "
            "pip install '.[network]'"
        )
