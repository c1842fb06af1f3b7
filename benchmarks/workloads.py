"""Queries made of a treebank's word pairs, as a parser would ask them."""

import itertools
import random
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from headcount_common.text.characters import index_spelling
from headcount_common.text.tokenizer import tokenize
from headcount_parser import read_conllu
from headcount_service.patterns.notation import written_slot

Pattern = tuple[str | None, ...]


class Workloads:
    def __init__(self, treebank: Path) -> None:
        forms = ([index_spelling(f).lower() for f in own.forms] for own in read_conllu(treebank))
        # The few words that Headcount would split further have no count in a peer to compare with.
        self._sentences = [[word for word in own if tokenize(word) == [word]] for own in forms]
        self._places = [
            (words, first, second)
            for words in self._sentences
            for first, second in itertools.combinations(range(len(words)), 2)
        ]
        self._random = random.Random(0)

    def pairs(self, size: int) -> list[tuple[str, str]]:
        """Distinct pairs in the treebank's order, then the other way round if there are too few."""
        if len(self._distinct_pairs) < size:
            raise ValueError(f"the treebank has {len(self._distinct_pairs):,} pairs, not {size:,}")
        return self._distinct_pairs[:size]

    def mixed(self, size: int) -> list[Pattern]:
        """Equal shares of `h a`, `h c a`, `h * a`, `h * * a` and `h * * * a`."""
        return self._draw(
            size, lambda h, c, a: [(h, a), (h, c, a), *((h, *[None] * gap, a) for gap in (1, 2, 3))]
        )

    def contexts(self, size: int) -> list[Pattern]:
        return self._draw(size, lambda h, c, a: [(None, h, a), (h, None, a), (h, a, None)])

    def bigrams(self, size: int) -> list[Pattern]:
        return self._draw(size, lambda h, c, a: [(h, a)])

    def exact(self, size: int) -> list[Pattern]:
        return self._draw(size, lambda h, c, a: [(h, a), (h, c, a)])

    @cached_property
    def _distinct_pairs(self) -> list[tuple[str, str]]:
        pairs = [(words[first], words[second]) for words, first, second in self._places]
        return list(dict.fromkeys([*pairs, *(pair[::-1] for pair in pairs)]))

    def _draw(self, size: int, shapes: Callable[[str, str, str], list[Pattern]]) -> list[Pattern]:
        """Pairs come as often as they occur, but none twice: de-duplicating would flatter us."""
        drawn: dict[Pattern, None] = {}
        while len(drawn) < size:
            words, first, second = self._random.choice(self._places)
            drawn[self._random.choice(shapes(words[first], words[second - 1], words[second]))] = (
                None
            )
        return list(drawn)


def as_strings(patterns: list[Pattern]) -> list[str]:
    """New objects at each call, so that no side finds a hash or an encoding cached by another."""
    return [" ".join(map(written_slot, pattern)) for pattern in patterns]


def as_lists(patterns: list[Pattern]) -> list[list[str | None]]:
    return [as_words(pattern) for pattern in patterns]


def as_columns(pairs: list[tuple[str, str]]) -> list[list[str]]:
    return [as_words(column) for column in zip(*pairs, strict=True)]


def as_words(slots: Iterable[str | None]) -> list[str | None]:
    """New objects too, as if just read from a file."""
    return [word and word.encode().decode() for word in slots]
