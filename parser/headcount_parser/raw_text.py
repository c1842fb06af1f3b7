"""Raw text as CoNLL-U sentences that await their tags and heads."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from headcount_parser.conllu import MISC, Sentence
from headcount_text.characters import composed
from headcount_text.files import Passage, read_passages
from headcount_text.languages import ENGLISH, NOT_ENGLISH, looks_foreign
from headcount_text.layout import STRETCH_CHARACTERS, Layout, arrange, stretches
from headcount_text.tokenizer import Token, split_sentences

_CONLLU_ROW = re.compile(r"^1(?:\t[^\t\n]*){9}$", re.MULTILINE)


@dataclass
class TextReader:
    """Reads one text. Its lines are judged as `build` judges them, unless `lines` is given."""

    lines: Layout | None = None
    language: str = ENGLISH
    report: Callable[[str], None] = lambda remark: None
    layouts: list[Layout] = field(default_factory=list, init=False)
    """What the lines have been taken for so far."""

    def read(self, path: Path, *, encoding: str = "utf-8") -> Iterator[Sentence]:
        return self._sentences(read_passages(path, encoding=encoding, size=STRETCH_CHARACTERS))

    def split(self, text: str) -> Iterator[Sentence]:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return self._sentences([Passage("input", 1, text + "\n")])

    def _sentences(self, passages: Iterable[Passage]) -> Iterator[Sentence]:
        numbers = count(1)
        for passage in self._arranged(passages):
            for line, text in passage.numbered_lines():
                # CoNLL-U must be in NFC.
                paragraph = composed(" ".join(text.split()))
                split = split_sentences(paragraph, self.language)
                if split and self.lines is Layout.SENTENCES:
                    split = [list(chain.from_iterable(split))]
                for place, tokens in enumerate(split):
                    sentence = _sentence(paragraph, tokens, next(numbers), not place)
                    sentence.source = passage.source
                    sentence.line = line - len(sentence.rows) + len(sentence.words)
                    yield sentence

    def _arranged(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        for passage, before in stretches(passages):
            if row := _CONLLU_ROW.search(passage.text):
                raise passage.error(row.start(), "this is CoNLL-U, not raw text; leave out --text")
            if not self.layouts and self.language == ENGLISH and looks_foreign(passage.text):
                self.report(f"{passage.source}: {NOT_ENGLISH}")
            text, layout = arrange(passage.text, self.lines, before)
            if layout not in self.layouts:
                where = f", from line {passage.first_line}" if self.layouts else ""
                self.layouts.append(layout)
                if where or "\n" in passage.text.strip():  # One line leaves nothing to choose.
                    self.report(f"{passage.source}{where}: {layout.remark}")
            yield passage._replace(text=text)


def _sentence(
    paragraph: str, tokens: Sequence[Token], number: int, opens_paragraph: bool
) -> Sentence:
    sentence = Sentence()
    comments = [f"# sent_id = {number}", f"# text = {paragraph[tokens[0].start : tokens[-1].end]}"]
    sentence.rows += [[comment] for comment in ["# newpar"] * opens_paragraph + comments]
    for _, end, words in tokens:
        first = len(sentence.words) + 1
        rows = [[str(place), word, *"_" * 8] for place, word in enumerate(words, first)]
        sentence.words += rows
        if len(rows) > 1:
            rows.insert(0, [f"{first}-{len(sentence.words)}", "".join(words), *"_" * 8])
        if paragraph[end : end + 1].strip():
            rows[0][MISC] = "SpaceAfter=No"
        sentence.rows += rows
    return sentence
