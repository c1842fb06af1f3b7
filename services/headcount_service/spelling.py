"""How words are normalised, the same for what is stored and for what is asked."""

import re
from collections.abc import Iterable

from headcount_common.text.characters import composed

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = MARKS = ("<S>", "</S>", "<UNK>")


def with_capital_marks(text: str, marks: Iterable[str] = MARKS) -> str:
    """`<UNK>` for each word `<unk>`, and so on."""
    for mark in marks:
        if mark.lower() in text:
            text = re.sub(rf"(?<!\S){mark.lower()}(?!\S)", mark, text, flags=re.ASCII)
    return text


def normalise(text: str, *, lowercase: bool) -> str:
    if lowercase:
        text = text.lower()
        if "<" in text:
            for mark in MARKS:
                text = text.replace(mark.lower(), mark)
    return composed(text)
