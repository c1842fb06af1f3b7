"""From lines of words to lines of numbers, with each distinct word normalised once."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from headcount_common.text.characters import composed
from headcount_service.errors import NothingToResumeError
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import MAX_WORD_BYTES, Words, concatenate_words
from headcount_service.read.formats import Format
from headcount_service.read.lines import Lines
from headcount_service.read.tables.count_rows import MAX_COUNT
from headcount_service.read.text.keeping import Kept
from headcount_service.spelling import (
    SENTENCE_END,
    SENTENCE_START,
    UNKNOWN_WORD,
    normalise,
    with_capital_marks,
)

_MARKS_OF_BOOKS = {"_START_": SENTENCE_START, "_END_": SENTENCE_END}
_TAG = r"(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\.)"
# `money_NOUN`, `_NOUN_`, and the `_ROOT_` and `head=>modifier` of the dependency rows.
_TAGGED = re.compile(rf"^(?:.+_{_TAG}|_{_TAG}_|_ROOT_|.+=>.+)$", re.MULTILINE)
_NOT_TAGGED_WORDS = re.compile(rf"^(?:(?!(?:.+_{_TAG}|_START_|_END_)$).+|.+=>.+)$", re.MULTILINE)


class Tokens(NamedTuple):
    words: Words
    """Distinct and normalised."""
    numbers: Array
    """Each token's number in `words`."""
    lengths: Array
    counts: Array
    kept: Kept | None = None


def number_tokens(
    lines: Lines,
    format: Format,
    *,
    lowercase: bool,
    turkic: bool = False,
    tagged: bool = False,
    keep_text: bool = False,
) -> Tokens:
    words, numbers = intern(lines.words)
    lengths, counts = lines.lengths, lines.counts
    too_long = words.spans[:, 1] - words.spans[:, 0] > MAX_WORD_BYTES
    # Words that can't count are emptied, which keeps their places.
    words.spans[too_long] = 0
    text = as_read = words.lines().tobytes().decode()
    if format is Format.BOOKS:
        text = (_NOT_TAGGED_WORDS if tagged else _TAGGED).sub("", text)
    elif too_long.any():
        text = re.sub(r"(?m)^(?=\n)", UNKNOWN_WORD, text)
    if format is not Format.INDEX:
        text = with_capital_marks(text)
    if not format.is_text and format is not Format.INDEX:
        for other, mark in _MARKS_OF_BOOKS.items():
            # The words are distinct, so two matches never share a line end.
            text = f"\n{text}".replace(f"\n{other}\n", f"\n{mark}\n")[1:]
    stored = normalise(text, lowercase=lowercase, turkic=turkic)
    kept = Kept.of(lines, numbers, composed(text), stored) if keep_text else None
    if stored != as_read:
        words, renumbered = intern(Words.from_lines(stored.encode()))
        numbers = renumbered[numbers]
    if format is Format.BOOKS and len(lengths):
        emptied = (words.spans[:, 0] == words.spans[:, 1])[numbers]
        whole = ~np.logical_or.reduceat(emptied, np.cumsum(lengths) - lengths)
        used, numbers = np.unique(numbers[np.repeat(whole, lengths)], return_inverse=True)
        words, lengths, counts = words.take(used), lengths[whole], counts[whole]
    # A copy of the distinct words, so that the whole text can go.
    words = Words.from_lines(words.lines())
    return Tokens(words, numbers.astype(np.int32, copy=False), lengths, counts, kept)


def join_tokens(parts: Sequence[Tokens]) -> Tokens:
    words, renumbered = intern(concatenate_words([part.words for part in parts]))
    firsts = np.cumsum([0] + [len(part.words.spans) for part in parts])
    return Tokens(
        words,
        np.concatenate(
            [renumbered[f:].take(p.numbers) for p, f in zip(parts, firsts, strict=False)]
        ),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.counts for part in parts]),
        parts[0].kept and Kept.joined([part.kept for part in parts if part.kept]),
    )


def order_totals(tokens: Tokens) -> dict[int, int]:
    """The sum of the counted rows of each length, exact even beyond 64 bits."""
    totals = {}
    for order in np.flatnonzero(np.bincount(tokens.lengths)).tolist():
        counts = tokens.counts[tokens.lengths == order]
        totals[order] = (int((counts >> 32).sum()) << 32) + int((counts & 0xFFFFFFFF).sum())
    return totals


def check_totals(totals: Mapping[int, int]) -> None:
    """No sum over n-grams of one length can overflow if their total does not."""
    for order, total in totals.items():
        if total > MAX_COUNT:
            raise NothingToResumeError(
                f"the {order}-grams sum to {total:,}, above the limit of {MAX_COUNT:,}"
            )
