"""Part-of-speech tags, of which a word has up to two."""

from collections.abc import Iterable

from headcount_parser.errors import ArgumentError
from headcount_parser.formats.arguments import items_of, unexpected

Tag = tuple[str, str]
"""UPOS and XPOS. Either may be `_`."""

ROOT = "<root>"
"""Stands for the word and the tags of a sentence's root."""
PUNCTUATION = frozenset((",", ":", ".", "``", "''", '"'))
"""The tags that bracket scoring leaves out. `"` is MASC's tag for either quotation mark."""

_TAG = "a UPOS, an XPOS, or a pair of both"
_UNIVERSAL = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


def checked_tags(tags: object, words: int) -> list[Tag]:
    given = items_of(tags, "tags", "a list of tags", "give one for each word")
    checked = [_checked_tag(tag, f"tags[{place}]") for place, tag in enumerate(given)]
    if len(checked) != words:
        raise ArgumentError(f"found {len(checked)} tags for {words} words; give one for each")
    return checked


def _checked_tag(tag: object, name: str) -> Tag:
    """An empty string, as spaCy has for no tag, is `_`."""
    is_pair = isinstance(tag, Iterable) and not isinstance(tag, str | bytes)
    match list(items_of(tag, name, _TAG)) if is_pair else tag:
        case str(single):
            return as_tag(single or "_")
        case [str(upos), str(xpos)]:
            return upos or "_", xpos or "_"
    raise unexpected(name, tag, _TAG)


def as_tag(tag: str) -> Tag:
    """A single tag is UPOS if Universal Dependencies has it, and XPOS if not."""
    return (tag, "_") if tag in _UNIVERSAL else ("_", tag)


def fine_tag(tag: Tag) -> str:
    return tag[0] if tag[1] == "_" else tag[1]


def coarse_tag(tag: Tag) -> str:
    return tag[1][:2] if tag[0] == "_" else tag[0]


def is_marker(tag: Tag) -> bool:
    """Whether it is a preposition's, a subordinator's or a particle's."""
    return tag[0] in ("ADP", "SCONJ", "PART") or (tag[0] == "_" and tag[1] in ("IN", "TO", "RP"))
