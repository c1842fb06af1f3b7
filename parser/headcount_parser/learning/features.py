"""Feature templates, and their hashing.

A template names its atoms, as in `h.word a.tag dir`. An atom is a column of integers with one value
for each row of a group: a small number such as a bin, or the `symbol` of a string.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.kernels import fast_math_kernel, kernel
from headcount_parser.arrays import Floats, Ints, Keys, offsets_of

Column = NDArray[np.integer[Any] | np.bool_]
Templates = tuple[str, ...]

_TILE = 128
"""Rows hashed together, few enough that their keys stay in the processor's cache."""


class Group(NamedTuple):
    """Rows that each fire every template, on behalf of the part that owns the row."""

    templates: Templates
    owners: Ints
    column: Callable[[str], Column]

    def only(self, rows: Ints) -> "Group":
        return Group(self.templates, self.owners[rows], lambda atom: self.column(atom)[rows])


class Features(NamedTuple):
    """Part i has the features `keys[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    keys: Keys


class NamedFeature(NamedTuple):
    owner: int
    name: str
    key: int


def symbol(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


def symbols(texts: Sequence[str]) -> Keys:
    return np.array([symbol(text) for text in texts], np.uint32)


def table(text: str) -> Templates:
    """Templates from a block of text, separated by commas and line ends."""
    return tuple(filter(None, (name.strip() for name in text.replace("\n", ",").split(","))))


def joined(templates: Templates, *atoms: str) -> Templates:
    """Each template joined with each of the atoms."""
    return tuple(f"{template} {atom}" for atom in atoms for template in templates)


def hash_features(groups: Sequence[Group], parts: int) -> Features:
    groups = [group for group in groups if group.templates]
    sizes = np.zeros(parts, np.int64)
    for group in groups:
        np.add.at(sizes, group.owners, len(group.templates))
    offsets = offsets_of(sizes)
    keys, free = np.empty(offsets[-1], np.uint32), offsets[:-1].copy()
    for group in groups:
        names, atoms, seeds = _compiled(group.templates)
        values = np.empty((len(names), len(group.owners)), np.uint32)
        for row, name in zip(values, names, strict=True):
            row[:] = group.column(name)
        _hash_rows(values, atoms, seeds, group.owners, free, keys)
    return Features(offsets, keys)


def row_keys(group: Group) -> Keys:
    """[row, template]"""
    rows = np.arange(len(group.owners))
    keys = hash_features([group._replace(owners=rows)], len(rows)).keys
    return keys.reshape(-1, len(group.templates))


def name_features(group: Group, strings: Mapping[int, str]) -> Iterator[NamedFeature]:
    """Spell out a group's features, as in `h.tag=VBG dir=1`. `strings` undoes `symbol`."""
    keys = row_keys(group)
    spelled = {
        name: [f"{name}={strings.get(value, value)}" for value in _numbers(group.column(name))]
        for name in _compiled(group.templates)[0]
    }
    for number, template in enumerate(group.templates):
        names = map(" ".join, zip(*(spelled[atom] for atom in template.split()), strict=True))
        yield from map(NamedFeature, group.owners.tolist(), names, keys[:, number].tolist())


@fast_math_kernel
def score_parts(weights: Floats, features: Features, start: int, end: int, scores: Floats) -> None:
    """Score the parts from `start` up to `end`. The number of weights is a power of two."""
    offsets, keys = features
    mask = np.uint32(len(weights) - 1)
    for part in range(start, end):
        total = np.float32(0)
        for at in range(np.uint64(offsets[part]), np.uint64(offsets[part + 1])):
            total += weights[keys[at] & mask]
        scores[part] = total


def score_all(weights: Floats, features: Features) -> Floats:
    scores = np.empty(len(features.offsets) - 1, np.float32)
    score_parts(weights, features, 0, len(scores), scores)
    return scores


def _numbers(column: Column) -> list[int]:
    return list(column.astype(np.int64).tolist())


@lru_cache(maxsize=256)
def _compiled(templates: Templates) -> tuple[list[str], Ints, Keys]:
    """The atoms in use; each template's atoms by number, padded with -1; each template's seed."""
    split = [template.split() for template in templates]
    names = sorted({atom for atoms in split for atom in atoms})
    numbers = np.full((len(split), max(map(len, split), default=0)), -1, np.int64)
    for row, atoms in zip(numbers, split, strict=True):
        row[: len(atoms)] = [names.index(atom) for atom in atoms]
    return names, numbers, symbols(templates)


@kernel
def _hash_rows(
    values: Keys, atoms: Ints, seeds: Keys, owners: Ints, free: Ints, keys: Keys
) -> None:
    """Write each row's keys at its owner's next free place."""
    hashes, places = np.empty(_TILE, np.uint32), np.empty(_TILE, np.uint64)
    for start in range(0, len(owners), _TILE):
        size = min(_TILE, len(owners) - start)
        for row in range(size):
            places[row] = free[owners[start + row]]
            free[owners[start + row]] += len(seeds)
        for template in range(len(seeds)):
            for row in range(size):
                hashes[row] = seeds[template]
            for place in range(atoms.shape[1]):
                atom = atoms[template, place]
                if atom < 0:
                    break
                for row in range(size):
                    value = values[atom, np.uint64(start + row)]
                    mixed = np.uint32((hashes[row] ^ value) * np.uint32(0x9E3779B1))
                    hashes[row] = mixed ^ (mixed >> np.uint32(15))
            for row in range(size):
                keys[places[row] + np.uint64(template)] = hashes[row]
