"""Labels for a finished tree: each head's arguments are labelled as a sequence, left to right."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headcount_parser.arrays import Flags, Ints, offsets_of
from headcount_parser.learning.features import Column, Templates, row_keys
from headcount_parser.learning.sequences import Items, SequenceModel, train_sequences
from headcount_parser.learning.tokens import Tokens, distance_bin
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.templates import LABELS, usable

_PASSES = 4
_MARGIN = 50.0
_UNSPECIFIED = "dep"


@dataclass(frozen=True)
class Labeller:
    templates: Templates
    root_label: str
    """Given to the root, and never chosen for another word."""
    model: SequenceModel

    def label(self, tokens: Tokens, heads: Ints) -> list[str]:
        """A label for each word, from each position's head."""
        labels = np.full(len(heads), self.root_label, object)
        arguments, items = _items(tokens, heads, self.templates)
        labels[arguments] = [label for _, label in self.model.predict(items)]
        return list(labels[tokens.words])


def train_labeller(
    tokens: Tokens, heads: Ints, word_labels: Sequence[str], settings: Settings
) -> Labeller:
    labels = np.empty(len(heads), object)
    labels[tokens.words] = word_labels
    tops = tokens.words[tokens.place[heads[tokens.words]] == 0]
    root_label = Counter(labels[tops]).most_common(1)[0][0]
    templates = usable(LABELS, classes="classes" in settings.features)
    arguments, items = _items(tokens, heads, templates)
    # An unlabelled treebank has `_` throughout, and keeps it.
    below = [_UNSPECIFIED if label == root_label != "_" else label for label in labels[arguments]]
    model = train_sequences(
        items,
        [(label.partition(":")[0], label) for label in below or [_UNSPECIFIED]],
        np.arange(len(items.offsets) - 1),
        passes=_PASSES,
        margin=_MARGIN,
        table_bits=settings.table_bits - 1,
        precision=settings.precision,
        seed=settings.seed,
    )
    return Labeller(templates, root_label, model)


def _items(tokens: Tokens, heads: Ints, templates: Templates) -> tuple[Ints, Items]:
    """The words below the root, sorted by head, and their features.

    Roles beyond h, a and g: s and n, the siblings before and after; l and r, the argument's own
    first and last argument; m, its preposition or subordinator.
    """
    below = tokens.words[tokens.place[heads[tokens.words]] > 0]
    argument = below[np.argsort(heads[below], kind="stable")]
    head = heads[argument]

    def last_child(among: Flags, step: int = 1) -> Ints:
        child = np.full(len(heads), tokens.nowhere)
        parents, first = np.unique(head[among][::-step], return_index=True)
        child[parents] = argument[among][::-step][first]
        return child

    def tag_set(among: Flags) -> Column:
        bits = np.zeros(len(heads), np.uint32)
        np.bitwise_or.at(bits, head[among], np.uint32(1) << tokens["pos"][argument[among]] % 31)
        return bits[tokens.words]

    left = argument < head
    marker = last_child(tokens["marker"][argument].astype(bool))
    auxiliary = last_child(tokens["auxiliary"][argument].astype(bool))
    of_tree = {
        "auxiliary_word": tokens["word"][auxiliary[tokens.words]],
        "children": tag_set(~left),
        "left_children": tag_set(left),
    }
    roles = {
        "h": head,
        "a": argument,
        "g": heads[head],
        "s": np.where(np.diff(head, prepend=-1) == 0, np.roll(argument, 1), tokens.nowhere),
        "n": np.where(np.diff(head, append=-1) == 0, np.roll(argument, -1), tokens.nowhere),
        "l": last_child(left, -1)[argument],
        "r": last_child(~left)[argument],
        "m": marker[argument],
    }
    extras: dict[str, Column] = {"dir": ~left, "dist": distance_bin(head, argument)}
    group = tokens.adding(of_tree).group(templates, np.arange(len(argument)), roles, extras)
    keys = row_keys(group)
    offsets = offsets_of(np.unique(head, return_counts=True)[1])
    vector_rows = tokens.vector_of[np.column_stack([argument, head])]
    return argument, Items(offsets, keys, tokens.vectors, vector_rows)
