"""A text without full stops costs about what ordinary sentences of as many words do."""

import time
import tracemalloc
from itertools import cycle, islice

import headcount
from headcount_parser import Sentence, explain

PHRASE = "the old mill by the river was sold to a man who kept boats for the town and"
WORDS = list(islice(cycle(PHRASE.split()), 1000))


def test_the_memory_for_phrases():
    with headcount.load_phrase_parser() as parser:
        parser.parse(WORDS[:20])
        tracemalloc.start()
        try:
            assert parser.parse(WORDS).words == WORDS
            assert tracemalloc.get_traced_memory()[1] < 150e6
        finally:
            tracemalloc.stop()


def test_the_time_for_explanations():
    def seconds(length):
        before = time.thread_time()
        for start in range(0, len(WORDS), length):
            explain(parser, Sentence.of(WORDS[start : start + length]))
        return time.thread_time() - before

    with headcount.load_parser() as parser:
        explain(parser, Sentence.of(WORDS[:20]))
        assert seconds(1000) < 5 * seconds(25)
