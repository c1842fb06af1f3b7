"""What kept text has beside its words: their spacing and layers, and their documents' fields."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

import numpy as np

from headcount_common.corpora import CorpusSettings, Extract
from headcount_common.corpora.fields import describing, find_name, part_by_path
from headcount_common.corpora.layers import NO_VALUE
from headcount_common.errors import InputError
from headcount_common.kernels import kernel
from headcount_common.text.characters import as_seen, composed, index_spelling
from headcount_service.native.letters import next_letter
from headcount_service.native.memory import Array, load8, signed
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import Words, byte_array
from headcount_service.read.lines import Details, Labels, Lines

_APOSTROPHE, _QUOTE = b"'\""
_FIRST_CURLY, _LAST_CURLY = map(ord, "‘‟")


def kept_fields(extract: Extract, settings: CorpusSettings) -> Iterator[str]:
    """For each document, with a tab before each name and value."""
    by_path = describing((name, part_by_path(extract.source, name)) for name in settings.meta)
    for document in extract.documents:
        fields = document.fields
        if settings.meta:
            names = list(fields)
            places = ((name, find_name(names, name)) for name in settings.meta)
            fields = by_path | {name: fields[names[at]] for name, at in places if at is not None}
        yield composed("".join([f"\t{name}\t{value}" for name, value in fields.items()]))


def details_of(extract: Extract, lines: Lines, documents: Array) -> Details:
    """`lines` are the extract's sentences, and `documents` has each one's number."""
    ends, is_joined = offsets_of(lines.lengths), np.zeros(len(lines.words.spans), np.bool_)
    is_word = np.ones(len(is_joined), np.bool_)
    is_word[ends[:-1]] = is_word[ends[1:] - 1] = False
    if extract.layouts:
        text = "\n".join([document.text for document in extract.documents])
        return Details(_spacing(text, lines.words, is_word))
    words = np.flatnonzero(is_word)
    sizes = np.bincount(documents, lines.lengths - 2, len(extract.documents)).astype(np.int64)
    for document, start, size in zip(extract.documents, offsets_of(sizes), sizes, strict=False):
        if any(len(cells) != size for cells in document.layers.values()):
            cause = "a word from here on is a sentence mark or holds white space, and can't be kept"
            raise InputError(extract.source, document.line, f"{cause} with its layers")
        if len(document.is_joined) == size:
            is_joined[words[start : start + size]] = document.is_joined
    layers = {}
    for name in extract.documents[0].layers if extract.documents else ():
        cells = Labels.of(
            [NO_VALUE, *chain.from_iterable(d.layers[name] for d in extract.documents)]
        )
        layers[name] = Labels(cells.names, np.zeros(len(is_word), np.int64))
        layers[name].of_line[words] = cells.of_line[1:]
    return Details(is_joined, layers)


def _spacing(text: str, tokens: Words, is_word: Array) -> Array:
    """Spelling the text as its tokens are is slow, and mostly needless."""
    is_joined = np.zeros(len(is_word), np.bool_)
    if not _mark_joined(_ended(text), tokens, is_word, _spaces(), is_joined):
        _mark_joined(_ended(index_spelling(as_seen(text))), tokens, is_word, _spaces(), is_joined)
    return is_joined


def _ended(text: str) -> Array:
    return byte_array(text.encode(errors="replace") + b"\n\0")


@cache
def _spaces() -> Array:
    """By code point, up to the last that is one."""
    return np.array([chr(code).isspace() for code in range(0x3001)])


@kernel
def _mark_joined(
    text: Array, tokens: Words, is_word: Array, spaces: Array, is_joined: Array
) -> bool:
    """False if the text, but for its white space and curly quotes, does not spell the tokens."""
    address, before = signed(text.ctypes.data), -1
    for token in range(len(is_word)):
        if not is_word[token]:
            continue
        is_spaced = False
        while True:
            code, following = next_letter(address)
            if code >= len(spaces) or not spaces[code]:
                break
            address, is_spaced = following, True
        if before >= 0:
            is_joined[before] = not is_spaced
        for place in range(tokens.spans[token, 0], tokens.spans[token, 1]):
            byte = tokens.text[place]
            if byte == load8(address) and byte:
                address += 1
                continue
            code, address = next_letter(address)
            if byte not in (_APOSTROPHE, _QUOTE) or not _FIRST_CURLY <= code <= _LAST_CURLY:
                return False
        before = token
    return True
