"""Globs and their collocates, over more words than fit one value, shard or table of sums."""

import random
from collections import Counter
from fnmatch import fnmatchcase

import pytest

from headcount_service.indexing import vocabulary
from tests.service.asking import Index

_generator = random.Random(0)
SENTENCES = [
    ["".join(_generator.choices("abcdeü", k=_generator.randint(1, 14))) for _ in range(6)]
    for _ in range(25_000)
] + [["a" * 4000 + "xyz", "xyz" + "b" * 4000]]
WORDS = Counter(word for sentence in SENTENCES for word in sentence)


@pytest.fixture(scope="module")
def index(make_index):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "_MAX_SHARD_WORK", 5 << 20)
        return Index(make_index(list(map(" ".join, SENTENCES)), order=3))


@pytest.mark.parametrize("glob", ["*ü*", "*ab*", "*cüd*e*", "*abcde*", "*aaaaaaaaax*", "*xyz*"])
def test_a_glob_with_stars_at_both_ends_finds_every_word(index, glob):
    expected = sum(count for word, count in WORDS.items() if fnmatchcase(word, glob))
    assert index.counts([glob]).counts.tolist() == [expected]


def test_the_collocates_of_a_glob_take_in_rare_words(index):
    expected = Counter()
    for words in SENTENCES:
        for at, word in enumerate(words):
            if word.endswith("ab"):
                expected.update(words[max(0, at - 2) : at] + words[at + 1 : at + 2])
    [found] = index.collocates(["*ab"], len(WORDS), left=2, right=1, min_count=1)
    assert len(WORDS) > 80_000 and {one.word: one.count for one in found.top} == expected
