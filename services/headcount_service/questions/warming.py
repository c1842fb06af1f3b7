"""Compiling or loading the kernels ahead of the first request, by running each on nothing."""

import numpy as np

from headcount_service.engine.collocates import Ranking, collocates_batch, scores_of
from headcount_service.engine.counting import count_batch, count_gaps
from headcount_service.engine.examples import find_sentences, read_sentences
from headcount_service.engine.fillers import top_batch
from headcount_service.engine.frequencies import read_words
from headcount_service.engine.globbing import find_matches
from headcount_service.engine.keywords import Contrast, find_keywords
from headcount_service.engine.lookup import Batch, fill_slots, look_up
from headcount_service.engine.overlap import overlap_batch
from headcount_service.engine.plans import PLAN
from headcount_service.engine.sampling import Page, sample
from headcount_service.native.interning import intern
from headcount_service.native.words import Words, byte_array
from headcount_service.patterns.parsing import parse_patterns
from headcount_service.store.opening import warm_up_opening
from headcount_service.store.reader import READER
from headcount_service.store.tables import TABLES
from headcount_service.store.text import read_notes
from headcount_service.store.vocabulary import spell
from headcount_service.work import Work


def warm_up() -> None:
    readers, work, zeros = np.zeros(4, READER), Work(), np.zeros(TABLES + 1, np.int64)
    readers["tables"] = readers["shards"] = zeros.ctypes.data
    reader, patterns = readers[0], parse_patterns([], str, work)
    batch, _ = look_up(reader, patterns, False, work)
    intern(Words.from_lines(b"word\n"))
    row, rows, flags = batch.ids, np.zeros((0, 1), np.int64), np.zeros(0, np.bool_)
    nothing, ranking = (0, 0, work.meter), Ranking(0, 0, 0, 0, 0, False)
    fill_slots(row, patterns.numbers, row, row, row, row, row)
    find_matches(reader, byte_array(b"\t"), False, work.meter)
    count_batch(reader, *batch, row, *nothing)
    count_gaps(reader, rows, row, rows, *nothing)
    top_batch(reader, *batch, flags, row, rows, flags, flags, rows, rows, *nothing)
    read_words(reader, flags, row)
    collocates_batch(reader, readers, batch, flags, row, ranking, rows, flags, row, rows, *nothing)
    scores_of(rows, row, ranking)
    find_keywords(reader, reader, Contrast(1, 1, 1, 1), 1, flags, work.meter)
    plan, page = np.zeros(1, PLAN)[0], Page(0, 0, 0)
    sample(reader, plan, Batch(zeros, row, row, row), 0, 0, page, rows, work.meter)
    read_sentences(reader, rows, find_sentences(reader, rows), 0)
    read_notes(reader, 0, row, row)
    overlap_batch(reader, row, row, 0, rows, *nothing)
    spell(reader, row)
    warm_up_opening(reader)
