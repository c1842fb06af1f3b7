"""A grammar: the expected counts of its rules and words, by substate."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import fast_math_kernel
from headcount_parser.arrays import Floats, Ints, spread
from headcount_parser.constituency.grammar.backbone import START, Backbone
from headcount_parser.constituency.grammar.forest import Rules
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.learning.model_files import Where, load_model, save_model
from headcount_parser.simd import aligned_zeros, padded

KIND = "grammar"
FORMAT_VERSION = 1

_STEPS_TO_DOUBLE, _STEP_OF_ONE = 7, 70
"""A stored count is a byte on a logarithmic scale, from 0.001 to 90 million in steps of 10%."""
_RAREST_ROW = 1e-3


@dataclass(frozen=True)
class Counts:
    """Columns are the substates of a rule's parent or a word's tag, padded to whole lanes."""

    substates: Ints
    rule: NDArray[np.int32]
    """Each row's rule, in rising order."""
    children: NDArray[np.uint8]
    rules: Floats
    word_symbol: Ints
    words: Floats

    def totals(self, backbone: Backbone) -> Floats:
        """[symbol, substate]"""
        sums = np.zeros((len(self.substates), self.rules.shape[1]))
        _add_rows(sums, backbone.rules[self.rule, 0], self.rules)
        _add_rows(sums, self.word_symbol, self.words)
        return sums.astype(np.float32)

    def probabilities(self, backbone: Backbone, smoothing: float) -> Rules:
        """Each substate's rules are drawn towards the mean over its symbol's substates."""
        parent = backbone.rules[self.rule, 0]
        inverse = 1 / self.totals(backbone).clip(1e-6)
        weights = _weights(self.rules, parent, inverse, self.substates, smoothing)
        first_row = np.searchsorted(self.rule, np.arange(len(backbone.rules) + 1, dtype=np.int32))
        return Rules(self.substates, first_row.astype(np.uint32), self.children, weights)

    def split(self, backbone: Backbone, random: np.random.Generator, noise: float) -> "Counts":
        """Substate x becomes 2x and 2x + 1, with noise to set them apart."""
        ways = np.where(np.arange(len(self.substates)) > START, 2, 1)
        substates = self.substates * ways
        parent, left, right = backbone.rules[self.rule].T
        row, copy = spread(ways[left] * ways[right])
        halves = np.column_stack([copy // ways[right[row]], copy % ways[right[row]]])
        columns = np.arange(padded(substates.max()))

        def doubled(counts: Floats, symbol: Ints, copies: Ints) -> Floats:
            shares = (columns < substates[symbol, None]) / (ways[symbol] * copies)[:, None]
            noisy = 1 + noise * random.uniform(-1, 1, shares.shape)
            return np.ascontiguousarray(counts[:, columns // 2] * shares * noisy, np.float32)

        rules = doubled(self.rules[row], parent[row], (ways[left] * ways[right])[row])
        words = doubled(self.words, self.word_symbol, np.ones_like(self.word_symbol))
        children = (2 * self.children[row] + halves).astype(np.uint8)
        return Counts(substates, self.rule[row], children, rules, self.word_symbol, words)

    def merged(self, backbone: Backbone, into: Ints) -> "Counts":
        """Substate x of a symbol becomes `into[symbol, x]`, which is 0 in the padding."""
        substates = into.max(axis=1) + 1
        parent, left, right = backbone.rules[self.rule].T
        keys = self.rule.astype(np.int64) << 16
        keys |= into[left, self.children[:, 0]] << 8 | into[right, self.children[:, 1]]
        keys, row = np.unique(keys, return_inverse=True)
        width = padded(substates.max())
        rules = _regrouped(self.rules, row, parent, into, (len(keys), width))
        each_word = np.arange(len(self.words))
        words = _regrouped(self.words, each_word, self.word_symbol, into, (len(each_word), width))
        children = np.column_stack([keys >> 8, keys]).astype(np.uint8)
        rule = (keys >> 16).astype(np.int32)
        return Counts(substates, rule, children, rules, self.word_symbol, words)

    def trimmed(self) -> "Counts":
        """Without the rows that training has all but ruled out."""
        kept = self.rules.sum(axis=1) > _RAREST_ROW
        return replace(
            self, rule=self.rule[kept], children=self.children[kept], rules=self.rules[kept]
        )


@dataclass(frozen=True)
class Grammar:
    settings: Settings
    treebank: str
    """A digest of the training trees."""
    backbone: Backbone
    words: list[str]
    word_symbol: Ints
    word_frequency: Ints
    ancestors: Ints
    """[cycle, symbol, substate]: the substate that it came from, as it was before that cycle."""
    substates: Ints
    rule: NDArray[np.int32]
    children: NDArray[np.uint8]
    rule_steps: NDArray[np.uint8]
    word_steps: NDArray[np.uint8]

    @classmethod
    def load(cls, where: Where | None = None) -> "Grammar":
        """By default, the starter's."""
        return load_model(where or "starter-grammar", KIND, FORMAT_VERSION, cls, cls._is_sound)

    def save(self, path: Path) -> None:
        save_model(path, KIND, FORMAT_VERSION, self)

    def _is_sound(self) -> bool:
        backbone, rows, words = self.backbone, len(self.rule), len(self.words)
        tag, lanes = self.word_symbol - backbone.first_tag, padded(self.substates.max())
        return bool(
            backbone.rules.shape == (len(backbone.between), 3)
            and self.substates.shape == (backbone.symbols,)
            and self.ancestors.shape[1:] == (backbone.symbols, lanes)
            and self.word_symbol.shape == self.word_frequency.shape == (words,)
            and self.children.shape == (rows, 2)
            and self.rule_steps.shape == (rows, lanes)
            and self.word_steps.shape == (words, lanes)
            and 0 <= tag.min() <= tag.max() < len(backbone.tags)
            and 0 <= self.rule.min() <= self.rule.max() < len(backbone.rules)
        )

    def counts(self) -> Counts:
        values = np.exp2((np.arange(256, dtype=np.float32) - _STEP_OF_ONE) / _STEPS_TO_DOUBLE)
        values[0] = 0
        rules, words = values[self.rule_steps], values[self.word_steps]
        return Counts(self.substates, self.rule, self.children, rules, self.word_symbol, words)

    def with_counts(self, counts: Counts, ancestors: Ints) -> "Grammar":
        return replace(
            self,
            ancestors=ancestors,
            substates=counts.substates,
            rule=counts.rule,
            children=counts.children,
            rule_steps=as_steps(counts.rules),
            word_steps=as_steps(counts.words),
        )


def as_steps(counts: Floats) -> NDArray[np.uint8]:
    steps: Floats = np.log2(counts.clip(1e-9)) * _STEPS_TO_DOUBLE + _STEP_OF_ONE
    return np.rint(steps).clip(0, 255).astype(np.uint8)


def _regrouped(
    counts: Floats, row: Ints, symbol: Ints, into: Ints, shape: tuple[int, int]
) -> Floats:
    old_row, column = np.nonzero(counts)
    places = row[old_row] * shape[1] + into[symbol[old_row], column]
    sums = np.bincount(places, counts[old_row, column], shape[0] * shape[1])
    return sums.astype(np.float32).reshape(shape)


@fast_math_kernel
def _add_rows(sums: NDArray[np.float64], owner: Ints, rows: Floats) -> None:
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            sums[owner[row], column] += rows[row, column]


@fast_math_kernel
def _weights(
    counts: Floats, parent: Ints, inverse: Floats, substates: Ints, smoothing: float
) -> Floats:
    weights = aligned_zeros(len(counts), counts.shape[1])
    for row in range(len(counts)):
        symbol, mean = parent[row], np.float32(0)
        for state in range(substates[symbol]):
            weights[row, state] = counts[row, state] * inverse[symbol, state]
            mean += weights[row, state]
        mean *= np.float32(smoothing / substates[symbol])
        for state in range(substates[symbol]):
            weight = np.float32(1 - smoothing) * weights[row, state] + mean
            # Tinier weights would lead to subnormal numbers, on which processors are slow.
            weights[row, state] = weight if weight > 1e-15 else 0
    return weights
