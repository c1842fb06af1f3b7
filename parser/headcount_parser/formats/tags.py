"""Part-of-speech tags, of which a word has up to two."""

from collections.abc import Sequence

Tag = tuple[str, str]
"""UPOS and XPOS. Either may be `_`."""

ROOT = "<root>"
"""Stands for the word and the tags of a sentence's root."""
PUNCTUATION = frozenset((",", ":", ".", "``", "''", '"'))
"""The tags that bracket scoring leaves out. `"` is MASC's tag for either quotation mark."""

_UNIVERSAL = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


def as_tags(tags: Sequence[str | Tag]) -> list[Tag]:
    if isinstance(tags, str):
        raise TypeError("expected a list of tags, one for each word, not a string")
    return list(map(as_tag, tags))


def as_tag(tag: str | Tag) -> Tag:
    """A single tag is UPOS if Universal Dependencies has it, and XPOS if not."""
    if not isinstance(tag, str):
        return tag
    return (tag, "_") if tag in _UNIVERSAL else ("_", tag)


def fine_tag(tag: Tag) -> str:
    return tag[0] if tag[1] == "_" else tag[1]


def coarse_tag(tag: Tag) -> str:
    return tag[1][:2] if tag[0] == "_" else tag[0]


def is_marker(tag: Tag) -> bool:
    """Whether it is a preposition's, a subordinator's or a particle's."""
    return tag[0] in ("ADP", "SCONJ", "PART") or (tag[0] == "_" and tag[1] in ("IN", "TO", "RP"))
