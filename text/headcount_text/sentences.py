"""Finds where sentences end, in two steps so that the slow one can be cached.

`mark_chunk` sees one chunk alone, and leaves a mark wherever the next chunk has a say.
`resolve_marks` settles all of a passage's marks with a few substitutions.
Marks are control characters that count as white space, so no chunk holds one.
"""

import re

from headcount_text import english
from headcount_text.words import FUSED_SPELLINGS, any_of, split_tokens, split_words

WORD_JOINT = "\x1f"
"""Stands between the words of one token, where a space stands between tokens."""
_ENDS = "\x1c"
_ENDS_UNLESS_LOWER_CASE = "\x1d"
_ENDS_BEFORE_OPENER = "\x1e"
_PERIOD_UNLESS_NUMBER = "\x0b"

_CLOSERS = frozenset(["''", *"\"')]}»›」』）"])
_FINAL_PUNCTUATION = ".?!…。？！؟।"
_SHORTEST_SURE_WORD = 4  # A shorter word before a period may be an abbreviation that we lack.
_MARKED_SPELLINGS = FUSED_SPELLINGS | english.NUMBER_ABBREVIATIONS | english.LEADING_ABBREVIATIONS
_MARKED_SPELLINGS |= english.ABBREVIATIONS | {w.lower() for w in english.CAPITALIZED_ABBREVIATIONS}

_CONTINUES = r"[,;:.?!)\]}»]|=\)|<3"
_LOWER_CASE = "[a-zß-öø-ÿα-ωа-я]"
_OPENING = r"""(?:["'(\[] )*+"""
_OPENER = any_of(english.SENTENCE_OPENERS)
_SUBSTITUTIONS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"{_PERIOD_UNLESS_NUMBER}(?= \d)", "."),
        (_PERIOD_UNLESS_NUMBER, " ." + _ENDS_UNLESS_LOWER_CASE),
        (rf"""{_ENDS} (?!{_CONTINUES}|["'](?:\n|$))""", "\n"),
        (
            rf"""{_ENDS_UNLESS_LOWER_CASE} (?!{_CONTINUES}|{_OPENING}(?:{_LOWER_CASE}|\n|$))""",
            "\n",
        ),
        (rf"{_ENDS_BEFORE_OPENER} (?={_OPENING}{_OPENER}[ {WORD_JOINT}](?!- ))", "\n"),
    ]
]


def mark_chunk(chunk: str) -> str:
    """The chunk's tokens between spaces, with marks. It must be spelled as in an index."""
    stem, last = chunk[:-1], chunk[-1]
    # Most chunks are a plain word, alone or before a comma or period, and need no rule.
    if chunk.isalpha() and chunk.lower() not in FUSED_SPELLINGS:
        return chunk
    if stem.isalpha() and stem.lower() not in _MARKED_SPELLINGS:
        if last in ",;:)":
            return f"{stem} {last}"
        if last == "." and len(stem) >= _SHORTEST_SURE_WORD:
            return f"{stem} .{_ENDS}"
    tokens = split_tokens(chunk)
    marked = " ".join([WORD_JOINT.join(split_words(token)) for token in tokens])
    if last == "." and len(tokens) > 1 and tokens[-1] == "." and _may_precede_number(tokens[-2]):
        return marked[:-2] + _PERIOD_UNLESS_NUMBER
    return marked + _end_mark(tokens)


def resolve_marks(text: str) -> str:
    """Turn lines of marked chunks into one sentence a line. Word joints stay."""
    for pattern, replacement in _SUBSTITUTIONS:
        text = pattern.sub(replacement, text)
    for mark in (_ENDS, _ENDS_UNLESS_LOWER_CASE, _ENDS_BEFORE_OPENER):
        text = text.replace(mark, "")
    return text


def _may_precede_number(token: str) -> bool:
    return token.lower() in english.NUMBER_ABBREVIATIONS


def _end_mark(tokens: list[str]) -> str:
    last = len(tokens) - 1
    while last > 0 and tokens[last] in _CLOSERS:
        last -= 1
    token, is_closed = tokens[last], last < len(tokens) - 1
    if token[-1] not in _FINAL_PUNCTUATION:
        return ""
    if token[0] not in _FINAL_PUNCTUATION:
        if is_closed:
            return _ENDS_BEFORE_OPENER
        return "" if token[:-1].lower() in english.LEADING_ABBREVIATIONS else _ENDS_BEFORE_OPENER
    if token == "…" or token.endswith(".."):
        return _ENDS_BEFORE_OPENER
    if token != ".":
        return _ENDS_BEFORE_OPENER if is_closed and tokens[-1] == ")" else _ENDS_UNLESS_LOWER_CASE
    is_sure = not is_closed and last > 0 and len(tokens[last - 1]) >= _SHORTEST_SURE_WORD
    return _ENDS if is_sure else _ENDS_UNLESS_LOWER_CASE
