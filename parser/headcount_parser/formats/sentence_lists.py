"""Parsed sentences as a table."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from headcount_parser.formats.conllu import DEPREL, FEATS, FORM, HEAD, LEMMA, UPOS, XPOS, Sentence

_TEXT_COLUMNS = {"form": FORM, "lemma": LEMMA, "upos": UPOS, "xpos": XPOS, "feats": FEATS}


class Sentences(list[Sentence]):
    def conllu(self, *, offsets: bool = False) -> str:
        return "".join(sentence.conllu(offsets=offsets) for sentence in self)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each word. Sentences are counted from 1, as words are."""
        import pandas as pd

        rows = [
            (
                *(sentence.document, number, place),
                *(word[column] for column in _TEXT_COLUMNS.values()),
                *_attachment(word[HEAD], sentence),
                word[DEPREL],
                *(sentence.offsets[place - 1] if sentence.offsets else (None, None)),
            )
            for number, sentence in enumerate(self, 1)
            for place, word in enumerate(sentence.words, 1)
        ]
        names = "document", "sentence", "id", *_TEXT_COLUMNS, "head", "head_form", "label"
        frame = pd.DataFrame(rows, columns=[*names, "start", "end"])
        return frame.astype(dict.fromkeys(("head", "start", "end"), "Int64"))


class Texts(list[Sentences]):
    """Each text's sentences."""

    def __init__(self, parsed: Iterable[Sentences], given: object = None) -> None:
        super().__init__(parsed)
        # A list has `index` too, as a method.
        self._index = None if callable(index := getattr(given, "index", None)) else index

    def to_pandas(self) -> Any:
        """A row for each word. Its index is its text's: that of a Series, or else the position."""
        import pandas as pd

        index = pd.RangeIndex(len(self)) if self._index is None else self._index
        frame = Sentences(chain.from_iterable(self)).to_pandas()
        frame["sentence"] = [
            number for text in self for number, each in enumerate(text, 1) for _ in each.words
        ]
        return frame.set_axis(
            index.repeat([sum(len(each.words) for each in text) for text in self])
        )


def _attachment(head: str, sentence: Sentence) -> tuple[int | None, str | None]:
    if not head.isdecimal() or int(head) > len(sentence.words):
        return None, None
    return int(head), sentence.words[int(head) - 1][FORM] if int(head) else None
