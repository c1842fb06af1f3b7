"""The paper's paraphrase features: words seen before, between and after a head and its argument.

Training mines the context words that go with each pair of tags. `raising it from` then speaks for
`lowering it with`, because both fire `PARA=it` between a verb and a preposition.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Pairs
from headcount_common.kernels import kernel
from headcount_parser.arrays import Ints, Keys, spread
from headcount_parser.formats.tags import fine_tag
from headcount_parser.learning.features import Column, Group, Templates, symbols, table
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.lookup import Arcs, Lookup, count_bin

PLACES = ("before", "between", "after")
_TOP_CONTEXTS = 20
"""Mining reads this many of a gold arc's commonest context words in each place."""
_KEPT = (5, 20, 5)
_LEAST_ARCS = 3

TEMPLATES = {
    "paraphrase": table("PARA place h.tag a.tag dir count, PARA_TAG place h.pos a.pos dir count")
}


class Trigrams(NamedTuple):
    """The trigrams that fire: the arc, the context word's place and number, and the count."""

    arc: Ints
    place: Ints
    word: Ints
    frequency: Ints


@dataclass(frozen=True)
class Paraphrases:
    words: list[str]
    tags: list[str]
    """Each context word's commonest tag in the treebank."""
    tag_pairs: NDArray[np.uint64]
    """Sorted."""
    mined: NDArray[np.int32]
    """[tag pair, place, rank]: numbers into `words`, padded with -1."""
    fetched: int = 20
    """How many of `words` a pair is asked for in each place. Only release 0.1.0 had not all."""

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _symbols(self) -> tuple[Keys, Keys]:
        return symbols(self.words), symbols(self.tags)

    def trigrams(self, tokens: Tokens, arcs: Arcs) -> Trigrams:
        tag_pair = _tag_pairs(tokens, arcs.head, arcs.argument)
        row = np.searchsorted(self.tag_pairs, tag_pair)
        row[np.append(self.tag_pairs, np.uint64(0))[row] != tag_pair] = -1
        numbers = np.array([self._numbers.get(word, -2) for word in arcs.counts.words], np.int32)
        found = []
        for place, name in enumerate(PLACES):
            offsets, word, count = getattr(arcs.counts, name)
            arc, at = _mined_contexts(self.mined, row, place, offsets, numbers[word])
            found.append(np.stack([arc, np.full(len(arc), place), numbers[word[at]], count[at]]))
        return Trigrams(*np.hstack(found))

    def group(self, tokens: Tokens, arcs: Arcs, templates: Templates, bin_factor: float) -> Group:
        arc, place, word, count = self.trigrams(tokens, arcs)
        head, argument = arcs.head[arc], arcs.argument[arc]
        extras: dict[str, Column] = {
            "PARA": self._symbols[0][word],
            "PARA_TAG": self._symbols[1][word],
            "place": symbols(PLACES)[place],
            "count": count_bin(count, bin_factor),
            "dir": argument > head,
        }
        return tokens.group(templates, arcs.numbers[arc], {"h": head, "a": argument}, extras)


def mine_paraphrases(lookup: Lookup, tokens: Tokens, head: Ints, argument: Ints) -> Paraphrases:
    """For each tag pair and place, keep the context words that occur around the most gold arcs."""
    tag_pairs, tag_pair = np.unique(_tag_pairs(tokens, head, argument), return_inverse=True)
    counts = lookup.pairs(head, argument, k=_TOP_CONTEXTS)
    mined = np.full((len(tag_pairs), len(PLACES), max(_KEPT)), -1)
    for place, kept in enumerate(_KEPT):
        row, rank, word = _commonest(counts, PLACES[place], tag_pair)
        mined[row[rank < kept], place, rank[rank < kept]] = word[rank < kept]
    used, renumbered = np.unique(np.append(mined, -1), return_inverse=True)
    words = [counts.words[word] for word in used[1:]]
    spelled = (lookup.words[word] for word in lookup.word_of_token.tolist())
    tagged = Counter(zip(spelled, map(fine_tag, tokens.tags), strict=True))
    commonest_tag = dict(pair for pair, _ in reversed(tagged.most_common()))
    tags = [commonest_tag.get(word, word if word in ("<S>", "</S>") else "?") for word in words]
    numbers = (renumbered[:-1] - 1).reshape(mined.shape).astype(np.int32)
    return Paraphrases(words, tags, tag_pairs, numbers, len(words))


def _commonest(counts: Pairs, place: str, tag_pair: Ints) -> tuple[Ints, Ints, Ints]:
    """Each tag pair's context words, ranked by their number of arcs and then by spelling."""
    offsets, word, _ = getattr(counts, place)
    size = max(len(counts.words), 1)
    keys, arcs = np.unique(np.repeat(tag_pair, np.diff(offsets)) * size + word, return_counts=True)
    row, word = np.divmod(keys[arcs >= _LEAST_ARCS], size)
    spelling = np.argsort(np.argsort(np.array(counts.words, object)))
    order = np.lexsort((spelling[word], -arcs[arcs >= _LEAST_ARCS], row))
    return row[order], spread(np.bincount(row))[1], word[order]


def _tag_pairs(tokens: Tokens, head: Ints, argument: Ints) -> NDArray[np.uint64]:
    tag = tokens["tag"].astype(np.uint64)
    pair = tag[head] << np.uint64(32) | tag[argument]
    return np.where(argument > head, pair, ~pair)


@kernel
def _mined_contexts(
    mined: NDArray[np.int32], row: Ints, place: int, offsets: Ints, word: NDArray[np.int32]
) -> tuple[Ints, Ints]:
    """The contexts whose word was mined for their arc's tag pair: each one's arc and position."""
    arcs, positions, count = np.empty(len(word), np.int64), np.empty(len(word), np.int64), 0
    for arc in range(len(row)):
        for at in range(offsets[arc], offsets[arc + 1] if row[arc] >= 0 else 0):
            found = False
            for rank in range(_KEPT[place]):
                found |= mined[row[arc], place, rank] == word[at]
            arcs[count], positions[count] = arc, at
            count += found
    return arcs[:count], positions[:count]
