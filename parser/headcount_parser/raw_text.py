"""Raw text as CoNLL-U sentences that await their tags and heads."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from headcount_parser.conllu import MISC, Sentence, lines_of
from headcount_text.errors import InputError
from headcount_text.files import source_name
from headcount_text.tokenizer import Token, composed, split_sentences

_WRAPPED_WIDTH = range(50, 101)
"""A line this long that stops short of a sentence's end was wrapped, and goes on in the next."""
_LONGEST_PARAGRAPH = 1 << 20


def read_text(path: Path, *, encoding: str = "utf-8") -> Iterator[Sentence]:
    return sentences_of_text(lines_of(path, encoding), source_name(path))


def sentences_of_text(lines: Iterable[str], source: str = "input") -> Iterator[Sentence]:
    """A line is a paragraph, unless it seems to have been wrapped in the middle of a sentence."""
    numbers = count(1)
    for line, paragraph in _paragraphs(lines, source):
        for place, tokens in enumerate(split_sentences(paragraph)):
            sentence = _sentence(paragraph, tokens, next(numbers), opens_paragraph=not place)
            sentence.source, sentence.line = source, line - len(sentence.rows) + len(sentence.words)
            yield sentence


def _paragraphs(lines: Iterable[str], source: str) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    start = size = 0
    for number, line in enumerate(lines, 1):
        if line.startswith("1\t") and line.count("\t") == 9:
            raise InputError(source, number, "this is CoNLL-U, not raw text; leave out --text")
        # CoNLL-U must be in NFC.
        line = composed(" ".join(line.split()))
        if held and not (line and size < _LONGEST_PARAGRAPH and _continues(held[-1], line)):
            yield start, " ".join(held)
            held, size = [], 0
        if line:
            start = start if held else number
            held.append(line)
            size += len(line)
    if held:
        yield start, " ".join(held)


def _continues(line: str, following: str) -> bool:
    unfinished = not line.rstrip("\"'”’)").endswith((".", "!", "?", ":"))
    return unfinished and (len(line) in _WRAPPED_WIDTH or (following[0].islower() and " " in line))


def _sentence(
    paragraph: str, tokens: Sequence[Token], number: int, opens_paragraph: bool
) -> Sentence:
    sentence = Sentence()
    comments = [f"# sent_id = {number}", f"# text = {paragraph[tokens[0].start : tokens[-1].end]}"]
    sentence.rows += [[comment] for comment in ["# newpar"] * opens_paragraph + comments]
    for start, end, words in tokens:
        first = len(sentence.words) + 1
        rows = [[str(place), word, *"_" * 8] for place, word in enumerate(words, first)]
        sentence.words += rows
        if len(rows) > 1:
            rows.insert(0, [f"{first}-{len(sentence.words)}", paragraph[start:end], *"_" * 8])
        if paragraph[end : end + 1].strip():
            rows[0][MISC] = "SpaceAfter=No"
        sentence.rows += rows
    return sentence
