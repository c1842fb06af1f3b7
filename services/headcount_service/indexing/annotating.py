"""With `--annotate`: give each token its layers, from the input or else from a parser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from headcount_common.corpora.layers import HEAD, LEMMA, NO_VALUE, PARSED
from headcount_common.text.characters import composed
from headcount_common.text.languages import ENGLISH, looks_foreign
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.kept_chunks import (
    Sentences,
    by_sentence,
    has_value,
    label_arrays,
    read_sentences,
    tidied,
)
from headcount_service.indexing.settings import Annotator, BuildSettings
from headcount_service.indexing.stages import Done, Stages
from headcount_service.native.interning import hash_words
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import Words
from headcount_service.read.lines import Labels
from headcount_service.read.remarks import Report
from headcount_service.read.text.keeping import sum_sentences
from headcount_service.spelling import SENTENCE_END, SENTENCE_START, normalise

# Some seconds of parsing: little is lost to a kill, and the workers end together.
_LEAST_TOKENS, _MOST_TOKENS, _TASKS_A_WORKER = 20_000, 200_000, 8
_SENTENCES_SAMPLED = 200
_ODD_FACTOR = 0x1E3779B97F4A7C15


@dataclass(frozen=True)
class _Annotating:
    chunk: int
    path: Path
    given: list[str]
    names: list[str]
    annotator: Annotator | None
    lowercase: bool
    turkic: bool
    first: int = 0
    last: int = 0
    """Past its last sentence."""


def with_fitting_annotator(
    settings: BuildSettings, chunks: Sequence[Done], report: Report
) -> BuildSettings:
    """With none if there is nothing to parse, or if it does not know the text's language."""
    if not (annotator := settings.annotator):
        return settings
    unparsed = [c for c in chunks if c.notes["sentences"] and not c.notes["is_parsed"]]
    if unparsed and annotator.is_for_english:
        is_foreign = settings.corpus.language != ENGLISH or settings.turkic
        if is_foreign or _look_foreign(unparsed):
            cause = "this text does not seem to be English, which is all that the starter parses"
            remedy = "name a model for it with --model, or insist with --model starter"
            if not any(chunk.notes["layers"] for chunk in chunks):
                raise NothingToResumeError(f"{cause}; {remedy}")
            report(f"Keeping only the input's own layers, since {cause}. For more, {remedy}")
            unparsed = []
    return settings if unparsed else replace(settings, annotator=None)


def _look_foreign(chunks: Sequence[Done]) -> bool:
    """Most of them, by their sizes."""
    balance = 0
    for chunk in chunks:
        size = chunk.notes["sentences"]
        words = read_sentences(chunk.stem, [], 0, min(size, _SENTENCES_SAMPLED)).words
        text = " ".join(word for word in words if word not in (SENTENCE_START, SENTENCE_END))
        balance += size if looks_foreign(text) else -size
    return balance > 0


def annotate(
    stages: Stages, chunks: Sequence[Done], names: list[str], settings: BuildSettings
) -> list[Done]:
    """Each is a file `.cells`, for some sentences of one `chunk`. They come in order."""

    def plan() -> list[_Annotating]:
        tokens = sum(chunk.notes["rows"]["1"] for chunk in chunks)
        size = tokens // (_TASKS_A_WORKER * stages.workers.number)
        size, tasks = min(max(size, _LEAST_TOKENS), _MOST_TOKENS), list[_Annotating]()
        for number, chunk in enumerate(chunks):
            offsets = offsets_of(Bundle(chunk.stem).read("lengths"))
            cuts = offsets.searchsorted([*range(0, offsets[-1], size), offsets[-1]])
            whole = _Annotating(
                chunk=number,
                path=chunk.stem,
                given=chunk.notes["layers"],
                names=names,
                annotator=settings.annotator,
                lowercase=settings.lowercase,
                turkic=settings.turkic,
            )
            spans = pairwise(np.unique(cuts).tolist())
            tasks += [replace(whole, first=first, last=last) for first, last in spans]
        return tasks

    return stages.run("Parsing" if settings.annotator else "Reading layers", _annotate, plan)


def _annotate(task: _Annotating, stem: Path) -> Notes:
    sentences = read_sentences(task.path, task.given, task.first, task.last)
    layers = {name: sentences.details.layer(name) for name in [HEAD, *task.names]}
    parsed = _parsed(sentences, layers, task.annotator) if task.annotator else {}
    layers |= parsed
    offsets, arrays = offsets_of(sentences.lengths), dict[str, Array]()
    distances = [0 if name == NO_VALUE else int(name) for name in layers[HEAD].names]
    heads = np.array(distances, np.int32)[layers[HEAD].of_line]
    hashes = hash_words(Words.of(sentences.words)) * _ODD_FACTOR + heads
    for number, name in enumerate(task.names):
        values = "\n".join(layers[name].names)
        if name == LEMMA:
            values = normalise(values, lowercase=task.lowercase, turkic=task.turkic)
        marks = SENTENCE_START, SENTENCE_END
        column = Labels([*marks, *composed(values).split("\n")], layers[name].of_line + len(marks))
        column.of_line[offsets[:-1]], column.of_line[offsets[1:] - 1] = 0, 1
        used, codes = np.unique(column.of_line, return_inverse=True)
        arrays |= label_arrays(str(number), Labels([column.names[code] for code in used], codes))
        hashes = hashes * _ODD_FACTOR + hash_words(Words.of(column.names))[column.of_line]
    write_bundle(stem.with_suffix(".cells"), None, heads=heads, **arrays)
    places = np.arange(len(hashes), dtype=np.int32)
    digest = sum_sentences(hashes, places, sentences.lengths, np.zeros_like(sentences.lengths))
    return {"chunk": task.chunk, "parsed": list(parsed), "digest": str(digest)}


def _parsed(
    sentences: Sentences, layers: Mapping[str, Labels], annotator: Annotator
) -> dict[str, Labels]:
    """The layers that it adds to. A sentence without heads gets those in which it has nothing."""
    lengths, offsets = sentences.lengths, offsets_of(sentences.lengths)
    is_bare = ~by_sentence(has_value(layers[HEAD]), lengths)
    if not is_bare.any():
        return {}
    spans = zip(offsets[:-1][is_bare].tolist(), offsets[1:][is_bare].tolist(), strict=True)
    cells = annotator.parse([sentences.words[start + 1 : end - 1] for start, end in spans])
    is_parsed = is_bare.repeat(lengths)
    is_parsed[offsets[:-1]] = is_parsed[offsets[1:] - 1] = False
    changed = {}
    for name in PARSED:
        given, found = layers[name], tidied(Labels.of(cells[name]))
        is_wanted = is_parsed & ~by_sentence(has_value(given), lengths).repeat(lengths)
        if has_value(found := found.take(is_wanted[is_parsed])).any():
            changed[name] = Labels([*given.names, *found.names], given.of_line.copy())
            changed[name].of_line[is_wanted] = found.of_line + len(given.names)
    return changed
