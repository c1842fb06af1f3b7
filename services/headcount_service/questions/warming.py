"""What a kernel is run on to compile it: arguments of the right types that hold nothing."""

import numpy as np

from headcount_service.engine.frequencies import read_words
from headcount_service.engine.globbing import find_matches
from headcount_service.engine.lookup import Batch, fill_slots, look_up
from headcount_service.native.interning import intern
from headcount_service.native.words import Words, byte_array
from headcount_service.patterns.parsing import parse_patterns
from headcount_service.patterns.patterns import Patterns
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
