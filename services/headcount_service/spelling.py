"""How words are normalised, the same for what is stored and for what is asked."""

from headcount_text.characters import composed

SENTENCE_START, SENTENCE_END, UNKNOWN_WORD = MARKS = ("<S>", "</S>", "<UNK>")


def normalise(text: str, *, lowercase: bool) -> str:
    if lowercase:
        text = text.lower()
        if "<" in text:
            for mark in MARKS:
                text = text.replace(mark.lower(), mark)
    return composed(text)
