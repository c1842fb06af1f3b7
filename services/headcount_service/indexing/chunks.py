"""Stage 1: read the input into chunks, each with a vocabulary of its own, sorted by hash."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.conventions import gather_evidence
from headcount_service.indexing.kept_chunks import chunk_parts
from headcount_service.indexing.parts import check_number
from headcount_service.indexing.stages import Done, Stages
from headcount_service.native.memory import Array, signed
from headcount_service.native.words import LINE_FEED, Words
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile, read_pieces
from headcount_service.read.lines import take_lines
from headcount_service.read.numbering import Tokens, join_tokens, number_tokens, order_totals
from headcount_service.read.pieces import Piece
from headcount_service.read.remarks import Tally, add_remarks
from headcount_service.read.settings import ReadSettings
from headcount_service.read.survey import Survey
from headcount_service.store.folding import folded_hash, folding_pairs, folding_table

_TITLE = "Reading"
_BATCH_BYTES = 16 << 20
_GROUP_BYTES = 16 << 20
# A turn of kept text then fills about half of a chunk.
_TASK_BYTES_A_PIECE = 16 << 20


@dataclass(frozen=True)
class _Reading:
    group: int
    files: list[InputFile]
    settings: ReadSettings
    task_bytes: int
    # A compressed file can't be entered in the middle, so its sharers all read it, and take turns.
    turn: int
    sharers: int


def read_input(stages: Stages, inputs: Sequence[InputFile], settings: ReadSettings) -> list[Done]:
    """Returns the chunks, with `stem` naming each one's file."""
    folder, tokens = stages.stage_folder(_TITLE), dict[Path, int]()

    def report(stage: str, done: int, total: int) -> None:
        for path in set(folder.glob("*.chunk")) - tokens.keys():
            tokens[path] = Bundle(path).size("numbers")
        stages.progress("Reading tokens", sum(tokens.values()), 0)

    # A pipe is open in this process alone.
    piped = any(file.is_pipe for file in inputs)
    workers = stages.workers._replace(executor=None, number=1) if piped else stages.workers
    done = replace(stages, workers=workers, progress=report).run(
        _TITLE, _read, lambda: _plan(inputs, settings, workers.task_bytes, workers.number)
    )
    return [
        Done(_chunk_path(task.stem, turn, number), notes)
        for task in done
        for turn, taken in enumerate(task.notes["taken"])
        for number, notes in enumerate(taken["chunks"])
    ]


def survey_of(chunks: Sequence[Done]) -> Survey:
    return Survey.joined(Survey(**chunk.notes.get("survey", {})) for chunk in chunks)


def _plan(
    inputs: Sequence[InputFile], settings: ReadSettings, task_bytes: int, workers: int
) -> list[_Reading]:
    share = max(1, sum(file.bytes for file in inputs) / workers)
    # Their numbers keep the input's order, and the largest are read first.
    groups = enumerate(_groups(inputs, min(share, _GROUP_BYTES)))
    return [
        _Reading(group, files, settings, task_bytes, turn, sharers)
        for group, (size, files) in sorted(groups, key=lambda group: -group[1][0])
        for sharers in [max(1, math.ceil(size / share - 0.25))]
        for turn in range(sharers)
    ]


def _groups(inputs: Sequence[InputFile], limit: float) -> Iterator[tuple[int, list[InputFile]]]:
    """Small files of one source and format together, with their size."""
    for _, files in itertools.groupby(inputs, lambda file: (file.source, file.format)):
        size, group = 0, list[InputFile]()
        for file in files:
            if group and size + file.bytes > limit:
                yield size, group
                size, group = 0, []
            size += file.bytes
            group.append(file)
        yield size, group


def _chunk_path(stem: Path, turn: int, number: int) -> Path:
    return stem.with_name(f"{stem.name}-{turn}-{number}.chunk")


def _read(task: _Reading, stem: Path) -> Notes:
    taken: list[Notes] = []

    def next_mark() -> Path:
        return stem.with_name(f"{stem.name}-{len(taken)}.taken")

    while next_mark().exists():
        taken.append(Bundle(next_mark()).notes)
    # A line is never split between chunks, and its words' spans take several times its size.
    longest = max(task.task_bytes // 40, 1 << 16)
    survey = Survey()
    pieces = itertools.chain.from_iterable(
        survey.watch(file, read_pieces(file, task.settings, longest)) for file in task.files
    )
    for turn, remaining in _turns(task, pieces, sum(notes["pieces"] for notes in taken)):
        while notes := _take(task, remaining, partial(_chunk_path, stem, len(taken))):
            notes["chunks"][0]["survey"] = vars(survey.take())
            for chunk in notes["chunks"]:
                chunk["place"] = task.group, turn
            write_bundle(next_mark(), notes)
            taken.append(notes)
    return {"taken": taken}


def _turns(
    task: _Reading, pieces: Iterator[Piece], done: int
) -> Iterator[tuple[int, Iterator[Piece]]]:
    """The task's share of the pieces that are not done, in runs that may share a chunk.

    Kept text must be put back in order, so there a run is one long turn, with its number.
    """
    if task.sharers == 1 or not task.settings.keep_text:
        yield 0, itertools.islice(pieces, task.turn + task.sharers * done, None, task.sharers)
        return
    length = max(1, task.task_bytes // _TASK_BYTES_A_PIECE)
    numbered = ((number // length, piece) for number, piece in enumerate(pieces))
    share = (pair for pair in numbered if pair[0] % task.sharers == task.turn)
    for turn, pairs in itertools.groupby(itertools.islice(share, done, None), itemgetter(0)):
        yield turn, map(itemgetter(1), pairs)


def _take(task: _Reading, pieces: Iterator[Piece], path_of: Callable[[int], Path]) -> Notes | None:
    """As much as later tasks can hold at once, as a chunk for each part of the corpus.

    Their overheads grow with the number of chunks.
    """
    file, settings = task.files[0], task.settings
    parts, pieces_read, room = dict[str, list[Tokens]](), 0, task.task_bytes * 2 // 3
    remarks: Tally = {}
    tokenizers, field_names = dict[str, str](), set[str]()
    number = partial(
        number_tokens,
        lowercase=settings.lowercase,
        turkic=settings.turkic,
        tagged=settings.tagged,
        keep_text=settings.keep_text,
    )
    while room > 0 and (taken := take_lines(pieces, min(task.task_bytes // 50, _BATCH_BYTES))):
        check_number({*parts, *taken[0].parts.names})
        for part, lines in taken[0].by_part():
            parts.setdefault(part, []).append(number(lines, file.format))
            room -= _working_bytes(parts[part][-1])
        add_remarks(remarks, taken[0].remarks)
        tokenizers.update(taken[0].tokenizers)
        field_names |= taken[0].field_names
        pieces_read += taken[1]
    about = {
        "source": file.source,
        "from_index": file.format is Format.INDEX,
        "remarks": remarks,
        "tokenizers": tokenizers,
        "field_names": sorted(field_names),
    }
    chunks = []
    for place, part in enumerate(list(parts)):
        tokens = join_tokens(parts.pop(part))
        notes = about | {"part": part} | _sizes(tokens, file.format, settings)
        chunks.append(_write_chunk(path_of(place), tokens, notes, settings.turkic))
        about |= {"remarks": {}}
    return {"pieces": pieces_read, "chunks": chunks} if chunks else None


def _sizes(tokens: Tokens, format: Format, settings: ReadSettings) -> Notes:
    if settings.keep_text or (format.is_text and not settings.corpus.arcs):
        orders = range(1, (settings.order or 0) + 1)
        rows = totals = {n: int((tokens.lengths - n + 1).clip(0).sum()) for n in orders}
    else:
        totals = order_totals(tokens)
        rows = {order: int((tokens.lengths == order).sum()) for order in totals}
    # JSON has only text keys, and a total may not fit its numbers.
    return {
        "are_sentences": not len(tokens.counts),
        "rows": {str(order): size for order, size in rows.items()},
        "totals": {str(order): str(total) for order, total in totals.items()},
    }


def _working_bytes(tokens: Tokens) -> int:
    """The memory needed to sort their n-grams, or to merge their words."""
    rows, words = len(tokens.counts) or len(tokens.numbers), tokens.words
    need = 100 * rows + 20 * len(tokens.numbers) + 130 * len(words.spans) + 12 * len(words.text)
    return need + (3 * tokens.kept.details.nbytes if tokens.kept else 0)


def _write_chunk(path: Path, tokens: Tokens, notes: Notes, turkic: bool) -> Notes:
    order, words = by_hash(tokens.words, turkic)
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    numbers = places.take(tokens.numbers)
    each = np.repeat(tokens.counts, tokens.lengths) if len(tokens.counts) else None
    # Weights only rank the words and bound their counts, so floats will do.
    weights = np.bincount(numbers, each, len(order)).astype(np.float64)
    vocabulary = Words.from_lines(words["text"])
    notes |= {
        "words": len(order),
        "word_bytes": len(vocabulary.text),
        "evidence": gather_evidence(vocabulary, weights),
    }
    kept: dict[str, Array] = {}
    if tokens.kept:
        notes |= {"sentences": len(tokens.lengths), "digest": str(tokens.kept.digest)}
        kept_notes, kept = chunk_parts(tokens.kept, tokens.lengths)
        notes |= kept_notes
    write_bundle(
        path,
        notes,
        **words,
        weights=weights,
        numbers=numbers,
        lengths=tokens.lengths.astype(np.int32),
        counts=tokens.counts,
        **kept,
    )
    return notes


def by_hash(words: Words, turkic: bool) -> tuple[Array, dict[str, Array]]:
    """The words' order, and the arrays that hold them in it."""
    hashes = _hashes(words, folding_table(folding_pairs(turkic)))
    order = np.argsort(hashes)
    text = words.take(order).lines()
    starts = np.append(0, np.flatnonzero(text == LINE_FEED) + 1)
    return order, {"text": text, "starts": starts, "hashes": hashes[order]}


@kernel
def _hashes(words: Words, folding: Array) -> Array:
    hashes, base = np.empty(len(words.spans), np.int64), signed(words.text.ctypes.data)
    for word in range(len(hashes)):
        start, end = words.spans[word, 0], words.spans[word, 1]
        hashes[word] = folded_hash(signed(folding.ctypes.data), base + start, end - start)
    return hashes
