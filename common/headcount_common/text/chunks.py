"""Cuts a chunk, which is text between spaces, into the tokens and words of the English treebanks.

Every rule either consumes what it scans or looks a bounded way ahead, so time is linear.
Groups are atomic, never possessive: before 3.11.5, Python gets those wrong (gh-106052).
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby, pairwise

from headcount_common.text import english


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of the words, longest first. As a trie, it rules most out at a glance."""
    branches = [
        re.escape(first) + any_of(word[1:] for word in group) if first else ""
        for first, group in groupby(sorted(words, reverse=True), key=lambda word: word[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


_LETTER = r"[^\W\d_]"
_ALNUM = r"[^\W_]"
_END = rf"(?!{_ALNUM})"
_HYPHEN = "[-\u2010\u2011]"
_ONE_PERIOD = r"\.(?!\.\.)"
_ABBREVIATIONS = english.LEADING_ABBREVIATIONS | english.ABBREVIATIONS

# The first rule that matches at a position gives the token.
_RULES = {
    # These two only save time: they spare the commonest tokens a trial of all the other rules.
    "plain mark": r"""["()\[\]–] | [,.;:](?="|$)""",
    "plain word": r"""(?:[A-Za-z]++|\d++)(?=[";)–]|,(?!\d)|$)""",
    "url": r"""(?i:(?:https?|ftp)://|www\.|mailto:)[^<>"\[\]]*[\w/=#]""",
    "e-mail address": r"\w[\w.+'-]{0,63}+@\w++(?>(?:[.-]\w++)*)",
    "host or file name": rf"""(?=[\w-]{{1,63}}+\.\w)\w[\w.-]{{0,63}}
        \.(?i:{any_of(english.NAME_ENDINGS)}){_END}(?:/[^<>"\[\]]*[\w/=])?""",
    "abbreviation": rf"""(?=[\w.]{{1,7}}\.)(?:
        (?:[A-Za-z]\.){{1,8}}[A-Za-z](?:{_ONE_PERIOD}|{_END})
        | (?:(?i:{any_of(_ABBREVIATIONS)}) | {any_of(english.CAPITALIZED_ABBREVIATIONS)}
           | (?<![^("'\[.-])[A-HJ-ZÀ-ÖØ-ÞА-Яbcdpr]){_ONE_PERIOD}
        | Ph\.D{_END})""",
    "slashed abbreviation": rf"(?i:b/c|w/o|w/out|c/o|n/a|a/c){_END} | [wW]/",
    "telephone, postal code or date": r"""(?=\d)(?:
        (?:1-)?(?:\d{3}-)?\d{3}-\d{4} | \d{5}-\d{4} | \d{4}-\d\d-\d\d | \d\d?-\d\d?-\d{2,4}
        | \d\d?/\d\d?(?:/\d{2,4})? | \d\d?-[A-Z][a-z]{2}-\d{2,4})(?!\d)""",
    "decade": rf"'\d\ds?(?![\w']) | \d{{1,3}}0's{_END}",
    "number with a unit": rf"(?>\d+(?:[.,:]\d+){{0,8}})(?=(?i:{any_of(english.UNITS)}){_END})",
    "number": r"(?:\d++(?>(?:[.:]\d++|,\d{3}(?!\d)|,\d\d?(?![\d,]))+) | (?<![\w.)])\.\d++)",
    "elision": rf"(?i:'{any_of(english.ELISIONS)}(?![\w'])|'n')",
    "handle or hashtag": rf"(?<!\w)[@\#]{_LETTER}\w*+",
    "currency": r"(?:US|AU|NZ|HK|[ACR])\$",
    "word": rf"""(?:(?<!\w-)
          (?>(?:(?i:{any_of(english.PREFIXES)}){_HYPHEN}(?!the-)(?={_ALNUM}))+))?
        {_ALNUM}++
        (?>(?: (?:_++ | '(?={_LETTER}) | (?<=[A-Z])&(?=[A-Z]) | (?<=\d)\.(?=\d)){_ALNUM}++
          | {_HYPHEN}{any_of(english.SUFFIXES)}{_END})*)
        (?:(?<=[sS])'(?!['\w]))?""",
    "sentence mark or unknown word": "(?i:</?s>|<unk>)",
    "emoticon": rf"(?:[:;=]-?(?:\)++|\(++|[DPp]|/(?!/)) | <3 | \^_*+\^ | -_-){_END}",
    "final punctuation": r"\.{2,}+(?![?!]) | [.?!]++",
    "flag": "[\U0001f1e6-\U0001f1ff]{2}",
    "run of a symbol": r"[-=]++>? | '' | `` | " + "|".join(rf"\{c}++" for c in "*_~+<>/\\#$,^|—"),
    "any other character": ".",
}
_TOKEN = re.compile("|".join(f"(?:{rule})" for rule in _RULES.values()), re.VERBOSE)
_CLITICS = re.compile(r"(?i)(?<=\w)(n't|'(?:s|m|d|re|ve|ll)|(?<=s)')(?='(?:d|ve|ll)?$|$)")
_FUSED_LENGTHS = {
    fused.replace("|", ""): [len(word) for word in fused.split("|")]
    for fused in english.FUSED_WORDS
}
FUSED_SPELLINGS = frozenset(_FUSED_LENGTHS)
_POSSIBLE_MARK = re.compile(r"[^\w\0-\x7f]")
_ZERO_WIDTH_JOINER = "\u200d"


def split_tokens(chunk: str) -> list[str]:
    """The tokens of a chunk that is spelled as in an index. Joined, they give the chunk."""
    if not chunk.isascii() and any(map(_is_mark, _POSSIBLE_MARK.findall(chunk))):
        tokens = _split_around_marks(chunk)
    else:
        tokens = _TOKEN.findall(chunk)
    return _with_closing_quote(tokens) if chunk[0] == "'" or "\"'" in chunk else tokens


def split_words(token: str) -> list[str]:
    """The words of a token: `do` and `n't` for `don't`."""
    if lengths := _FUSED_LENGTHS.get(token.lower()) if token.isascii() else None:
        words, start = [], 0
        for length in lengths:
            words.append(token[start : start + length])
            start += length
        return words if token != "IM" else [token]
    if "'" not in token or "/" in token or token[-3:] == "0's":
        return [token]
    return [word for word in _CLITICS.split(token) if word]


def _with_closing_quote(tokens: list[str]) -> list[str]:
    """In `'cats'` the last apostrophe closes the quotation, and is no possessive."""
    if "'" not in tokens[:2]:
        return tokens
    return [
        part
        for token in tokens
        for part in ([token[:-1], "'"] if token.endswith(("s'", "S'")) else [token])
    ]


def _is_mark(character: str) -> bool:
    """Whether the character belongs to the one before: an accent, a joiner or a skin tone."""
    return (
        unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        or "\U0001f3fb" <= character <= "\U0001f3ff"
    )


def _split_around_marks(chunk: str) -> list[str]:
    """Apply the rules to the base characters alone, each of which then takes its marks along."""
    bases = [
        position
        for position, character in enumerate(chunk)
        if not _is_mark(character)
        and (chunk[position - 1 : position] != _ZERO_WIDTH_JOINER or character.isalnum())
    ]
    matches = _TOKEN.finditer("".join(chunk[position] for position in bases))
    cuts = [0, *[bases[match.start()] for match in matches][1:], len(chunk)]
    return [chunk[start:end] for start, end in pairwise(cuts)]
