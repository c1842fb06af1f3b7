"""The layers of kept text. Each of these is a further part of the index.

values     for each layer   sorted lines, whose places are their codes
numbers    for each shard and layer   1, 2 or 4 bytes a token
heads      for each shard   int8 a token: the distance to its head, 0 for none, or FAR
far_heads  for each shard   two int64 for each of those: its place, and the distance
spacing    for each shard   a bit a token, set if no space follows it

In a layer of up to 256 values, such as tags, a token's number is its code. Another, such as the
lemmas, has few values for any one word. So a token's number only chooses among those:

firsts     for each layer   uint32 a word: where its choices start
choices    for each layer   uint32 codes
forms      for each layer   sorted int64: code << 32 | id, for each word that has the value
"""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.layers import HEAD, WORD
from headcount_common.kernels import kernel
from headcount_service.native.letters import alphanumerics, are_words, is_word
from headcount_service.native.memory import Array
from headcount_service.native.rows import ranges_of
from headcount_service.native.words import Words, decode_lines
from headcount_service.store import text
from headcount_service.store.columns import (
    CHOICES,
    ENDS,
    FIRSTS,
    HEADS,
    IN_SHARD,
    LAYERS,
    MASK,
    NEAR,
    OFFSET,
    SHARD_SHIFT,
    SPACING,
    TOKENS,
    WIDTH,
    WORDS,
    Layout,
    read_codes,
    read_heads,
)
from headcount_service.store.opening import Store
from headcount_service.store.reader import WORD_SPARE, Reader
from headcount_service.store.vocabulary import spell, word_text

_PUNCTUATION_TAGS = {"upos": ["PUNCT"], "xpos": ["HYPH", "NFP"], "deprel": ["punct"]}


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


class Layer(NamedTuple):
    name: str
    column: int
    values: Values | None = None
    """None for the words, which the vocabulary has."""

    @property
    def is_word(self) -> bool:
        return self.values is None


WORD_LAYER = Layer(WORD, WORDS)


class Layers:
    """Each part is read when it is first needed, and then kept."""

    def __init__(self, store: Store) -> None:
        self._store, held = store, store.manifest.text.layers if store.manifest.text else {}
        self.names = [WORD, *(name for name in held if name != HEAD)]
        self.has_heads = HEAD in held
        self._layers, self._forms = {WORD: WORD_LAYER}, dict[int, Array]()
        self._are_words: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Layer:
        if name not in self._layers:
            number = self.names.index(name) - 1
            lines = self._store.read(self._store.places("values")[number])
            self._layers[name] = Layer(name, LAYERS + number, Values(Words.from_lines(lines)))
        return self._layers[name]

    def in_column(self, column: int) -> Layer:
        return WORD_LAYER if column == WORDS else self[self.names[1 + column - LAYERS]]

    def size(self, layer: Layer) -> int:
        """The number of its values."""
        return self._store.manifest.words if layer.values is None else len(layer.values)

    def marks(self, layer: Layer) -> Array:
        """The sorted codes of the text's first and last token, which are the sentence marks."""
        ends = np.array([0, self._store.text_sizes[0] - 1])
        return np.sort(self.codes(layer.column, ends))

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
            place = self._store.places("forms")[column - LAYERS]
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
    def most_codes(self) -> int:
        """No column has more. A layer with choices has no more values than those."""
        return max([256, self._store.manifest.words, *self._store.places("choices")[:, 1].tolist()])

    @cached_property
    def layout(self) -> Layout:
        store, shards = self._store, len(self._store.text_sizes)
        columns = np.zeros((shards, LAYERS + len(self.names) - 1, CHOICES + 1), np.int64)
        columns[:, TOKENS : ENDS + 1, OFFSET] = store.text_places[:, text.TOKENS, :1]
        columns[:, TOKENS, WIDTH:FIRSTS] = 2, 0, IN_SHARD
        columns[:, WORDS, WIDTH:FIRSTS] = 2, text.ID_SHIFT, IN_SHARD
        columns[:, ENDS, WIDTH:FIRSTS] = 2, text.CASE_BITS, 1
        for column, name in (HEADS, "heads"), (SPACING, "spacing"):
            # One that is missing keeps the mask 0, and so reads as 0.
            if len(places := store.places(name)):
                columns[:, column, OFFSET], columns[:, column, MASK] = places[:, 0], 0xFF
        sizes, numbers = np.array(store.text_sizes, np.int64), store.places("numbers")
        widths = numbers[:, 1].reshape(shards, -1) // sizes[:, None]
        columns[:, LAYERS:, OFFSET] = numbers[:, 0].reshape(shards, -1)
        columns[:, LAYERS:, WIDTH], columns[:, LAYERS:, MASK] = widths // 2, (1 << 8 * widths) - 1
        for field, name in (FIRSTS, "firsts"), (CHOICES, "choices"):
            offsets, lengths = store.places(name).T
            columns[:, LAYERS:, field] = np.where(lengths, offsets, 0)
        far: list[Array] = [np.zeros((0, 2), np.int64)]
        for shard, place in enumerate(store.places("far_heads")):
            places, distances = store.read(place, np.int64).reshape(-1, 2).T
            far.append(np.stack([places, places + distances], axis=1) + (shard << SHARD_SHIFT))
        arcs = np.concatenate(far)
        by_head = arcs[arcs[:, 1].argsort(kind="stable"), ::-1].copy()
        may_have_far = np.zeros(16 << len(arcs).bit_length(), np.bool_)
        may_have_far[arcs[:, 1] % len(may_have_far)] = True
        most_far = int(np.unique(arcs[:, 1], return_counts=True)[1].max(initial=0))
        return Layout(columns, sizes, arcs, by_head, may_have_far, 2 * NEAR + 1 + most_far)

    def codes(self, column: int, positions: Array) -> Array:
        layout = self.layout
        with self._store.reader() as reader:
            return read_codes(reader, layout, column, positions, 0)

    def are_joined(self, positions: Array) -> Array:
        """Whether no space follows each."""
        places = positions & IN_SHARD
        found: Array = self.codes(SPACING, positions - places + (places >> 3)) >> (places & 7) & 1
        return found.astype(np.bool_)

    def heads(self, positions: Array) -> Array:
        """A token without one has its own position."""
        layout = self.layout
        with self._store.reader() as reader:
            return read_heads(reader, layout, positions, 0)

    def spelled(self, layer: Layer, codes: Array) -> list[str]:
        if layer.values is not None:
            return layer.values.words.take(codes).strings()
        with self._store.reader() as reader:
            return decode_lines(spell(reader, codes.astype(np.int64)))


@kernel
def vocabulary_words(reader: Reader, alphanumeric: Array) -> Array:
    found = np.empty(reader.words, np.bool_)
    for word in range(reader.words):
        found[word] = is_word(alphanumeric, *word_text(reader, word, WORD_SPARE))
    return found
