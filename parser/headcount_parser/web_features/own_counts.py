"""What a training sentence itself adds to the counts. `overlap.py` says when that matters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client, Contexts, Pairs
from headcount_parser.arrays import Ints, offsets_of, spread
from headcount_parser.learning.tokens import Tokens

COPIES = "copies"
"""The attribute that says how many times the counts hold each word's sentence."""
MARKS = ("<S>", "</S>")


class OwnCounts:
    def __init__(
        self, client: Client, tokens: Tokens, words: Sequence[str], word_of_token: Ints
    ) -> None:
        """`words` are as the index spells them."""
        self._client, self._sentence_at = client, tokens.sentence
        self._added: dict[int, tuple[Ints, Ints]] = {}
        self._sorted: dict[tuple[int, ...], tuple[NDArray[np.uint64], Ints]] = {}
        self.copies = np.zeros(len(tokens.lengths), np.int64)
        self.copies[tokens.sentence[tokens.words]] = tokens[COPIES][tokens.words]
        self.words = [*words, *MARKS]
        # The sentences end to end, each between its marks.
        self.sentence, place = spread(tokens.lengths + 2)
        self.is_word = (place > 0) & (place <= tokens.lengths[self.sentence])
        self.stream = np.where(place > 0, len(words) + 1, len(words))
        self.stream[self.is_word] = word_of_token

    def count(self, sentence: Ints, slots: dict[int, Ints]) -> Ints:
        """How often each sentence added its pattern. `slots` has words by their place in it."""
        held, before = self._held(tuple(slots))
        wanted = _hashed(sentence, list(slots.values()))
        first, last = (np.searchsorted(held, wanted, side) for side in ("left", "right"))
        total: Ints = before[last] - before[first]
        return total

    def _held(self, places: tuple[int, ...]) -> tuple[NDArray[np.uint64], Ints]:
        """The sentences' patterns of this shape, sorted, and what all before each one added."""
        if places not in self._sorted:
            starts, added = self._added_by_ngrams(max(places) + 1)
            held = _hashed(self.sentence[starts], [self.stream[starts + at] for at in places])
            order = np.argsort(held)
            self._sorted[places] = held[order], offsets_of(added[order])
        return self._sorted[places]

    def _added_by_ngrams(self, order: int) -> tuple[Ints, Ints]:
        """Where each starts, and what it adds: all of its count, if that only just made the cut."""
        if order not in self._added:
            ends = self.sentence[order - 1 :]
            starts = np.flatnonzero(ends == self.sentence[: len(ends)])
            added = self.copies[self.sentence[starts]]
            if (cut_off := self._client.info().cut_off(order)) > 1:
                if order > 2 and cut_off >= self._client.info().cut_off(order - 1):
                    # An n-gram is cut if its beginning is, and most are.
                    is_kept = np.isin(starts, self._added_by_ngrams(order - 1)[0])
                    starts, added = starts[is_kept], added[is_kept]
                ngrams = np.array(self.words, object)[self.stream[starts[:, None] + range(order)]]
                counts = self._client.counts(ngrams.tolist(), tokenize=False)
                added = np.where(counts - added < cut_off, counts, added)
            self._added[order] = starts[added > 0], added[added > 0]
        return self._added[order]

    def taken_off(self, pairs: Pairs, position: Ints, first: Ints, second: Ints) -> Pairs:
        """`position` lies in each pair's sentence."""
        sentence = self._sentence_at[position]
        gaps = [
            self.count(sentence, {0: first, gap + 1: second}) for gap in range(pairs.gaps.shape[1])
        ]
        numbers = {word: number for number, word in enumerate(self.words)}
        ours = np.array([numbers.get(word, -1) for word in pairs.words], np.int64)

        def contexts(found: Contexts, place: int) -> Contexts:
            pair, _ = spread(np.diff(found.offsets))
            trigram = [first[pair], second[pair]]
            trigram.insert(place, ours[found.word])
            left = found.count - self.count(sentence[pair], dict(enumerate(trigram)))
            offsets = offsets_of(np.bincount(pair[left > 0], minlength=len(first)))
            return Contexts(offsets, found.word[left > 0], left[left > 0])

        return pairs.replaced(
            gaps=(pairs.gaps - np.column_stack(gaps)).clip(0),
            first_count=(pairs.first_count - self.count(sentence, {0: first})).clip(0),
            second_count=(pairs.second_count - self.count(sentence, {0: second})).clip(0),
            before=contexts(pairs.before, 0),
            between=contexts(pairs.between, 1),
            after=contexts(pairs.after, 2),
        )


def _hashed(sentence: Ints, words: Sequence[Ints]) -> NDArray[np.uint64]:
    keys = sentence.astype(np.uint64)
    for word in words:
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + word.astype(np.uint64)
    return keys
