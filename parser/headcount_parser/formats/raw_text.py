"""Raw text as CoNLL-U sentences that await their tags and heads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from headcount_common.corpora import CorpusSettings, Document
from headcount_common.corpora.web_text import without_html
from headcount_common.errors import InputError
from headcount_common.text.characters import as_seen, composed
from headcount_common.text.layout import Layout, arrange, with_line_feeds
from headcount_common.text.offsets import WordFinder
from headcount_common.text.tokenizer import Token, split_sentences
from headcount_parser.formats.arguments import checked_text, items_of
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.naming import single_line

NOT_RAW_TEXT = (
    "this is CoNLL-U, not raw text; give its file to `headcount parse` and leave out --text, "
    "or in Python to `read_corpus`"
)
CONLLU_ROW = re.compile(r"^1(?:\t[^\t\n]*){9}$", re.MULTILINE)
_BLANKS = ("_",) * 7
"""From LEMMA to DEPS."""


class RawText:
    """A string. Its lines are judged as `build` judges them, unless the settings say."""

    def __init__(
        self,
        text: str,
        settings: CorpusSettings | None = None,
        source: str = "input",
        *,
        decodes_html: bool = False,
    ) -> None:
        text, self._settings = checked_text(text), settings or CorpusSettings()
        self._source = source
        text, edits = without_html(text) if decodes_html else (text, [])
        lines = with_line_feeds(text.removeprefix("\ufeff")) + "\n"
        arranged, self.layout = arrange(lines, self._settings.lines)
        self.document = Document(arranged, 1, original=text, edits=edits)

    def __iter__(self) -> Iterator[Sentence]:
        refuse_conllu(self.document, self._source)
        sentences = split_document(self.document, self._settings, self._source)
        for number, sentence in enumerate(sentences, 1):
            sentence.set_comment("sent_id", str(number))
            if number == 1:
                sentence.mark_new_document()
            yield sentence


def split_texts(texts: Iterable[str], settings: CorpusSettings) -> list[list[Sentence]]:
    """All at once, so that a bad text is found before any time goes into parsing."""
    split = []
    for place, text in enumerate(items_of(texts, "texts", "strings", "for one, call parse_text")):
        name = f"texts[{place}]"
        split.append(list(RawText(checked_text(text, name), settings, name)))
    return split


def refuse_conllu(document: Document, source: str, cause: str = NOT_RAW_TEXT) -> None:
    if "\t" in document.original and (row := CONLLU_ROW.search(document.original)):
        line = (document.line or 1) + document.original.count("\n", 0, row.start())
        raise InputError(source, line, cause)


def split_document(
    document: Document, settings: CorpusSettings, source: str = "input"
) -> Iterator[Sentence]:
    finder = WordFinder(document.original, document.start)
    for below, text in enumerate(document.text.split("\n")):
        # In CoNLL-U, `# text` must be spelled as the words are.
        paragraph = single_line(as_seen(composed(text)))
        split = split_sentences(paragraph, settings.language)
        if split and settings.lines is Layout.SENTENCES:
            split = [list(chain.from_iterable(split))]
        for place, tokens in enumerate(split):
            sentence = _sentence(paragraph, tokens, opens_paragraph=not place)
            sentence.offsets = [document.as_given(finder.find(word)) for word in sentence.forms]
            sentence.source, sentence.line = source, document.line_of(below)
            yield sentence


def _sentence(paragraph: str, tokens: Sequence[Token], *, opens_paragraph: bool) -> Sentence:
    sentence = Sentence(has_own_lines=False)
    sentence.rows += [["# newpar"]] if opens_paragraph else []
    sentence.rows.append([f"# text = {paragraph[tokens[0].start : tokens[-1].end]}"])
    rows, words = sentence.rows, sentence.words
    for _, end, parts in tokens:
        misc = "SpaceAfter=No" if paragraph[end : end + 1].strip() else "_"
        if len(parts) > 1:
            places = f"{len(words) + 1}-{len(words) + len(parts)}"
            rows.append([places, "".join(parts), *_BLANKS, misc])
            misc = "_"
        for form in parts:
            words.append(row := [str(len(words) + 1), form, *_BLANKS, misc])
            rows.append(row)
    return sentence
