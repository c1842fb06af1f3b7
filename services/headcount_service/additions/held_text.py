"""Noticing that an index has some new text already, in whatever files that text now comes."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from headcount_service.engine.counting import count_ngrams
from headcount_service.engine.lookup import find_ids
from headcount_service.errors import NothingToResumeError
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, decode_lines
from headcount_service.read.remarks import Report
from headcount_service.store import text
from headcount_service.store.documents import segment_starts
from headcount_service.store.opening import Store
from headcount_service.store.smoothing import whole_order
from headcount_service.store.vocabulary import spell
from headcount_service.work import Work

# With their marks. Shorter sentences recur in any text.
_LONG_SENTENCE = 12
_FEWEST_SENTENCES = 3
_MOST_OF_A_FILE, _MOST_OF_ALL, _WORTH_A_NOTE = 0.9, 0.1, 0.01
# A new sentence now and then has only known trigrams, but hardly ever only known 4-grams.
_SHORTEST, _SURE, _LONGEST = 3, 4, 5
_TOKENS_AT_A_TIME = 1 << 20
_FILES_SHOWN = 10
_UNLIMITED = 1 << 62


class _Sentences(NamedTuple):
    ids: Array
    starts: Array
    lengths: Array
    files: list[str]


def refuse_held_text(index: Store, new: Store, name: str, report: Report) -> None:
    """`new` has kept its text. A sentence is held if the index has each of its n-grams."""
    exact = {length: order.exact for length, order in index.manifest.orders.items()}
    length = _LONGEST if index.manifest.text else min(whole_order(exact), _LONGEST)
    if length < _SHORTEST or not new.manifest.text:
        report(f"{name} has no text or whole trigrams, so only whole files are known as repeats")
        return
    seen, held = Counter[str](), Counter[str]()
    for sentences in _long_sentences(index, new):
        seen.update(sentences.files)
        held.update(sentences.files[at] for at in _held(index, sentences, length).tolist())
    copies = [
        file
        for file, number in held.most_common()
        if number >= max(_FEWEST_SENTENCES, _MOST_OF_A_FILE * seen[file])
    ]
    share = held.total() / max(1, seen.total()) if length >= _SURE else 0
    if copies or (share > _MOST_OF_ALL and held.total() >= _FEWEST_SENTENCES):
        files = copies or [file for file, _ in held.most_common()]
        shown = [f"  {file}: {held[file]:,} of {seen[file]:,}" for file in files[:_FILES_SHOWN]]
        more = [f"  and {len(files) - len(shown):,} more files"] if files[len(shown) :] else []
        opening = f"{name} has some of this text already. Of each file's longer sentences, it has"
        remedy = "Leave those out or, to count them twice, add --allow-repeats"
        raise NothingToResumeError("\n".join([opening, *shown, *more, remedy]))
    if share > _WORTH_A_NOTE:
        report(f"{name} had {held.total():,} of the {seen.total():,} longer sentences already")


def _long_sentences(index: Store, new: Store) -> Iterator[_Sentences]:
    """With the ids that their words have in the index."""
    with new.reader() as reader:
        words = Words.from_lines(spell(reader, np.arange(new.manifest.words)))
    with index.reader() as reader:
        ids = find_ids(reader, words, False, Work(_UNLIMITED))[1]
    for shard, size in enumerate(new.text_sizes):
        names = decode_lines(new.read(new.text_places[shard, text.SOURCES]))
        documents, start = segment_starts(new, shard), 0
        while start < size:
            with new.reader() as reader:
                end = text.sentence_end(reader, shard, min(start + _TOKENS_AT_A_TIME, size) - 1)
                tokens = text.read_tokens(reader, shard, start, end)
            ends = np.flatnonzero(tokens & text.ENDS_SENTENCE) + 1
            lengths = np.diff(ends, prepend=0)
            is_long = lengths >= _LONG_SENTENCE
            starts, lengths = (ends - lengths)[is_long], lengths[is_long]
            owners = documents.searchsorted(start + starts, "right") - 1
            files = [names[owner].partition(", ")[0] for owner in owners.tolist()]
            yield _Sentences(ids[tokens >> text.ID_SHIFT], starts, lengths, files)
            start = end


def _held(index: Store, sentences: _Sentences, length: int) -> Array:
    """Their numbers. One n-gram from the middle rules out most."""
    ids, starts, lengths, _ = sentences
    work = Work(_UNLIMITED)
    likely = np.flatnonzero(
        count_ngrams(index, ids, starts + (lengths + length) // 2, length, work)
    )
    sizes = lengths[likely] - length + 1
    counts = count_ngrams(index, ids, ranges_of(starts[likely] + length - 1, sizes), length, work)
    held: Array = likely[np.diff(offsets_of(counts == 0)[offsets_of(sizes)]) == 0]
    return held
