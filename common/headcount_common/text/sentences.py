"""Finds where sentences end, in two steps so that the slow one can be cached.

`mark_chunk` sees one chunk alone, and leaves a mark wherever the next chunk has a say.
`resolve_marks` settles all of a passage's marks with a few substitutions.
"""

import re

from headcount_common.text import english
from headcount_common.text.chunks import FUSED_SPELLINGS, any_of, split_tokens, split_words
from headcount_common.text.list_items import LABEL_CHUNK, ROMAN_NUMERALS, resolve_labels
from headcount_common.text.marks import (
    AFTER_NOTES,
    ALL_ENDS,
    ENDS,
    ENDS_BEFORE_OPENER,
    ENDS_UNLESS_LOWER_CASE,
    MAY_BE_LABEL,
    PERIOD_UNLESS_NUMBER,
    SURE_ENDS,
    WORD_JOINT,
)

_CLOSERS = frozenset(["''", *"\"')]}»›」』）"])
_FINAL_PUNCTUATION = ".?!…。？！؟।"
SHORTEST_SURE_WORD = 4  # A shorter word before a period may be an abbreviation that we lack.
NAMED_SPELLINGS = FUSED_SPELLINGS | english.NUMBER_ABBREVIATIONS | english.LEADING_ABBREVIATIONS
NAMED_SPELLINGS |= english.ABBREVIATIONS | {w.lower() for w in english.CAPITALIZED_ABBREVIATIONS}
NAMED_SPELLINGS |= ROMAN_NUMERALS

_VERSE = r"\d{1,3}:\d{1,3} (?![A-Z\"']|[ap]\.?m)"
_CONTINUES = rf"[,;:.?!)\]}}»]|=\)|<3|{_VERSE}"
_NUMBER = r"(?:[\[(#] )?[A-Z]?\d|[IVX]{2,5}\b"
_LOWER_CASE = "[a-zß-öø-ÿα-ωа-я]"
_OPENING = r"""(?>(?:["'(\[] ){0,4})"""
_LAST_QUOTE = r"""["']$"""
# In `1.The` and `1 . The`, no chunk is a whole label.
_NOT_AFTER_ITEM_NUMBER = r"(?<!^\d \..)(?<!^\d\d \..)"
_OPENER = any_of(english.SENTENCE_OPENERS)
_DOUBTFUL_PERIOD = re.compile(rf"{PERIOD_UNLESS_NUMBER}(?=( {MAY_BE_LABEL}?(?:{_NUMBER}))?)")
_PAGES = rf" : {MAY_BE_LABEL}?\d+(?: – {MAY_BE_LABEL}?\d+)?"
_NOTES = re.compile(rf"{AFTER_NOTES}(.)((?: \[ [^][\n]{{1,40}}\](?:{_PAGES})?)+)")
# A period in an aside that does not end with one is an abbreviation's: `(Prod. by Tom)`.
_IN_ASIDE = r"[^][()\n]"
_ASIDES = [
    re.compile(
        rf"\{opening} [^][()\n{SURE_ENDS}]{{1,50}}+[{SURE_ENDS}]{_IN_ASIDE}{{1,60}}+"
        rf"""(?<![.?!{SURE_ENDS}"] )\{closing}"""
    )
    for opening, closing in ("()", "[]")
]
_DOUBTED = str.maketrans(dict.fromkeys(SURE_ENDS, ENDS_BEFORE_OPENER))
_BREAKS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in [
        rf"{ENDS} (?!{_CONTINUES}|{_LAST_QUOTE})",
        rf"{ENDS_UNLESS_LOWER_CASE}{_NOT_AFTER_ITEM_NUMBER} "
        rf"(?!{_CONTINUES}|{_LAST_QUOTE}|{_OPENING}{_LOWER_CASE})",
        rf"{ENDS_BEFORE_OPENER}{_NOT_AFTER_ITEM_NUMBER} "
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
        return marked[:-2] + PERIOD_UNLESS_NUMBER
    if last in ".)" and LABEL_CHUNK.fullmatch(chunk):
        marked = MAY_BE_LABEL + marked
    return marked + _end_mark(tokens)


def resolve_marks(text: str, between_sentences: str = "\n") -> str:
    """Turn lines of marked chunks into one sentence a line. Word joints stay."""
    text = resolve_periods(text)
    if AFTER_NOTES in text:
        text = re.sub(f"{AFTER_NOTES}.", "", _NOTES.sub(r"\2\1", text))
    if MAY_BE_LABEL in text:
        text = resolve_labels(text)
    for aside in _ASIDES:
        text = aside.sub(_with_doubted_marks, text)
    for sentence_break in _BREAKS:
        text = sentence_break.sub(between_sentences, text)
    for mark in ALL_ENDS:
        text = text.replace(mark, "")
    return text


def resolve_periods(text: str) -> str:
    """Settle the one mark that has a say in the words. The others are white space between them."""
    return _DOUBTFUL_PERIOD.sub(_resolved_period, text) if PERIOD_UNLESS_NUMBER in text else text


def _resolved_period(found: re.Match[str]) -> str:
    return "." if found[1] else " ." + ENDS_UNLESS_LOWER_CASE


def _with_doubted_marks(aside: re.Match[str]) -> str:
    return re.sub(rf"^(. \w+ \.)[{SURE_ENDS}]", r"\1", aside[0]).translate(_DOUBTED)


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
        return AFTER_NOTES + (ENDS_UNLESS_LOWER_CASE if mark == ENDS else mark)
    # Names in programs and on the web have periods in them too.
    is_dotted = "." in before[-3:-2] or (len(after) > 2 and after[1] in ".(")
    is_word = after[0].istitle() and after[0].isalpha() and len(after[0]) > 2
    is_sure = mark == ENDS and is_word and not is_dotted and not before[-2:][0][0].isupper()
    return ENDS if is_sure else ENDS_BEFORE_OPENER


def _note_mark(tokens: list[str]) -> str | None:
    """The mark for a chunk that ends in the sign of a footnote, as `sharply.¹` does."""
    last = len(tokens)
    while last > 1 and _RAISED_NOTE.fullmatch(tokens[last - 1]):
        last -= 2 if last > 2 and tokens[last - 2] == "," else 1
    if last < len(tokens):
        mark = _end_mark(tokens[:last])
        return ENDS_UNLESS_LOWER_CASE if mark == ENDS else mark
    # Text copied from print has its notes' numbers on the line.
    if tokens[-1].isdecimal() and len(tokens[-1]) < 4 and tokens[0].islower():
        return ENDS_BEFORE_OPENER if _end_mark(tokens[:-1]) == ENDS else None
    return None


def _end_mark(tokens: list[str]) -> str:
    if len(tokens[-1]) > 1 and tokens[-1][0] in ":;":  # An emoticon
        return ENDS_UNLESS_LOWER_CASE
    last = len(tokens) - 1
    while last > 0 and tokens[last] in _CLOSERS:
        last -= 1
    token, is_closed = tokens[last], last < len(tokens) - 1
    if token[-1] not in _FINAL_PUNCTUATION:
        return ""
    if token[0] not in _FINAL_PUNCTUATION:
        leads = token[:-1].lower() in english.LEADING_ABBREVIATIONS and token != "V."
        return "" if leads and not is_closed else ENDS_BEFORE_OPENER
    if token == "…" or token.endswith(".."):
        return ENDS_BEFORE_OPENER
    if token[0] == "?" and not is_closed:
        return ENDS
    if token != ".":
        return ENDS_BEFORE_OPENER if is_closed and tokens[-1] == ")" else ENDS_UNLESS_LOWER_CASE
    is_sure = not is_closed and last > 0 and len(tokens[last - 1]) >= SHORTEST_SURE_WORD
    return ENDS if is_sure else ENDS_UNLESS_LOWER_CASE
