"""Finds where sentences end, in two steps so that the slow one can be cached.

`mark_chunk` sees one chunk alone, and leaves a mark wherever the next chunk has a say.
`resolve_marks` settles all of a passage's marks with a few substitutions.
Marks are control characters that count as white space, so no chunk holds one.
"""

import re

from headcount_common.text import english
from headcount_common.text.chunks import FUSED_SPELLINGS, any_of, split_tokens, split_words

WORD_JOINT = "\x1f"
"""Stands between the words of one token, where a space stands between tokens."""
_ENDS = "\x1c"
_ENDS_UNLESS_LOWER_CASE = "\x1d"
_ENDS_BEFORE_OPENER = "\x1e"
_PERIOD_UNLESS_NUMBER = "\x0b"
_AFTER_NOTES = "\x0c"
"""Stands before a mark that belongs after the bracketed notes which follow it."""

_CLOSERS = frozenset(["''", *"\"')]}»›」』）"])
_FINAL_PUNCTUATION = ".?!…。？！؟।"
SHORTEST_SURE_WORD = 4  # A shorter word before a period may be an abbreviation that we lack.
NAMED_SPELLINGS = FUSED_SPELLINGS | english.NUMBER_ABBREVIATIONS | english.LEADING_ABBREVIATIONS
NAMED_SPELLINGS |= english.ABBREVIATIONS | {w.lower() for w in english.CAPITALIZED_ABBREVIATIONS}

_VERSE = r"\d{1,3}:\d{1,3} (?![A-Z\"']|[ap]\.?m)"
_CONTINUES = rf"[,;:.?!)\]}}»]|=\)|<3|{_VERSE}"
_NUMBER = r"(?:[\[(#] )?[A-Z]?\d|[IVX]{2,5}\b"
_LOWER_CASE = "[a-zß-öø-ÿα-ωа-я]"
_OPENING = r"""(?>(?:["'(\[] ){0,4})"""
_LAST_QUOTE = r"""["']$"""
_NOT_AFTER_ITEM_NUMBER = r"(?<!^\d \..)(?<!^\d\d \..)"
_OPENER = any_of(english.SENTENCE_OPENERS)
_BEFORE_NUMBER = re.compile(rf"{_PERIOD_UNLESS_NUMBER}(?= (?:{_NUMBER}))")
_NOTES = re.compile(rf"{_AFTER_NOTES}(.)((?: \[ [^][\n]{{1,40}}\](?: : \d+(?: – \d+)?)?)+)")
# A period in an aside that does not end with one is an abbreviation's: `(Prod. by Tom)`.
_SURE = _ENDS + _ENDS_UNLESS_LOWER_CASE
_IN_ASIDE = r"[^][()\n]"
_ASIDES = [
    re.compile(
        rf"\{opening} [^][()\n{_SURE}]{{1,50}}+[{_SURE}]{_IN_ASIDE}{{1,60}}+"
        rf"""(?<![.?!{_SURE}"] )\{closing}"""
    )
    for opening, closing in ("()", "[]")
]
_DOUBTED = str.maketrans(dict.fromkeys(_SURE, _ENDS_BEFORE_OPENER))
_BREAKS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in [
        rf"{_ENDS} (?!{_CONTINUES}|{_LAST_QUOTE})",
        rf"{_ENDS_UNLESS_LOWER_CASE}{_NOT_AFTER_ITEM_NUMBER} "
        rf"(?!{_CONTINUES}|{_LAST_QUOTE}|{_OPENING}{_LOWER_CASE})",
        rf"{_ENDS_BEFORE_OPENER}{_NOT_AFTER_ITEM_NUMBER} "
        rf"(?={_OPENING}{_OPENER}[ {WORD_JOINT}](?![-.]))",
    ]
]
_MAY_END_WITHIN = re.compile(r"""[.?!]["')\]]*[^\W_a-z]|[.?!]["')]*[\[*†‡]""")
_RAISED_NOTE = re.compile("[⁰¹²³⁴-⁹]+|[*†‡]{1,3}")


def mark_chunk(chunk: str) -> str:
    """The chunk's tokens between spaces, with marks. It must be spelled as in an index."""
    tokens, last = split_tokens(chunk), chunk[-1]
    pieces, marked = tokens, " ".join(tokens)
    if "'" in chunk or not FUSED_SPELLINGS.isdisjoint(marked.lower().split()):
        pieces = [WORD_JOINT.join(split_words(token)) for token in tokens]
        marked = " ".join(pieces)
    if len(tokens) > 1 and _MAY_END_WITHIN.search(chunk):
        marked = " ".join([piece + _inner_mark(tokens, at) for at, piece in enumerate(pieces, 1)])
        if (note := _note_mark(tokens)) is not None:
            return marked + note
    if last.isalnum():
        return marked
    if last == "." and len(tokens) > 1 and tokens[-1] == "." and _may_precede_number(tokens[-2]):
        return marked[:-2] + _PERIOD_UNLESS_NUMBER
    return marked + _end_mark(tokens)


def resolve_marks(text: str, between_sentences: str = "\n") -> str:
    """Turn lines of marked chunks into one sentence a line. Word joints stay."""
    if _PERIOD_UNLESS_NUMBER in text:
        text = _BEFORE_NUMBER.sub(".", text)
        text = text.replace(_PERIOD_UNLESS_NUMBER, " ." + _ENDS_UNLESS_LOWER_CASE)
    if _AFTER_NOTES in text:
        text = re.sub(f"{_AFTER_NOTES}.", "", _NOTES.sub(r"\2\1", text))
    for aside in _ASIDES:
        text = aside.sub(_with_doubted_marks, text)
    for sentence_break in _BREAKS:
        text = sentence_break.sub(between_sentences, text)
    for mark in (_ENDS, _ENDS_UNLESS_LOWER_CASE, _ENDS_BEFORE_OPENER):
        text = text.replace(mark, "")
    return text


def _with_doubted_marks(aside: re.Match[str]) -> str:
    return re.sub(rf"^(. \w+ \.)[{_SURE}]", r"\1", aside[0]).translate(_DOUBTED)


def _may_precede_number(token: str) -> bool:
    return token.lower() in english.NUMBER_ABBREVIATIONS


def _inner_mark(tokens: list[str], at: int) -> str:
    """The mark between `tokens[:at]` and the rest, where no space parts them: `2017.The`."""
    before, after = tokens[max(0, at - 5) : at], tokens[at : at + 3]
    if not after or not (after[0] == "[" or after[0][0].isupper()):
        return ""
    if before[-1][0] in ":;" or not (mark := _end_mark(before)):
        return ""
    if after[0] == "[":
        if before[-1] == "." and len(before) > 1 and _may_precede_number(before[-2]):
            return ""
        return _AFTER_NOTES + (_ENDS_UNLESS_LOWER_CASE if mark == _ENDS else mark)
    # Names in programs and on the web have periods in them too.
    is_dotted = "." in before[-3:-2] or (len(after) > 2 and after[1] in ".(")
    is_word = after[0].istitle() and after[0].isalpha() and len(after[0]) > 2
    is_sure = mark == _ENDS and is_word and not is_dotted and not before[-2:][0][0].isupper()
    return _ENDS if is_sure else _ENDS_BEFORE_OPENER


def _note_mark(tokens: list[str]) -> str | None:
    """The mark for a chunk that ends in the sign of a footnote, as `sharply.¹` does."""
    last = len(tokens)
    while last > 1 and _RAISED_NOTE.fullmatch(tokens[last - 1]):
        last -= 2 if last > 2 and tokens[last - 2] == "," else 1
    if last < len(tokens):
        mark = _end_mark(tokens[:last])
        return _ENDS_UNLESS_LOWER_CASE if mark == _ENDS else mark
    # Text copied from print has its notes' numbers on the line.
    if tokens[-1].isdecimal() and len(tokens[-1]) < 4 and tokens[0].islower():
        return _ENDS_BEFORE_OPENER if _end_mark(tokens[:-1]) == _ENDS else None
    return None


def _end_mark(tokens: list[str]) -> str:
    if len(tokens[-1]) > 1 and tokens[-1][0] in ":;":  # An emoticon
        return _ENDS_UNLESS_LOWER_CASE
    last = len(tokens) - 1
    while last > 0 and tokens[last] in _CLOSERS:
        last -= 1
    token, is_closed = tokens[last], last < len(tokens) - 1
    if token[-1] not in _FINAL_PUNCTUATION:
        return ""
    if token[0] not in _FINAL_PUNCTUATION:
        leads = token[:-1].lower() in english.LEADING_ABBREVIATIONS and token != "V."
        return "" if leads and not is_closed else _ENDS_BEFORE_OPENER
    if token == "…" or token.endswith(".."):
        return _ENDS_BEFORE_OPENER
    if token[0] == "?" and not is_closed:
        return _ENDS
    if token != ".":
        return _ENDS_BEFORE_OPENER if is_closed and tokens[-1] == ")" else _ENDS_UNLESS_LOWER_CASE
    is_sure = not is_closed and last > 0 and len(tokens[last - 1]) >= SHORTEST_SURE_WORD
    return _ENDS if is_sure else _ENDS_UNLESS_LOWER_CASE
