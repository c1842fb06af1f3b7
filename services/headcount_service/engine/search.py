"""A batch, divided between the tables and the text.

The text answers conditions on layers, any query about some documents, and any whose matches'
positions are needed. The tables are faster, and answer the rest.
"""

from collections.abc import Callable

import numpy as np

from headcount_service.engine.counting import count_all
from headcount_service.engine.filtering import Bench
from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Job, Matches, find_matches
from headcount_service.engine.parts import run_in_parts
from headcount_service.engine.programs import Programs, need_text, no_programs
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.native.memory import Array
from headcount_service.patterns.failures import UNREPORTED, Failures
from headcount_service.store.reader import Reader
from headcount_service.work import Work

Handler = Callable[[Reader, Matches, Array], int]
"""Takes a meter too, and returns where that ran out, or -1. It may get a query a second time."""
_FIRST_ROOM = 1 << 21


class Search:
    def __init__(
        self,
        part: Subcorpus,
        batch: Batch,
        programs: Programs | None,
        work: Work,
        *,
        needs_positions: bool = False,
    ) -> None:
        self.part, self.batch, self.work, self._programs = part, batch, work, programs
        self.store, self.layers = part.text.store, part.text.layers
        self.size = len(batch.queries) - 1
        self.in_text = need_text(batch, programs)
        """By query."""
        self.for_tables: Batch | None = batch
        """In it, those for the text match nothing."""
        self.uses_text = bool(programs) or needs_positions or not part.is_whole
        if self.uses_text:
            self.in_text |= needs_positions or not part.is_whole
            positions = np.flatnonzero(self.in_text).tolist()
            self.for_tables = batch.without(positions) if len(positions) < self.size else None

    def table_counts(self, failures: Failures = UNREPORTED) -> Array:
        if not self.for_tables:
            return np.zeros(self.size, np.int64)
        return count_all(self.store, self.for_tables, self.work, failures)

    def counts(self, failures: Failures = UNREPORTED) -> Array:
        counts = self.table_counts(failures)
        if self.uses_text:
            counts += self.each(lambda *_: -1, keeps=False)
        return counts

    def each(self, handle: Handler, *, keeps: bool = True) -> Array:
        """Hands over the matches of those for the text, some queries at a time. Returns the counts.

        Without `keeps`, there are no positions.
        """
        programs = self._programs or no_programs(len(self.batch.slots) - 1)
        job = Job(self.part.scope, self.batch, programs, self.in_text, keeps)
        counts, codes = np.zeros(self.size, np.int64), self.layers.most_codes

        def run(reader: Reader, first: int, last: int, meter: Array) -> int:
            bench = Bench(np.zeros(codes, np.bool_), meter)
            found: Array = np.empty(_FIRST_ROOM, np.int64)
            while first < last:
                reached, offsets, found = find_matches(reader, job, first, last, found, bench)
                if reached == first:
                    return first
                shapes = self.batch.queries[first : reached + 1]
                counts[first:reached] = np.diff(offsets[shapes - shapes[0]])
                if (stopped := handle(reader, Matches(first, reached, offsets, found), meter)) >= 0:
                    return stopped
                first = reached
            return -1

        run_in_parts(self.store, run, self.size, self.work, least=1)
        return counts


def interleaved(
    offsets: Array, rows: Array, others: Array, other_rows: Array
) -> tuple[Array, Array]:
    """The offsets and rows from the tables and from the text, as one list."""
    sizes = np.diff(offsets), np.diff(others)
    owners = np.concatenate([np.arange(len(some)).repeat(some) for some in sizes])
    return offsets + others, np.concatenate([rows, other_rows])[owners.argsort(kind="stable")]
