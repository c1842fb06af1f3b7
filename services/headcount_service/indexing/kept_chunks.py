"""What a chunk holds of kept text, beside its words' numbers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.fields import find_name, listed
from headcount_common.corpora.layers import HEAD, NO_VALUE
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.bundle import Bundle, Notes
from headcount_service.indexing.stages import Done
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import MAX_WORD_BYTES, Words, decode_lines
from headcount_service.read.lines import Details, Labels
from headcount_service.read.text.keeping import Kept
from headcount_service.spelling import UNKNOWN_WORD
from headcount_service.store.originals import with_cases
from headcount_service.store.text import ODD


class Sentences(NamedTuple):
    """Some of a chunk's, with their marks."""

    words: list[str]
    """In their own letter case."""
    lengths: Array
    details: Details


def chunk_parts(kept: Kept, lengths: Array) -> tuple[Notes, dict[str, Array]]:
    described, of_line = kept.sources
    firsts = np.flatnonzero(np.diff(of_line, prepend=-1))
    documents = [described[number].partition("\t") for number in of_line[firsts].tolist()]
    arrays = {
        "cases": kept.cases,
        "spellings": kept.spellings,
        "is_joined": kept.details.is_joined,
        "documents": offsets_of(lengths)[firsts],
        "sources": Words.of(name for name, _, _ in documents).text,
        "fields": Words.of(fields + tab for _, tab, fields in documents).text,
    }
    layers = {name: tidied(layer) for name, layer in kept.details.layers.items()}
    for name, layer in layers.items():
        arrays |= label_arrays(name, layer)
    notes = {
        "fields": sorted({n for _, tab, line in documents if tab for n in line.split("\t")[::2]}),
        "layers": [name for name, layer in layers.items() if has_value(layer).any()],
        "is_parsed": HEAD in layers and bool(by_sentence(has_value(layers[HEAD]), lengths).all()),
    }
    return notes, arrays


def tidied(layer: Labels) -> Labels:
    """Each value is one token."""
    values = ("\xa0".join(value.split()) or NO_VALUE for value in layer.names)
    short = [value if len(value.encode()) <= MAX_WORD_BYTES else UNKNOWN_WORD for value in values]
    return layer._replace(names=short)


def has_value(layer: Labels) -> Array:
    found: Array = np.array([name != NO_VALUE for name in layer.names], np.bool_)[layer.of_line]
    return found


def by_sentence(by_token: Array, lengths: Array) -> Array:
    """Whether any of its tokens is true."""
    found: Array = np.diff(offsets_of(by_token)[offsets_of(lengths)]) > 0
    return found


def label_arrays(name: str, layer: Labels) -> dict[str, Array]:
    codes = layer.of_line.astype(np.min_scalar_type(len(layer.names)))
    return {f"values of {name}": Words.of(layer.names).text, f"codes of {name}": codes}


def read_sentences(path: Path, layers: Sequence[str], first: int, last: int) -> Sentences:
    chunk = Bundle(path)
    offsets = offsets_of(chunk.read("lengths", 0, last))
    start, end = int(offsets[first]), int(offsets[last])
    words = Words.from_lines(chunk.read("text")).take(chunk.read("numbers", start, end)).strings()
    cases = chunk.read("cases", 0, end)
    odd_before = np.count_nonzero(cases[:start] == ODD)
    words = with_cases(words, cases[start:], decode_lines(chunk.read("spellings"))[odd_before:])
    given = {
        name: Labels(
            decode_lines(chunk.read(f"values of {name}")),
            chunk.read(f"codes of {name}", start, end).astype(np.int64),
        )
        for name in layers
    }
    details = Details(chunk.read("is_joined", start, end), given)
    return Sentences(words, np.diff(offsets[first:]), details)


def check_meta(chunks: Sequence[Done], meta: Sequence[str]) -> None:
    kept = [name for chunk in chunks for name in chunk.notes.get("fields", ())]
    for name in meta:
        if find_name(kept, name) is None:
            seen = sorted({name for chunk in chunks for name in chunk.notes["field_names"]})
            raise NothingToResumeError(
                f"no document has a field {name!r} with one short value for --meta to keep; "
                f"choose among {listed([*seen, 'file', 'folder'])}"
            )
