"""A batch of sentences as columns, from which templates draw their atoms."""

import re
import struct
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from headcount_parser.arrays import Floats, Ints, numbered, offsets_of, spread
from headcount_parser.features import Column, Group, Templates, symbol, symbols
from headcount_parser.leads import find_leads
from headcount_text.characters import index_spelling

Item = TypeVar("Item")
Tag = tuple[str, str]
"""UPOS and XPOS. Either may be `_`."""

ROOT, NOWHERE = "<root>", "<none>"
BATCH_WORDS = 4000

_UNIVERSAL = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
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


class Tokens:
    """Sentences end to end, each after a position for its root.

    One last position, `nowhere`, stands for a word that is not there, such as a missing sibling.
    """

    def __init__(self, sentences: Sequence[Sequence[str]], tags: Sequence[Sequence[Tag]] = ()):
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
        self._columns: dict[tuple[str, int], Column] = {}
        spelled = np.frombuffer(b"".join(map(_spellings, self.types)), np.uint32)
        for name, values in zip(_SPELLINGS, spelled.reshape(-1, len(_SPELLINGS)).T, strict=True):
            self.set(name, values[self.type_of[self.words]])
        self._columns["first", 0] = self.place == 1
        self.tags: list[Tag] = []
        self.vectors: Floats = np.zeros((len(self.types), 0), np.float32)
        """Each type's vector from the counts, where word classes are in use."""
        if tags:
            self.set_tags([tag for sentence in tags for tag in sentence])

    def set(self, name: str, values: Column) -> None:
        """Add an attribute, from a value for each word."""
        column = np.full(self.nowhere + 1, symbol(ROOT), np.uint32)
        column[self.words], column[self.nowhere] = values, symbol(NOWHERE)
        self._columns = {key: kept for key, kept in self._columns.items() if key[0] != name}
        self._columns[name, 0] = column

    def set_tags(self, tags: Sequence[Tag]) -> None:
        """Add `tag`, the finest tag; `pos`, the coarse one; and `lead`, the phrase's opener."""
        self.tags = list(tags)
        distinct, numbers = numbered(tags)
        self.set("tag", symbols([fine_tag(tag) for tag in distinct])[numbers])
        self.set("pos", symbols([coarse_tag(tag) for tag in distinct])[numbers])
        for kind, names in _KINDS.items():
            self._columns[kind, 0] = np.isin(self["pos"], symbols(names))
        self.leads = find_leads(self["word"], self["pos"], self.nowhere)
        self.set("lead", self["word"][self.leads[self.words]])

    def select(self, sentences: Sequence[int]) -> tuple["Tokens", Ints]:
        """Some of the sentences with all their attributes, and where their words lie here."""
        spans = [range(self.roots[number] + 1, self.roots[number + 1]) for number in sentences]
        words = np.concatenate(spans)
        forms = [[self.types[kind] for kind in self.type_of[span].tolist()] for span in spans]
        part = Tokens(forms)
        part.set_tags([self.tags[word] for word in (words - self.sentence[words] - 1).tolist()])
        for name in {name for name, _ in self._columns} - {name for name, _ in part._columns}:
            part.set(name, self[name][words])
        part.vectors = np.empty((len(part.types), self.vectors.shape[1]), np.float32)
        part.vectors[part.type_of[part.words]] = self.vectors[self.type_of[words]]
        return part, words

    def __getitem__(self, name: str) -> Column:
        return self._columns[name, 0]

    def shifted(self, name: str, offset: int) -> Column:
        """The attribute of the word that lies `offset` places from each position."""
        if (name, offset) not in self._columns:
            self._columns[name, offset] = self[name][self.neighbours(offset)]
        return self._columns[name, offset]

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


def refuse_text(words: object, call_for_text: str) -> None:
    """A string is a sequence too, and each of its letters would pass for a word."""
    if isinstance(words, str | bytes):
        raise TypeError(f"expected a list of words, not a string; for text, call {call_for_text}")


def as_tags(tags: Sequence[str | Tag]) -> list[Tag]:
    if isinstance(tags, str):
        raise TypeError("expected a list of tags, one for each word, not a string")
    return list(map(as_tag, tags))


def as_tag(tag: str | Tag) -> Tag:
    """A single tag is UPOS if Universal Dependencies has it, and XPOS if not."""
    if not isinstance(tag, str):
        return tag
    return (tag, "_") if tag in _UNIVERSAL else ("_", tag)


def fine_tag(tag: Tag) -> str:
    return tag[0] if tag[1] == "_" else tag[1]


def coarse_tag(tag: Tag) -> str:
    return tag[1][:2] if tag[0] == "_" else tag[0]


def folded(word: str) -> str:
    """A word as the `word` attribute sees it: in lower case, with every digit as 0."""
    return _DIGIT.sub("0", index_spelling(word).lower())


def distance_bin(first: Ints, second: Ints) -> Ints:
    """McDonald's bins: 1 to 5 as they are, 6 for 6 to 10, and 11 for more."""
    bins: Ints = _DISTANCE_BINS.take(np.abs(first - second), mode="clip")
    return bins


def in_batches(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Gather sentences into lists of about BATCH_WORDS words; fewer if the sentences are long."""
    batch: list[Item] = []
    load = 0.0
    for item in items:
        batch.append(item)
        load += max(1, words := length(item), words * words / 50)
        if load >= BATCH_WORDS:
            yield batch
            batch, load = [], 0
    if batch:
        yield batch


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
