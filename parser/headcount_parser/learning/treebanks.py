"""A dependency treebank, made ready for either learner."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_parser.arrays import Ints
from headcount_parser.formats.batches import LONGEST_SENTENCE
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.tokens import Tokens

_CROSSING_SHARE = 0.1
"""With crossing arcs in more of its sentences than this, a treebank counts as non-projective."""

Report = Callable[[str], object]
Annotated = TypeVar("Annotated", Sentence, Tree)


def are_projective(sentences: Sequence[Sentence]) -> bool:
    crossing = sum(not is_projective(sentence.heads) for sentence in sentences)
    return crossing <= _CROSSING_SHARE * len(sentences)


def is_projective(heads: Sequence[int]) -> bool:
    spans = sorted((min(h, a), -max(h, a)) for a, h in enumerate(heads, 1))
    open_ends: list[int] = []
    for left, right in spans:
        while open_ends and open_ends[-1] <= left:
            open_ends.pop()
        if open_ends and -right > open_ends[-1]:
            return False
        open_ends.append(-right)
    return True


def tokens_and_heads(sentences: Sequence[Sentence]) -> tuple[Tokens, Ints]:
    """The sentences with their own tags, and each position's head; -1 where there is no word."""
    tokens = Tokens([s.forms for s in sentences]).tagged(t for s in sentences for t in s.tags)
    return tokens, head_positions(tokens, np.concatenate([s.heads for s in sentences]))


def head_positions(tokens: Tokens, places: Ints) -> Ints:
    heads = np.full(tokens.nowhere + 1, -1)
    heads[tokens.words] = tokens.roots[tokens.sentence[tokens.words]] + places
    return heads


def usable_sentences(treebank: Iterable[Sentence], report: Report) -> list[Sentence]:
    return of_usable_length([sentence for sentence in treebank if sentence.heads], report)


def of_usable_length(treebank: Sequence[Annotated], report: Report) -> list[Annotated]:
    usable = [each for each in treebank if len(each.words) <= LONGEST_SENTENCE]
    if not any(len(each.words) > 1 for each in usable):
        raise HeadcountError(f"the treebank has no sentence of 2 to {LONGEST_SENTENCE} words")
    if left_out := len(treebank) - len(usable):
        report(f"Left out {left_out:,} sentences of more than {LONGEST_SENTENCE} words")
    return usable
