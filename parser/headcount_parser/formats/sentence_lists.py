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
    """Each text's sentences. `index` is that of the Series that held the texts, if one did."""

    def __init__(self, parsed: Iterable[Sentences], index: Any = None) -> None:
        super().__init__(parsed)
        self._index = index

    def to_pandas(self) -> Any:
        """A row for each word, under its text's label in the Series, or else its position."""
        import pandas as pd

        numbers, word_counts = list[int](), []
        for text in self:
            for number, sentence in enumerate(text, 1):
                numbers += [number] * len(sentence.words)
            word_counts.append(sum(len(sentence.words) for sentence in text))
        index = pd.RangeIndex(len(self)) if self._index is None else self._index
        frame = Sentences(chain.from_iterable(self)).to_pandas().assign(sentence=numbers)
        return frame.set_axis(index.repeat(word_counts))


def _attachment(head: str, sentence: Sentence) -> tuple[int | None, str | None]:
    if not head.isdecimal() or int(head) > len(sentence.words):
        return None, None
    return int(head), sentence.words[int(head) - 1][FORM] if int(head) else None
