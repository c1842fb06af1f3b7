"""The fingerprint: a sum of hashes of words and counts, so ids and partitions can't affect it."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import orjson

from headcount_common.kernels import kernel
from headcount_service.native.hashing import mix
from headcount_service.native.memory import Array, signed, wrapping_add
from headcount_service.native.rows import COUNT_COLUMNS, get_count

_WORDS_AT_A_TIME = 1 << 21


def digest_rows(rows: Array, word_hashes: Path) -> list[int]:
    """Two sums over the rows. `word_hashes` holds an int64 for each id."""
    row_hashes, first_id = np.zeros(len(rows), np.int64), 0
    with word_hashes.open("rb") as file:
        while len(hashes := np.fromfile(file, np.int64, _WORDS_AT_A_TIME)):
            _add_words(rows, hashes, first_id, row_hashes)
            first_id += len(hashes)
    return list(_sum_rows(rows, row_hashes))


def fingerprint(
    digests: Mapping[int, Iterable[list[int]]],
    *,
    lowercase: bool,
    tokenizer: str | None,
    text: int | None,
) -> str:
    """`text` is the digest of the sentences, if they are kept."""
    sums = [
        [order, *(sum(lane) % (1 << 64) for lane in zip([0, 0], *parts, strict=True))]
        for order, parts in sorted(digests.items())
    ]
    covered = [sums, lowercase, tokenizer, *([] if text is None else [text % (1 << 64)])]
    return hashlib.sha256(orjson.dumps(covered)).hexdigest()[:32]


@kernel
def _add_words(rows: Array, hashes: Array, first_id: int, row_hashes: Array) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1] - COUNT_COLUMNS):
            word = signed(rows[row, column]) - first_id
            if 0 <= word < len(hashes):
                row_hashes[row] = wrapping_add(row_hashes[row], mix(mix(hashes[word], column), 1))


@kernel
def _sum_rows(rows: Array, row_hashes: Array) -> tuple[int, int]:
    one = other = 0
    for row in range(len(rows)):
        state = mix(mix(mix(row_hashes[row], 1), get_count(rows, row)), 2)
        one, other = wrapping_add(one, state), wrapping_add(other, mix(state, 3))
    return one, other
