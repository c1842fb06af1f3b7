"""A treebank's words, spelled as an index spells them."""

from collections.abc import Iterable
from dataclasses import replace

from headcount_client import Conventions, IndexInfo
from headcount_common.text.characters import index_spelling
from headcount_common.text.tokenizer import tokenize
from headcount_common.text.treebank_words import BRACKET_NAMES, NEGATION_IN_FULL, plain_spelling

_LONGEST_TOKEN_BYTES = 4096
_MARKS = ("<S>", "</S>", "<UNK>")
_CLOSING_QUOTES = ("''", "”")
_QUOTES = {"straight": ('"', '"'), "curly": ("“", "”"), "treebank": ("``", "''")}
# An index that does not split contractions lacks their halves, so the full words stand in.
_FULL_WORDS = NEGATION_IN_FULL | {
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
}


def spell_all(words: Iterable[str], index: IndexInfo) -> list[str]:
    conventions = replace(index.conventions, case="lower") if index.lowercase else index.conventions
    return [spell(word, conventions) for word in words]


def spell(word: str, conventions: Conventions) -> str:
    """The one token that stands for the word in queries."""
    if not (word.isascii() and word.isalnum()):
        word = _with_marks(word, conventions)
    if conventions.contractions != "treebank":
        in_full = NEGATION_IN_FULL if conventions.contractions == "web1t" else _FULL_WORDS
        word = in_full.get(word, word)
    if conventions.case == "lower":
        word = word.upper() if word.upper() in _MARKS else index_spelling(word.lower())
    return word if 0 < len(word.encode(errors="replace")) <= _LONGEST_TOKEN_BYTES else "<UNK>"


def _with_marks(word: str, conventions: Conventions) -> str:
    closing = word in _CLOSING_QUOTES
    word = plain_spelling(word)
    if word == '"':
        return _QUOTES[conventions.quotes][closing]
    if conventions.brackets == "treebank" and word in BRACKET_NAMES:
        return BRACKET_NAMES[word]
    if conventions.hyphens == "split" and "-" in word.strip("-") and " " not in word:
        # The last part of `door-handle` is its head.
        return tokenize(word.strip("-"))[-1]
    return word
