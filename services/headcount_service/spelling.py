"""How words are normalised, the same for what is stored and for what is asked."""

import re
from collections.abc import Iterable

from headcount_common.text.characters import composed

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = MARKS = ("<S>", "</S>", "<UNK>")
TURKIC_LANGUAGES = ("tr", "az")
"""Those in which I is the capital of ı, and İ that of i."""


def with_capital_marks(text: str, marks: Iterable[str] = MARKS) -> str:
    """`<UNK>` for each word `<unk>`, and so on."""
    for mark in marks:
        if mark.lower() in text:
            text = re.sub(rf"(?<!\S){mark.lower()}(?!\S)", mark, text, flags=re.ASCII)
    return text


def normalise(text: str, *, lowercase: bool, turkic: bool = False) -> str:
    if lowercase:
        text = _turkic_lower(text) if turkic else text.lower()
        if "<" in text:
            for mark in MARKS:
                text = text.replace(mark.lower(), mark)
    return composed(text)


def _turkic_lower(text: str) -> str:
    # Python lowers İ to an i with a second dot.
    return composed(text).replace("I", "ı").lower().replace("i\u0307", "i")
