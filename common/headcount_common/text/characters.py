"""Spellings that differ to a computer, and not to a reader."""

import re
import unicodedata
from itertools import pairwise

_STRAIGHT_QUOTES = dict.fromkeys("‘’‚‛", "'") | dict.fromkeys("“”„‟", '"')
# Normalizing a run of accents takes quadratic time, so one longer than any real one goes in parts.
_LONGEST_ACCENT_RUN = 256
_POSSIBLE_ACCENT_RUN = re.compile(rf"[^\w\0-\x7f]{{{_LONGEST_ACCENT_RUN}}}")

# Controls, the soft hyphen, spaces of no width, and marks of direction.
_INVISIBLE = (
    "\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e"
    "\u2060-\u206f\ufeff"
)
# Joiners and variation selectors matter only in the scripts of Asia and in emoji.
_JOINERS = "\u200c\u200d\ufe00-\ufe0f"
_JOINING = "\u0590-\u167f\u1681-\u1cff\u2100-\u2fff\u3001-\ufaff\ufb1d-\U0010ffff"
_UNSEEN = re.compile(
    f"[{_INVISIBLE}][{_INVISIBLE}{_JOINERS}]*|(?<![{_JOINING}{_JOINERS}])[{_JOINERS}]+"
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ANY_DISGUISE = re.compile(f"[{_INVISIBLE}{_JOINERS}\ufb00-\ufb06]")


def as_seen(text: str) -> str:
    """The text without invisible characters, and with the letters of each ligature."""
    if not _ANY_DISGUISE.search(text):
        return text
    return _UNSEEN.sub("", text).translate(_LIGATURES)


def seen_places(text: str) -> list[int]:
    """For each character of `as_seen(text)`, its place in the text."""
    unseen = {place for found in _UNSEEN.finditer(text) for place in range(*found.span())}
    return [
        place
        for place, character in enumerate(text)
        if place not in unseen
        for _ in _LIGATURES.get(ord(character), character)
    ]


def decomposed_letters(character: str) -> str:
    """The letters of a ligature, or a letter and then its accents."""
    return unicodedata.normalize("NFD", character.translate(_LIGATURES))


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
