"""A batch of sentences as columns, from which templates draw their atoms."""

import copy
import re
import struct
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_parser.arrays import Floats, Ints, numbered, offsets_of, spread
from headcount_parser.formats.tags import ROOT, Tag, coarse_tag, fine_tag
from headcount_parser.learning.features import Column, Group, Templates, symbol, symbols
from headcount_parser.learning.function_words import find_leads

NOWHERE = "<none>"

# Each kind lists universal tags, then the coarse forms of the Penn Treebank's.
_KINDS = {
    "verb": ("VERB", "VB"),
    "auxiliary": ("AUX", "MD"),
    "noun": ("NOUN", "PROPN", "NN"),
    "punctuation": ("PUNCT", ",", ":", ".", "``", "''", "-L", "-R"),
    "conjunction": ("CCONJ", "CONJ", "CC"),
    "marker": ("ADP", "SCONJ", "IN", "TO"),
}
_SPELLINGS = (
    *("word", "form", "shape", "stem"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5"),
)
_DISTANCE_BINS = np.array([0, 1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 11])
_ATOM = re.compile(r"([a-z]+)([+-]\d)?\.(.+)")
_DIGIT, _REPEATS = re.compile(r"\d"), re.compile(r"(.)\1+")


Attributes = Mapping[str, Column]
"""For each name, a value for each word."""
Vectors = tuple[Floats, Ints]
"""Some vectors, and each word's among them."""


class Tokens:
    """Sentences end to end, each after a position for its root. They never change.

    One last position, `nowhere`, stands for a word that is not there, such as a missing sibling.
    """

    tags: Sequence[Tag] = ()
    leads: Ints
    """For each position of tagged tokens, that of the function word that opens its phrase."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        self.roots = offsets_of(self.lengths + 1)
        """Each sentence's first position, and then `nowhere`."""
        self.nowhere = int(self.roots[-1])
        self.sentence, self.place = spread(np.append(self.lengths + 1, 1))
        self.words = np.flatnonzero(self.place)
        """The positions that hold words."""
        self.types, found = numbered([word for words in sentences for word in words])
        self.type_of = np.full(self.nowhere + 1, -1)
        self.type_of[self.words] = found
        self.vectors: Floats = np.zeros((len(self.types), 0), np.float32)
        self.vector_of = self.type_of
        """Each position's vector from the counts, where word classes are in use; or -1."""
        spelled = np.frombuffer(b"".join(map(_spellings, self.types)), np.uint32)
        by_name = zip(_SPELLINGS, spelled.reshape(-1, len(_SPELLINGS)).T, strict=True)
        self._columns = {name: self._column(values[found]) for name, values in by_name}
        self._columns["first"] = self.place == 1
        self._shifted: dict[tuple[str, int], Column] = {}

    def adding(self, attributes: Attributes, vectors: Vectors | None = None) -> "Tokens":
        """The same words, with these attributes too."""
        added = copy.copy(self)
        added._columns = self._columns | {n: self._column(v) for n, v in attributes.items()}
        added._shifted = {key: v for key, v in self._shifted.items() if key[0] not in attributes}
        if vectors:
            added.vectors, added.vector_of = vectors[0], np.full(self.nowhere + 1, -1)
            added.vector_of[self.words] = vectors[1]
        return added

    def tagged(self, tags: Iterable[Tag]) -> "Tokens":
        """With `tag`, the finest tag; `pos`, the coarse one; and `lead`, the phrase's opener."""
        tags = list(tags)
        distinct, numbers = numbered(tags)
        fine, coarse = (symbols([*map(of, distinct)])[numbers] for of in (fine_tag, coarse_tag))
        pos = self._column(coarse)
        leads = find_leads(self["word"], pos, self.nowhere)
        added = self.adding({"tag": fine, "pos": coarse, "lead": self["word"][leads[self.words]]})
        added._columns |= {kind: np.isin(pos, symbols(names)) for kind, names in _KINDS.items()}
        added.tags, added.leads = tags, leads
        return added

    def select(self, sentences: Sequence[int]) -> tuple["Tokens", Ints]:
        """Some of the sentences with all their attributes, and where their words lie here."""
        spans = [range(self.roots[number] + 1, self.roots[number + 1]) for number in sentences]
        words = np.concatenate(spans)
        forms = [[self.types[kind] for kind in self.type_of[span].tolist()] for span in spans]
        numbers = (words - self.sentence[words] - 1).tolist()
        part = Tokens(forms).tagged(self.tags[number] for number in numbers)
        others = {name: self[name][words] for name in self._columns.keys() - part._columns.keys()}
        used, rows = np.unique(self.vector_of[words], return_inverse=True)
        return part.adding(others, (self.vectors[used], rows)), words

    @property
    def forms(self) -> list[str]:
        return [self.types[kind] for kind in self.type_of[self.words].tolist()]

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def _column(self, values: Column) -> Column:
        column = np.full(self.nowhere + 1, symbol(ROOT), np.uint32)
        column[self.words], column[self.nowhere] = values, symbol(NOWHERE)
        return column

    def __getitem__(self, name: str) -> Column:
        return self._columns[name]

    def shifted(self, name: str, offset: int) -> Column:
        """The attribute of the word that lies `offset` places from each position."""
        if offset and (name, offset) not in self._shifted:
            self._shifted[name, offset] = self[name][self.neighbours(offset)]
        return self._shifted[name, offset] if offset else self[name]

    def neighbours(self, offset: int) -> Ints:
        place = self.place + offset
        inside = (place > 0) & (place <= np.append(self.lengths, 0)[self.sentence])
        return np.where(inside, np.arange(self.nowhere + 1) + offset, self.nowhere)

    def group(
        self,
        templates: Templates,
        owners: Ints,
        roles: Mapping[str, Ints],
        extras: Mapping[str, Column] | None = None,
    ) -> Group:
        """Rows whose atoms are `extras`, or like `h+1.tag`: the tag of the word after role h."""

        def column(atom: str) -> Column:
            if extras and atom in extras:
                return extras[atom]
            parts = _ATOM.fullmatch(atom)
            assert parts, atom
            return self.shifted(parts[3], int(parts[2] or 0)).take(roles[parts[1]])

        return Group(templates, owners, column)

    def strings(self) -> dict[int, str]:
        """What the symbols of this batch's words and tags stand for."""
        tags = [name for tag in set(self.tags) for name in (fine_tag(tag), coarse_tag(tag))]
        return {symbol(text): text for text in (ROOT, NOWHERE, *map(folded, self.types), *tags)}


def folded(word: str) -> str:
    """A word as the `word` attribute sees it: in lower case, with every digit as 0."""
    return _DIGIT.sub("0", index_spelling(word).lower())


def distance_bin(first: Ints, second: Ints) -> Ints:
    """McDonald's bins: 1 to 5 as they are, 6 for 6 to 10, and 11 for more."""
    bins: Ints = _DISTANCE_BINS.take(np.abs(first - second), mode="clip")
    return bins


def _spellings(form: str) -> bytes:
    # Cutting a very long token here bounds the cache's memory too.
    return _short_spellings(form if len(form) <= 60 else form[:30] + form[-30:])


@lru_cache(maxsize=1 << 16)
def _short_spellings(form: str) -> bytes:
    word, form = folded(form), index_spelling(form)
    shape = _REPEATS.sub(r"\1\1", "".join(map(_character_shape, form)))
    prefixes = (word[:1], word[:2], word[:3], word[:4])
    suffixes = (word[-1:], word[-2:], word[-3:], word[-4:], word[-5:])
    texts = (word, form, shape, word[:5], *prefixes, *suffixes)
    return struct.pack(f"{len(texts)}I", *map(symbol, texts))


@lru_cache(maxsize=1 << 12)
def _character_shape(character: str) -> str:
    shapes = {"Lu": "X", "Ll": "x", "Lo": "x", "Nd": "0"}
    return shapes.get(unicodedata.category(character), character)
