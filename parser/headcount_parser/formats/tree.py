"""A phrase-structure tree, kept flat so that nothing about it needs recursion."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from headcount_common.errors import HeadcountError

Node = TypeVar("Node")
Phrase = tuple[str, int, int]
"""A label, the first word that it covers, and the word after its last."""

ROOT = "TOP"
_JSON_DEPTH = 400


class Tree(NamedTuple):
    """The root is implied. A tree of no words stands for a failed parse."""

    words: Sequence[str]
    tags: Sequence[str]
    phrases: Sequence[Phrase]
    """In the order in which their brackets close."""

    def fold(
        self, leaf: Callable[[int], Node], join: Callable[[str, list[Node]], Node]
    ) -> list[Node]:
        """Build a value for each word, then for each phrase from its children. Gives the root's."""
        nodes: list[Node] = []
        starts: list[int] = []
        read = 0
        for label, start, end in self.phrases:
            nodes += map(leaf, range(read, end))
            starts += range(read, end)
            read, first = end, len(starts) - 1
            while starts[first] > start:
                first -= 1
            nodes[first:] = [join(label, nodes[first:])]
            del starts[first + 1 :]
        return [*nodes, *map(leaf, range(read, len(self.words)))]

    def without_repeats(self) -> "Tree":
        """Removing a trace can leave `(NP (NP ...))`, which is one phrase."""
        return self._replace(phrases=[phrase for phrase, _ in groupby(self.phrases)])

    def as_dict(self) -> dict[str, Any]:
        """Nested `{label, children}`, down to a `{label, word}` for each tagged word."""
        if max(self.fold(lambda _: 0, lambda _, below: 1 + max(below)), default=0) > _JSON_DEPTH:
            raise HeadcountError(f"a tree is over {_JSON_DEPTH} phrases deep, too deep for JSON")

        def phrase(label: str, children: list[dict[str, Any]]) -> dict[str, Any]:
            return {"label": label, "children": children}

        leaves = [{"label": t, "word": w} for t, w in zip(self.tags, self.words, strict=True)]
        return phrase(ROOT, self.fold(leaves.__getitem__, phrase))

    def brackets(self, root: str = ROOT) -> str:
        """On one line. Berkeley's parser leaves the root's label empty."""
        if not self.words:
            return "(())"
        pieces = [f"({t} {escaped(w)})" for t, w in zip(self.tags, self.words, strict=True)]
        for label, start, end in self.phrases:
            pieces[start] = f"({label} {pieces[start]}"
            pieces[end - 1] += ")"
        return f"({root} {' '.join(pieces)}{')' if root else ' )'}"


def escaped(word: str) -> str:
    """A plain space would end the word, so a no-break space stands in for it."""
    return word.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\xa0")


def unescaped(word: str) -> str:
    return word.replace("-LRB-", "(").replace("-RRB-", ")")
