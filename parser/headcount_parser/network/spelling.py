"""A word as rows of an embedding table: one for itself, the rest for its ends and its shape."""

from dataclasses import dataclass

import numpy as np

from headcount_parser.arrays import Floats, Ints, Keys
from headcount_parser.learning.features import row_keys, table
from headcount_parser.learning.tokens import Tokens

_PIECES = table("""
    w.word, w.shape, w.prefix1, w.prefix2, w.prefix3, w.prefix4, w.stem
    w.suffix1, w.suffix2, w.suffix3, w.suffix4, w.suffix5
""")
_LEAST_USES = np.array([2] + [4] * (len(_PIECES) - 1))
UNKNOWN = 0


@dataclass(frozen=True)
class Spelling:
    keys: Keys
    """Sorted. Key i has row i + 1."""

    @classmethod
    def learn(cls, tokens: Tokens) -> "Spelling":
        (keys, kind), kept = _keys(tokens), []
        for column, least in zip(keys.T, _LEAST_USES, strict=True):
            distinct, uses = np.unique(column[kind[tokens.words]], return_counts=True)
            kept.append(distinct[uses >= least])
        return cls(np.unique(np.concatenate([*kept, keys[kind[0], :1]])))

    @property
    def size(self) -> int:
        return len(self.keys) + 1

    def rows(self, tokens: Tokens) -> Ints:
        """[position, piece]"""
        keys, kind = _keys(tokens)
        place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        rows: Ints = np.where(self.keys[place] == keys, place + 1, UNKNOWN)[kind]
        return rows

    def lengths(self, tokens: Tokens, rows: Ints) -> Ints:
        """Each sentence's length in words, by which the LSTMs' work grows."""
        return tokens.lengths


def chances_of_hiding(rows: Ints, size: int) -> Floats:
    """For each row. Rare ones are hidden most, so that training meets words like unseen ones."""
    chances = 0.05 + 1 / (1.5 + 0.5 * np.bincount(rows.reshape(-1), minlength=size))
    chances[rows[:, 0]] += 0.15
    return chances.astype(np.float32)


def _keys(tokens: Tokens) -> tuple[Keys, Ints]:
    """The pieces of `nowhere`, of a root and of each distinct word; and each position's row."""
    kind = tokens.type_of + 2
    kind[tokens.nowhere] = 0
    positions = np.zeros(len(tokens.types) + 2, np.int64)
    positions[kind] = np.arange(len(kind))
    return row_keys(tokens.group(_PIECES, positions, {"w": positions})), kind
