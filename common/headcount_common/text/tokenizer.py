"""Splits raw text into sentences and words: English as its treebanks do, and the rest by spaCy.

An index records its tokenizer's name. Raise the version in `TOKENIZER` when a change would split
queries into words that older indexes lack.
"""

import secrets
import string
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from headcount_common.text.characters import as_seen, index_spelling, seen_places
from headcount_common.text.chunks import FUSED_SPELLINGS
from headcount_common.text.languages import ENGLISH, spacy_tokenizer
from headcount_common.text.marks import WORD_JOINT
from headcount_common.text.sentences import mark_chunk, resolve_marks, resolve_periods

TOKENIZER = "headcount-english-1"
_SPACY = "spacy-"

_OTHER_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \n"]
_CACHED_CHUNKS = 1 << 18
_LONGEST_CACHED_CHUNK = 40
_NOTHING_SEEN = "\t"
"""Stands for a chunk of invisible characters, until the space beside it is taken out too."""


class Token(NamedTuple):
    """`paragraph[start:end]`, and the words that it consists of, as a reader sees them there."""

    start: int
    end: int
    words: tuple[str, ...]


def tokenizer_name(language: str) -> str:
    return TOKENIZER if language == ENGLISH else _SPACY + language


def language_of(tokenizer: str | None) -> str:
    return tokenizer.removeprefix(_SPACY) if tokenizer and _SPACY in tokenizer else ENGLISH


def tokenize(text: str, language: str = ENGLISH) -> list[str]:
    """The words of the text, spelled as an index spells them."""
    if language != ENGLISH:
        return _split(as_seen(text), language).split()
    return resolve_periods(" ".join(map(_marked_chunk, as_seen(text).split()))).split()


def tokenize_passage(text: str, language: str = ENGLISH, *, split_lines: bool = True) -> str:
    """Turn one paragraph a line into one sentence a line, with a space between words.

    Words are spelled as an index spells them. Every line ends in a line feed, and none is empty.
    """
    from headcount_common.text.plain_words import mark_passage  # Only this path needs numpy.

    if language != ENGLISH:
        split = filter(None, (_split(as_seen(line), language) for line in text.split("\n")))
        return "".join((own if split_lines else own.replace("\n", " ")) + "\n" for own in split)
    for space in _OTHER_SPACES:
        text = text.replace(space, " ")
    paragraphs = filter(None, [line.strip(" ") for line in text.split("\n")])
    marked = mark_passage("\n".join([*paragraphs, ""]), _marked_chunk)
    if _NOTHING_SEEN in marked:
        lines = (_single_spaced(line.replace(_NOTHING_SEEN, "")) for line in marked.split("\n"))
        marked = "\n".join([*filter(None, lines), ""])
    return resolve_marks(marked, "\n" if split_lines else " ").replace(WORD_JOINT, " ")


def tokenize_passages(
    texts: Sequence[str], language: str = ENGLISH, *, split_lines: bool = True
) -> list[str]:
    """`tokenize_passage` of each. Short texts are much faster together."""
    if language != ENGLISH:
        return [tokenize_passage(text, language, split_lines=split_lines) for text in texts]
    parting = "".join(secrets.choice(string.ascii_lowercase) for _ in range(24)) + "\n"
    joined = tokenize_passage(f"\n{parting}".join(texts), split_lines=split_lines)
    return joined.split(parting) if texts else []


def split_sentences(paragraph: str, language: str = ENGLISH) -> list[list[Token]]:
    """The tokens of each sentence. A line break in the paragraph counts as a space."""
    seen = as_seen(paragraph)
    sentences, end = [], 0
    for line in _split(seen, language).split("\n") if seen.strip() else ():
        tokens = []
        for token in line.split(" "):
            while seen[end].isspace():
                end += 1
            if seen.startswith(token, end):  # Nearly always: one word, spelled as it was written.
                tokens.append(Token(end, end + len(token), (token,)))
                end += len(token)
                continue
            start, words = end, []
            for word in token.split(WORD_JOINT):
                words.append(_as_written(word, seen, end))
                end += len(words[-1])
            tokens.append(Token(start, end, tuple(words)))
        sentences.append(tokens)
    return sentences if seen == paragraph else _placed_in(paragraph, sentences)


def _placed_in(paragraph: str, sentences: list[list[Token]]) -> list[list[Token]]:
    """Each token takes in the invisible characters that it touches."""
    places, taken = [*seen_places(paragraph), len(paragraph)], 0

    def placed(token: Token) -> Token:
        nonlocal taken
        start = max(taken, places[token.start - 1] + 1 if token.start else 0)
        taken = places[token.end]
        return Token(start, taken, token.words)

    return [list(map(placed, tokens)) for tokens in sentences]


def _split(seen: str, language: str) -> str:
    """One sentence a line, with spaces between tokens and joints between a token's words."""
    if language != ENGLISH:
        return spacy_tokenizer(language).split(index_spelling(" ".join(seen.split())))
    return resolve_marks(" ".join(map(_marked_chunk, seen.split())))


def _single_spaced(line: str) -> str:
    # Not str.split(), which would take the marks for spaces.
    return " ".join(filter(None, line.split(" "))) if "  " in line else line.strip(" ")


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
        word = chunk.removesuffix(",")
        if word.isascii() and word.isalpha() and word.lower() not in FUSED_SPELLINGS:
            marked = chunk.replace(",", " ,")  # Most chunks of queries are spared the rules.
        else:
            seen = as_seen(chunk)
            marked = mark_chunk(index_spelling(seen)) if seen else _NOTHING_SEEN
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            if len(self) >= _CACHED_CHUNKS:
                self.clear()
            self[chunk] = marked
        return marked


_marked_chunk = _MarkedChunks().__getitem__
