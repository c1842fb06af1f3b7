"""The layers of kept text, and one way to read anything that a token has.

Each is a further part of the index, with an array for each shard or column.

codes      1, 2 or 4 bytes a token   the place of its value in a column's `values`
values     lines, sorted             a column's. That of the tags has them all, between tabs
forms      int64, sorted             code << 32 | word id, for each word that has the value
heads      int8 a token              the distance to its head: 0 for none, and FAR for a long one
far_heads  two int64 each            the position and the distance of each of those
spacing    a bit a token             set if no space follows it

A *position* is a shard's number << 32, plus the token's place in that shard.
"""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headcount_common.corpora.layers import HEAD, WORD
from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.native.letters import alphanumerics, are_words, is_word
from headcount_service.native.memory import Array, load32
from headcount_service.native.rows import ranges_of
from headcount_service.native.words import Words, decode_lines
from headcount_service.store import text
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader, at
from headcount_service.store.vocabulary import spell, word_text

TAG_LAYERS = ("upos", "xpos", "pos", "tag", "feats", "deprel")
"""Their values combine in few ways, so they share one column."""
_PUNCTUATION_TAGS = {"upos": ["PUNCT"], "xpos": ["HYPH", "NFP"], "deprel": ["punct"]}
FAR = -128
SHARD_SHIFT, IN_SHARD = 32, (1 << 32) - 1
# The columns of every text. The stored ones follow.
TOKENS, WORDS, ENDS, HEADS, SPACING, STORED = range(6)
# A column's code lies at OFFSET + (place << WIDTH), and is `load32(...) >> SHIFT & MASK`.
OFFSET, WIDTH, SHIFT, MASK = range(4)


def code_type(values: int) -> np.dtype[Any]:
    return np.min_scalar_type(max(values - 1, 0))


class Layout(NamedTuple):
    """What kernels need to read the columns."""

    columns: Array
    """By shard and column."""
    sizes: Array
    """Each shard's tokens."""
    far_positions: Array
    far_distances: Array


class Values:
    """Sorted texts, which their places stand for."""

    def __init__(self, words: Words) -> None:
        self.words, self._bytes = words, words.text.tobytes()
        self._ends = np.append(-1, words.spans[:, 1]).data

    def __len__(self) -> int:
        return len(self._ends) - 1

    def _at(self, place: int) -> bytes:
        return self._bytes[self._ends[place] + 1 : self._ends[place + 1]]

    def find(self, values: Iterable[str]) -> list[int]:
        """The places of those that it has."""
        found = []
        for value in map(str.encode, values):
            place = bisect_left(range(len(self)), value, key=self._at)
            if place < len(self) and self._at(place) == value:
                found.append(place)
        return found


class Grouping(NamedTuple):
    """A layer as kernels take it."""

    column: int
    of_code: Array
    order_shift: int
    """Added to a value in a heap. The heap spells ids to compare them, but not negative numbers."""


class Layer(NamedTuple):
    name: str
    column: int
    values: Values | None = None
    """None for the words, which the vocabulary has."""
    of_code: Array = np.zeros(0, np.int64)
    """Where layers share a column: the value of each of its codes."""

    @property
    def is_word(self) -> bool:
        return self.values is None

    @property
    def grouping(self) -> Grouping:
        return Grouping(self.column, self.of_code, 0 if self.is_word else -1 << 40)

    def codes_of(self, values: Array) -> Array:
        if not len(self.of_code):
            return values
        is_chosen = np.zeros(len(self.of_code), np.bool_)
        is_chosen[values] = True
        return np.flatnonzero(is_chosen[self.of_code])


WORD_LAYER = Layer(WORD, WORDS)


class Layers:
    """Each part is read when it is first needed, and then kept."""

    def __init__(self, store: Store) -> None:
        self._store, kept = store, store.manifest.text
        self._columns, held = (kept.columns, kept.layers) if kept else ([], {})
        self.names = [WORD, *(name for name in held if name != HEAD)]
        self.has_heads = HEAD in held
        self._layers, self._forms = {WORD: WORD_LAYER}, dict[int, Array]()
        self._are_words: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Layer:
        if name not in self._layers:
            number, names = next((n, own) for n, own in enumerate(self._columns) if name in own)
            words, column = self._values[number], STORED + number
            if len(names) == 1:
                self._layers[name] = Layer(name, column, Values(words))
            else:
                cells = [line.split("\t")[names.index(name)] for line in words.strings()]
                places = {value: place for place, value in enumerate(sorted(set(cells)))}
                of_code = np.array([places[cell] for cell in cells], np.int64)
                self._layers[name] = Layer(name, column, Values(Words.of(places)), of_code)
        return self._layers[name]

    @cached_property
    def _values(self) -> list[Words]:
        return [Words.from_lines(self._store.read(one)) for one in self._store.places("values")]

    @cached_property
    def most_codes(self) -> int:
        """In any column."""
        return max([2, self._store.manifest.words, *(len(words.spans) for words in self._values)])

    def size(self, layer: Layer) -> int:
        """The number of its values."""
        return self._store.manifest.words if layer.values is None else len(layer.values)

    def are_words(self, layer: Layer) -> Array:
        """By value: whether it is no punctuation or sentence mark."""
        if layer.name not in self._are_words:
            if layer.values is None:
                with self._store.reader() as reader:
                    found = vocabulary_words(reader, alphanumerics())
            else:
                found = are_words(layer.values.words)
                found[layer.values.find(_PUNCTUATION_TAGS.get(layer.name, ()))] = False
            self._are_words[layer.name] = found
        return self._are_words[layer.name]

    def forms(self, column: int, codes: Array) -> Array | None:
        """The sorted ids of the words that have one of these codes somewhere. None for tags."""
        if column not in self._forms:
            place = self._store.places("forms")[column - STORED]
            self._forms[column] = self._store.read(place, np.int64)
        if not len(forms := self._forms[column]):
            return None
        if len(codes) == 1:
            start, end = forms.searchsorted([codes[0] << 32, codes[0] + 1 << 32]).tolist()
            return forms[start:end] & IN_SHARD
        starts, ends = forms.searchsorted(codes << 32), forms.searchsorted(codes + 1 << 32)
        ids: Array = np.unique(forms[ranges_of(starts, ends - starts)] & IN_SHARD)
        return ids

    @cached_property
    def layout(self) -> Layout:
        store, shards = self._store, len(self._store.text_sizes)
        columns = np.zeros((shards, STORED + len(self._columns), MASK + 1), np.int64)
        columns[:, TOKENS : ENDS + 1, OFFSET] = store.text_places[:, text.TOKENS, :1]
        columns[:, TOKENS, WIDTH:] = 2, 0, IN_SHARD
        columns[:, WORDS, WIDTH:] = 2, text.ID_SHIFT, IN_SHARD
        columns[:, ENDS, WIDTH:] = 2, text.CASE_BITS, 1
        for column, name in (HEADS, "heads"), (SPACING, "spacing"):
            # One that is missing keeps the mask 0, and so reads as 0.
            if len(places := store.places(name)):
                columns[:, column, OFFSET], columns[:, column, MASK] = places[:, 0], 0xFF
        columns[:, STORED:, OFFSET] = store.places("codes")[:, 0].reshape(shards, -1)
        for column, words in enumerate(self._values, STORED):
            size = code_type(len(words.spans)).itemsize
            columns[:, column, WIDTH:] = size // 2, 0, (1 << 8 * size) - 1
        far: list[Array] = [np.zeros((0, 2), np.int64)]
        for shard, place in enumerate(store.places("far_heads")):
            far.append(store.read(place, np.int64).reshape(-1, 2))
            far[-1][:, 0] += shard << SHARD_SHIFT
        return Layout(columns, np.array(store.text_sizes, np.int64), *np.concatenate(far).T.copy())

    def codes(self, column: int, positions: Array) -> Array:
        layout = self.layout
        with self._store.reader() as reader:
            return read_codes(reader, layout, column, positions)

    def values_at(self, layer: Layer, positions: Array) -> Array:
        codes = self.codes(layer.column, positions)
        return layer.of_code[codes] if len(layer.of_code) else codes

    def are_joined(self, positions: Array) -> Array:
        """Whether no space follows each."""
        places = positions & IN_SHARD
        found: Array = self.codes(SPACING, positions - places + (places >> 3)) >> (places & 7) & 1
        return found.astype(np.bool_)

    def heads(self, positions: Array) -> Array:
        """A token without one has its own position."""
        layout = self.layout
        with self._store.reader() as reader:
            return read_heads(reader, layout, positions)

    def spelled(self, layer: Layer, values: Array) -> list[str]:
        if layer.values is not None:
            return layer.values.words.take(values).strings()
        with self._store.reader() as reader:
            return decode_lines(spell(reader, values.astype(np.int64)))


@borrowing_kernel
def code_at(reader: Reader, layout: Layout, column: int, position: int) -> int:
    """A value ends in its checksum, so the four bytes are there whatever the code's width."""
    columns, shard = layout.columns, position >> SHARD_SHIFT
    offset = columns[shard, column, OFFSET] + (
        (position & IN_SHARD) << columns[shard, column, WIDTH]
    )
    code: int = load32(at(reader, offset)) >> columns[shard, column, SHIFT]
    return int(code & columns[shard, column, MASK])


@borrowing_kernel
def value_at(reader: Reader, layout: Layout, grouping: Grouping, position: int) -> int:
    code = code_at(reader, layout, grouping.column, position)
    return grouping.of_code[code] if len(grouping.of_code) else code


@borrowing_kernel
def opens_sentence(reader: Reader, layout: Layout, position: int) -> bool:
    return not position & IN_SHARD or code_at(reader, layout, ENDS, position - 1) != 0


@borrowing_kernel
def head_at(reader: Reader, layout: Layout, position: int) -> int:
    distance = np.int8(code_at(reader, layout, HEADS, position))
    if distance != FAR:
        return position + int(distance)
    low, high = 0, len(layout.far_positions)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if layout.far_positions[middle] <= position else (low, middle)
    head: int = position + layout.far_distances[low]
    return head


@kernel
def vocabulary_words(reader: Reader, alphanumeric: Array) -> Array:
    found = np.empty(reader.words, np.bool_)
    for word in range(reader.words):
        found[word] = is_word(alphanumeric, *word_text(reader, word, WORD_SPARE))
    return found


@kernel
def read_codes(reader: Reader, layout: Layout, column: int, positions: Array) -> Array:
    codes = np.empty(len(positions), np.int64)
    for place in range(len(positions)):
        codes[place] = code_at(reader, layout, column, positions[place])
    return codes


@kernel
def read_heads(reader: Reader, layout: Layout, positions: Array) -> Array:
    heads = np.empty(len(positions), np.int64)
    for place in range(len(positions)):
        heads[place] = head_at(reader, layout, positions[place])
    return heads
