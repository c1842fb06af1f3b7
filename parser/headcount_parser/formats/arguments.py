"""What Python callers pass for text and words, checked where it enters.

A list, a pandas Series, and a NumPy or Arrow array are all alike.
"""

import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from headcount_parser.errors import ArgumentError

_FOR_TEXT = "for text, call Parser.parse_text or PhraseParser.parse_text"
# These would forge columns and rows of CoNLL-U.
_NO_WORD = re.compile(r"\A *\Z|[\t\n\r]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def checked_text(text: object, name: str = "text") -> str:
    if isinstance(text := _plain(text), str):
        return _whole_characters(text, name)
    remedy = ""
    if isinstance(text, bytes | bytearray):
        remedy = "; decode it first"
    elif isinstance(text, Iterable):
        remedy = (
            "; call parse_texts for a list of strings, "
            "or Parser.parse_tokens or PhraseParser.parse for one sentence's words"
        )
    raise unexpected(name, text, f"one string{remedy}")


def checked_words(words: object, name: str = "words") -> list[str]:
    checked = []
    for place, word in enumerate(items_of(words, name, "a list of words")):
        if not isinstance(word, str) or _NO_WORD.search(word):
            expected = "a word: a string that is not blank, and has no tab or line break"
            raise unexpected(f"{name}[{place}]", word, expected)
        checked.append(word if word.isascii() else _whole_characters(word, f"{name}[{place}]"))
    return checked


def checked_sentences(sentences: object) -> Iterator[list[str]]:
    for place, words in enumerate(items_of(sentences, "sentences", "lists of words")):
        yield checked_words(words, f"sentences[{place}]")


def items_of(given: object, name: str, expected: str, for_text: str = _FOR_TEXT) -> Iterator[Any]:
    """Strings, tables and sets can be iterated too, but give letters, column names or no order."""
    given = _plain(given)
    if isinstance(given, str | bytes | bytearray):
        raise unexpected(name, given, f"{expected}; {for_text}")
    if isinstance(given, Mapping) or hasattr(type(given), "columns"):
        raise unexpected(name, given, f"{expected}; pass one column")
    if isinstance(given, Set) or not isinstance(given, Iterable):
        raise unexpected(name, given, expected)
    return map(_plain, given)


def unexpected(name: str, value: object, expected: str) -> ArgumentError:
    if isinstance(value, str | bytes | list | tuple) or not isinstance(value, Iterable):
        return ArgumentError(f"{name} is {reprlib.repr(value)}; expected {expected}")
    return ArgumentError(f"{name} is of the type {type(value).__name__}; expected {expected}")


def _plain(value: Any) -> Any:
    """Python's value for a scalar of NumPy's or Arrow's."""
    if type(value) is str:
        return value
    if hasattr(value, "as_py"):
        return value.as_py()
    return value.item() if getattr(value, "shape", None) == () else value


def _whole_characters(text: str, name: str) -> str:
    if found := _SURROGATE.search(text):
        raise ArgumentError(
            f"{name} has {found[0]!r} at character {found.start()}, which is no character; "
            "read its file in the right encoding, or drop it with .encode(errors='ignore').decode()"
        )
    return text
