"""The sentences behind a count."""

from itertools import pairwise

import numpy as np

from headcount_client.answer import objects
from headcount_common.kernels import kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.plans import PLAN
from headcount_service.engine.sampling import Page, sample
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.store import text
from headcount_service.store.opening import Store
from headcount_service.store.originals import original_words, sources_at
from headcount_service.store.reader import Reader
from headcount_service.work import Work

REACH = 500
"""An example has at most so many tokens before its match's start, and after it."""
LAST_TURN = 2**53 - 1
"""Past every match, and still a number that JavaScript holds."""
_ROWS_A_TOKEN, _TOKENS_A_FILLER = 40, 2


def find_examples(
    store: Store, batch: Batch, totals: Array, k: int, page: Page, work: Work
) -> dict[str, Array]:
    """Each query's page and the turn of its next, as columns of a `Concordance`."""
    room = offsets_of((totals - page.skip).clip(0, k))
    if room[-1] > work.fillers:
        raise work.refusal(int(np.argmax(room[1:] > work.fillers)))
    found, plan = np.zeros((room[-1], 3), np.int64), np.zeros(1, PLAN)[0]
    used, turns = np.zeros(len(totals), np.int64), np.full(len(totals), LAST_TURN)
    with store.reader() as reader:
        for query in np.flatnonzero(np.diff(room)).tolist():
            matches = found[room[query] : room[query + 1]]
            used[query], turns[query] = sample(
                reader, plan, batch, query, totals[query], page, matches, work.meter
            )
            work.charge(0, query)
        found, offsets = found[ranges_of(room[:-1], used)], offsets_of(used)
        spans = find_sentences(reader, found)
        sizes = offsets_of(spans[:, 1] - spans[:, 0])
        work.charge_each(_ROWS_A_TOKEN * sizes[offsets[1:]])
        if (too_many := sizes[offsets[1:]] > _TOKENS_A_FILLER * work.fillers).any():
            raise work.refusal(int(too_many.argmax()))
        tokens, shards, positions = read_sentences(reader, found, spans, int(sizes[-1]))
        words = original_words(reader, tokens, shards, positions)
        sources = sources_at(reader, found[:, 0].copy(), found[:, 1].copy())
    first, last = spans.T
    return {
        "cursor": turns,
        "offsets": offsets,
        "sentence": objects([words[start:end] for start, end in pairwise(sizes.tolist())]),
        "start": found[:, 1].clip(first, last) - first,
        "end": (found[:, 1] + found[:, 2]).clip(first, last) - first,
        "source": objects(sources),
    }


@kernel
def find_sentences(reader: Reader, found: Array) -> Array:
    """Where each match's sentence starts and ends, within its marks."""
    spans = np.empty((len(found), 2), np.int64)
    for row in range(len(found)):
        start, end = text.sentence_around(reader, found[row, 0], found[row, 1], REACH + 1)
        spans[row, 0], spans[row, 1] = start + 1, end - 1
    return spans


@kernel
def read_sentences(reader: Reader, found: Array, spans: Array, size: int) -> Array:
    """Three rows: their tokens, and each one's shard and position."""
    read, used = np.empty((3, size), np.int64), 0
    for row in range(len(found)):
        tokens = text.offset_of(reader, found[row, 0], text.TOKENS)
        for position in range(spans[row, 0], spans[row, 1]):
            read[0, used], read[1, used] = text.item(reader, tokens, position), found[row, 0]
            read[2, used], used = position, used + 1
    return read
