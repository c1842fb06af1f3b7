"""What a kernel is run on to compile it: arguments of the right types that hold nothing."""

import numpy as np

from headcount_service.engine import matches
from headcount_service.engine.aggregation import aggregate
from headcount_service.engine.disjoint import intersections
from headcount_service.engine.distinct import Filling
from headcount_service.engine.filtering import Bench, Scope
from headcount_service.engine.frequencies import read_words
from headcount_service.engine.globbing import find_matches
from headcount_service.engine.lookup import Batch, fill_slots, look_up
from headcount_service.engine.plans import PLAN
from headcount_service.engine.programs import no_programs
from headcount_service.engine.subcorpus import count_values, measure_segments
from headcount_service.engine.tally import Tallying, order_shift, tally
from headcount_service.native.interning import hash_words, intern
from headcount_service.native.letters import are_words
from headcount_service.native.words import Words, byte_array
from headcount_service.patterns.parsing import parse_patterns
from headcount_service.patterns.patterns import Patterns
from headcount_service.store.columns import WORDS, Layout, read_codes, read_heads
from headcount_service.store.documents import EVERYTHING, NO_SEGMENTS, find_segments
from headcount_service.store.layers import vocabulary_words
from headcount_service.store.opening import warm_up_opening
from headcount_service.store.reader import READER
from headcount_service.store.tables import TABLES
from headcount_service.store.vocabulary import spell
from headcount_service.work import Work


class Blanks:
    def __init__(self) -> None:
        work = Work()
        self.zeros = np.zeros(TABLES + 1, np.int64)
        self.readers = np.zeros(4, READER)
        self.readers["tables"] = self.readers["shards"] = self.zeros.ctypes.data
        self.reader = self.readers[0]
        self.row, self.rows = np.zeros(0, np.int64), np.zeros((0, 1), np.int64)
        self.batch = Batch.of_shapes(self.zeros[:1], self.zeros[:1], self.row)
        self.flags = np.zeros(0, np.bool_)
        self.meter = work.meter
        self.part = (0, 0, work.meter)
        """From the first query to the first."""
        self.layout = Layout(
            np.zeros((0, 1, 1), np.int64), self.row, self.rows, self.rows, self.flags, 0
        )
        self.scope = Scope(self.layout, EVERYTHING, self.rows, 0)
        self.matches = matches.Matches(0, 0, self.row, self.row)


def warm_plain_words(blanks: Blanks) -> Patterns:
    """The kernels that read patterns, find their words and spell an answer's."""
    patterns = parse_patterns([], str, Work())
    look_up(blanks.reader, patterns, False, Work())
    spell(blanks.reader, blanks.row)
    return patterns


def warm_looking_up(blanks: Blanks) -> None:
    """The kernels that any question may need."""
    patterns = warm_plain_words(blanks)
    reader, row = blanks.reader, blanks.row
    intern(Words.of(map(str, range(1 << 15))))[0].lines()  # So many that its slots grow.
    fill_slots(row, patterns.numbers, row, row, row, row, row)
    find_matches(reader, byte_array(b"\t"), False, blanks.meter)
    read_words(reader, blanks.flags, row)
    warm_up_opening(reader)


def warm_searching(blanks: Blanks) -> None:
    """The kernels that any question about layers or documents may need."""
    reader, layout, batch, row = blanks.reader, blanks.layout, blanks.batch, blanks.row
    flags, rows, meter = blanks.flags, blanks.rows, blanks.meter
    intersections(batch, row, meter)
    aggregate(
        reader, np.zeros(1, PLAN)[0], batch._replace(queries=blanks.zeros), flags, 0, 1, meter
    )
    job = matches.Job(blanks.scope, batch, no_programs(0), flags, True)
    matches.find_matches(reader, job, 0, 0, row, Bench(flags, meter))
    tallying = Tallying(Filling(layout, batch, flags, WORDS, 0), row, flags)
    tally(reader, tallying, blanks.matches, np.zeros((0, 2), np.int64), rows, 0, meter)
    measure_segments(reader, layout, vocabulary_words(reader, flags), row, row)
    count_values(reader, blanks.scope, WORDS, row)
    read_codes(reader, layout, 0, read_heads(reader, layout, row, 0), 0)
    order_shift(WORDS)
    find_segments(NO_SEGMENTS, row)
    hash_words(Words.of([]))
    are_words(Words.of([]))
