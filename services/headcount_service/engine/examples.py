"""The matches that make a page of examples."""

from typing import NamedTuple

import numpy as np

from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Matches
from headcount_service.engine.ordering import Sort, sorted_page
from headcount_service.engine.plans import PLAN
from headcount_service.engine.sampling import Page, sample, shuffled_page
from headcount_service.engine.search import Search, interleaved
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.patterns.failures import Failures
from headcount_service.store.columns import SHARD_SHIFT
from headcount_service.store.reader import Reader
from headcount_service.work import spend

LAST_TURN = 2**53 - 1
"""Past every match, and still a number that JavaScript holds."""
_ROWS_A_PAGE = 500


class Examples(NamedTuple):
    totals: Array
    turns: Array
    """Where each query's next page starts."""
    offsets: Array
    matches: Array
    """Rows of a position and a length."""


def find_examples(
    search: Search, k: int, page: Page, sort: Sort | None, failures: Failures
) -> Examples:
    totals, turns = search.table_counts(failures), np.full(search.size, LAST_TURN)
    found: tuple[Array, Array] = np.zeros(search.size + 1, np.int64), np.zeros((0, 2), np.int64)
    if search.for_tables:
        found = _sampled(search, search.for_tables, totals, k, page, turns)
    if search.uses_text:
        counts, *more = _chosen_from_all(search, k, page, sort, turns)
        totals, found = totals + counts, interleaved(*found, *more)
    return Examples(totals, turns, *found)


def _sampled(
    search: Search, batch: Batch, totals: Array, k: int, page: Page, turns: Array
) -> tuple[Array, Array]:
    room, work = offsets_of((totals - page.skip).clip(0, k)), search.work
    work.check_room(room[1:], work.fillers)
    found, plan = np.zeros((room[-1], 3), np.int64), np.zeros(1, PLAN)[0]
    used = np.zeros(len(totals), np.int64)
    with search.store.reader() as reader:
        for query in np.flatnonzero(np.diff(room)).tolist():
            matches = found[room[query] : room[query + 1]]
            used[query], turns[query] = sample(
                reader, plan, batch, query, totals[query], page, matches, work.meter
            )
            work.charge(0, query)
    shards, places, lengths = found[ranges_of(room[:-1], used)].T
    return offsets_of(used), np.stack([shards << SHARD_SHIFT | places, lengths], axis=1)


def _chosen_from_all(
    search: Search, k: int, page: Page, sort: Sort | None, turns: Array
) -> tuple[Array, Array, Array]:
    """The totals, the offsets and the matches."""
    batch, start = search.batch, page.turn + page.skip
    pages: list[Array] = [np.zeros((0, 2), np.int64)] * (search.size + 1)
    shape_lengths = np.diff(batch.shapes)

    def handle(reader: Reader, matches: Matches, meter: Array) -> int:
        for query in range(matches.first, matches.last):
            first, end = batch.queries[query : query + 2]
            offsets = matches.offsets[first - batch.queries[matches.first] :][: end - first + 1]
            if (stop := int(min(start + k, offsets[-1] - offsets[0]))) <= start:
                continue
            positions = matches.positions[offsets[0] : offsets[-1]]
            lengths = shape_lengths[first:end].astype(np.int16).repeat(np.diff(offsets))
            if sort:
                chosen = sorted_page(search.layers, positions, lengths, sort, start, stop, meter)
            else:
                chosen = shuffled_page(start, stop, len(positions), page.seed)
            if not spend(meter, _ROWS_A_PAGE + stop - start):
                return query
            pages[query], turns[query] = np.stack([positions[chosen], lengths[chosen]], 1), stop
        return -1

    totals = search.each(handle)
    return totals, offsets_of(np.array([*map(len, pages[:-1])], np.int64)), np.concatenate(pages)
