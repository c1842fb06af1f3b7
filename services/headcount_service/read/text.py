"""Sentences from raw or tokenized text."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from headcount_service.memory import Array
from headcount_service.read.formats import Format, check_format
from headcount_service.read.lines import NO_TOKENIZER, Lines
from headcount_service.read.settings import ReadSettings
from headcount_service.spelling import SENTENCE_END, SENTENCE_START
from headcount_service.words import Words, add_spans, byte_array, line_end
from headcount_text.files import Passage, read_passages
from headcount_text.kernels import kernel
from headcount_text.tokenizer import TOKENIZER, tokenize_passage

# Kana, Chinese characters, Thai, Lao, Burmese and Khmer: scripts written without spaces.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+"
)
_OWN_MARKS = re.compile(r"^[ \t]*<[sS]>(?=\s)|(?<=\s)</[sS]>[ \t]*$", re.MULTILINE)
_MARKS = (SENTENCE_START + SENTENCE_END).encode()
_START_BYTES, _MARKS_BYTES = len(SENTENCE_START), len(_MARKS)


def text_pieces(
    path: Path, settings: ReadSettings, longest_line: int
) -> Iterator[Callable[[], Lines]]:
    for passage in read_passages(path, encoding=settings.encoding, size=1 << 18):
        if len(passage.text) > (1 << 18) + longest_line:
            cause = f"--memory allows a line {longest_line:,} characters; raise it, or split it"
            raise passage.error(len(passage.text) - 1, cause)
        if passage.first_line == 1:
            check_format(passage, settings.format)
        yield partial(read_sentences, passage, tokenized=settings.format is Format.TOKENIZED)


def read_sentences(passage: Passage, *, tokenized: bool) -> Lines:
    """Each sentence between one <S> and one </S>."""
    text = passage.text
    if "s>" in text or "S>" in text:
        text = _OWN_MARKS.sub("", text)
    if not tokenized:
        _refuse_unspaced(passage)
        text = tokenize_passage(text)
    buffer, lines = byte_array(_MARKS + text.encode()), text.count("\n")
    spans = np.empty((len(buffer) // 2 + 2 * lines, 2), np.int64)
    lengths = _split(buffer, lines, spans)
    words = Words(buffer, spans[: lengths.sum()].copy())
    source = passage.source.encode(errors="replace").decode()
    tokenizer = NO_TOKENIZER if tokenized else TOKENIZER
    return Lines(words, lengths, np.zeros(0, np.int64), (), ((tokenizer, source),))


def _refuse_unspaced(passage: Passage) -> None:
    if passage.text.isascii() or not (first := _UNSPACED.search(passage.text)):
        return
    runs = [len(run) for run in _UNSPACED.findall(passage.text)]
    # Such a character says about as much as three letters.
    if 3 * sum(runs) > len(passage.text) - sum(runs) and max(runs) > 4:
        raise passage.error(
            first.start(),
            "this is mostly a script written without spaces, which Headcount can't split into "
            "words. Segment it with a tool for its language, and pass --tokenized",
        )


@kernel
def _split(text: Array, lines: int, spans: Array) -> Array:
    lengths, sentences, used, start = np.empty(lines, np.int64), 0, 0, _MARKS_BYTES
    for _ in range(lines):
        end = line_end(text, start)
        last = add_spans(text, start, end, spans, used + 1)
        if last > used + 1:
            spans[used, 0], spans[used, 1] = 0, _START_BYTES
            spans[last, 0], spans[last, 1] = _START_BYTES, _MARKS_BYTES
            lengths[sentences] = last + 1 - used
            sentences, used = sentences + 1, last + 1
        start = end + 1
    return lengths[:sentences]
