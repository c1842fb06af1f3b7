"""Splits raw text into sentences and words as the English treebanks do.

An index records `TOKENIZER`. Raise its version with any change to the words that come out.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from headcount_text.sentences import WORD_JOINT, mark_chunk, resolve_marks

TOKENIZER = "headcount-english-1"

_STRAIGHT_QUOTES = dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟", '"')
# Normalizing a run of accents takes quadratic time, so one longer than any real one goes in parts.
_LONGEST_ACCENT_RUN = 256
_POSSIBLE_ACCENT_RUN = re.compile(rf"[^\w\0-\x7f]{{{_LONGEST_ACCENT_RUN}}}")
_OTHER_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \n"]
_CACHED_CHUNKS = 1 << 18
_LONGEST_CACHED_CHUNK = 40


class Token(NamedTuple):
    """`paragraph[start:end]`, and the words that it consists of, spelled as they are there."""

    start: int
    end: int
    words: tuple[str, ...]


def index_spelling(word: str) -> str:
    """The word in NFC, with straight quotes and apostrophes. Case is kept."""
    if word.isascii():
        return word
    for curly, straight in _STRAIGHT_QUOTES.items():
        word = word.replace(curly, straight)
    return composed(word)


def composed(text: str) -> str:
    """The text in NFC."""
    # `is_normalized` is linear: it says no at the first accent that is out of order.
    if unicodedata.is_normalized("NFC", text):
        return text
    cuts = [0, *(run.end() for run in _POSSIBLE_ACCENT_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize("NFC", text[start:end]) for start, end in pairwise(cuts))


def tokenize(text: str) -> list[str]:
    """The words of the text, spelled as an index spells them."""
    return resolve_marks(_marked(text)).split()


def tokenize_passage(text: str) -> str:
    """Turn one paragraph a line into one sentence a line, with a space between words.

    Words are spelled as an index spells them. Every line ends in a line feed, and none is empty.
    """
    from headcount_text.plain_words import mark_passage  # Only this path needs numpy.

    for space in _OTHER_SPACES:
        text = text.replace(space, " ")
    paragraphs = filter(None, map(_single_spaced, text.split("\n")))
    marked = mark_passage("\n".join([*paragraphs, ""]), _marked_chunk)
    return resolve_marks(marked).replace(WORD_JOINT, " ")


def split_sentences(paragraph: str) -> list[list[Token]]:
    """The tokens of each sentence. A line break in the paragraph counts as a space."""
    sentences, end = [], 0
    for line in resolve_marks(_marked(paragraph)).split("\n") if paragraph.strip() else ():
        tokens = []
        for token in line.split(" "):
            while paragraph[end].isspace():
                end += 1
            start, words = end, []
            for word in token.split(WORD_JOINT):
                words.append(_as_written(word, paragraph, end))
                end += len(words[-1])
            tokens.append(Token(start, end, tuple(words)))
        sentences.append(tokens)
    return sentences


def _single_spaced(line: str) -> str:
    return " ".join(line.split()) if "  " in line else line.strip()


def _as_written(word: str, paragraph: str, start: int) -> str:
    """The text at `start` whose index spelling is `word`. Both decompose to the same length."""
    if paragraph.startswith(word, start):
        return word
    end, missing = start, sum(map(_decomposed_length, word))
    while missing > 0:
        missing -= _decomposed_length(paragraph[end])
        end += 1
    return paragraph[start:end]


def _decomposed_length(character: str) -> int:
    return len(unicodedata.normalize("NFD", character))


class _MarkedChunks(dict[str, str]):
    """A bounded cache. A hit runs no Python code."""

    def __missing__(self, chunk: str) -> str:
        marked = mark_chunk(index_spelling(chunk))
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = marked
        return marked


_marked_chunk = _MarkedChunks().__getitem__


def _marked(paragraph: str) -> str:
    return " ".join(map(_marked_chunk, paragraph.split()))
