"""The answer about examples."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headcount_client._count_answers import AT_LEAST, READING
from headcount_client.answer import PATTERN, ROWS, Array, Column, Records, free_name, objects


class _Example(NamedTuple):
    tokens: list[str]
    start: int
    end: int
    """The match is `tokens[start:end]`."""
    source: str


class Example(_Example):
    """It unpacks into the four above. The rest are attributes."""

    joined: Sequence[int] = ()
    """The places of the tokens that no space follows."""
    layers: Mapping[str, list[Any]] = {}
    """Those that were asked for, each with a value a token. A head is its place, or None."""
    fields: Mapping[str, str | None] = {}
    """Its document's."""

    @property
    def in_context(self) -> tuple[str, str, str]:
        """What stands before the match, the match, and what follows, each as it was spaced."""
        tokens, start, end, _ = self
        parts = []
        for first, last in (0, start), (start, end), (end, len(tokens)):
            part = tokens[first:last]
            for place in reversed(self.joined):
                if first <= place < last - 1:
                    part[place - first] += part.pop(place - first + 1)
            parts.append(" ".join(part))
        return parts[0], parts[1], parts[2]

    def of_match(self, layer: str) -> list[str]:
        """The match's values in one of `layers`. A head is given as its word."""
        values = self.layers[layer][self.start : self.end]
        if layer != "head":
            return values
        return ["_" if head is None else self.tokens[head] for head in values]


class Examples(NamedTuple):
    total: int
    examples: list[Example]


_CONTEXT = ("left", "match", "right")
_Layers = dict[str, list[str | int | None]]


def _of_example(name: str, kind: Any, meaning: str = "", key: str = "", **more: Any) -> Column:
    place = f"results.examples.{key or name}"
    return Column(name, kind, place, meaning, ROWS, in_table=False, **more)


class Concordance(Records[Examples]):
    DECLARED = (
        PATTERN,
        Column("total", int, "results.total", in_table=False),
        AT_LEAST._replace(in_table=False),
        Column("cursor", int, "cursors", "Where each query's next page starts.", in_table=False),
        _of_example("sentence", list[str], key="tokens"),
        _of_example("start", int, "Of the match."),
        _of_example("end", int, "Past the match."),
        *(Column(name, str, rows=ROWS) for name in _CONTEXT),
        _of_example("source", str)._replace(in_table=True),
        _of_example("joined", list[int], "The places of the tokens that no space follows."),
        _of_example("layers", _Layers, "A head is a token's place.", only_if_true=True),
        _of_example("fields", dict[str, str | None], "Its document's.", only_if_true=True),
        *READING,
    )

    @property
    def cursors(self) -> list[int]:
        """For each query, where its next page starts."""
        return self._listed["cursor"]

    def _record(self, position: int) -> Examples:
        first, end = self.values[ROWS][position : position + 2]
        return Examples(self._listed["total"][position], self._examples[first:end])

    @cached_property
    def _examples(self) -> list[Example]:
        listed = self._listed
        examples = list(
            map(Example, *(listed[name] for name in ("sentence", "start", "end", "source")))
        )
        for example, joined in zip(examples, listed["joined"], strict=True):
            example.joined = joined
        for name in "layers", "fields":
            for example, detail in zip(
                examples, listed[name] if self.about.get(name) else (), strict=False
            ):
                setattr(example, name, detail)
        return examples

    @cached_property
    def _further_names(self) -> dict[tuple[str, str], str]:
        """The table's name for each of the "layers" and the "fields"."""
        taken, names = {column.name for column in self.DECLARED if column.in_table}, {}
        for kind in "layers", "fields":
            for name in self.about.get(kind, ()):
                names[kind, name] = free_name(name, taken)
                taken.add(names[kind, name])
        return names

    def _table_columns(self) -> Sequence[Column]:
        further = (Column(name, str, rows=ROWS) for name in self._further_names.values())
        return *(column for column in self.DECLARED if column.in_table), *further

    def _derived(self) -> dict[str, Array]:
        examples = self._examples
        lines = np.array([example.in_context for example in examples], object).reshape(-1, 3)
        cells = dict(zip(_CONTEXT, lines.T, strict=True))
        for (kind, name), column in self._further_names.items():
            if kind == "layers":
                cells[column] = objects([" ".join(example.of_match(name)) for example in examples])
            else:
                cells[column] = objects([example.fields[name] for example in examples])
        return cells
