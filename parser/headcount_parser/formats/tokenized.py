"""Tokenized text: one sentence a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from headcount_common.errors import InputError
from headcount_common.files.passages import read_lines, source_name
from headcount_parser.formats.raw_text import CONLLU_ROW
from headcount_parser.formats.tree import unescaped

MAX_WORDS = 100_000

_WORD = re.compile(r"\S+", re.ASCII)
_TREE = re.compile(r"\([^\s()]{1,20} \([^\s()]{1,20} [^\s()]{1,200}\)", re.ASCII)
# As language model tools and BLLIP's parser mark sentences. BLLIP's may carry a name: `<s 12>`.
_OPENING = re.compile(r"\A(?:\s*<s(?:\s[^<>]{0,200})?>)+", re.IGNORECASE)
_CLOSING = re.compile("</s>", re.IGNORECASE)
_LAST_CLOSING = re.compile(r"</s>(?=\s*(?:<s[\s>]|\Z))", re.IGNORECASE)


def read_tokenized(path: Path, *, encoding: str = "utf-8") -> Iterator[list[str]]:
    for number, line in read_lines(path, encoding=encoding):
        if CONLLU_ROW.match(line):
            cause = "this is CoNLL-U; `headcount parse --phrases` reads it"
            raise InputError(source_name(path), number, cause)
        yield from sentences_of_line(line, source_name(path), number)


def sentences_of_line(line: str, source: str, number: int | None) -> Iterator[list[str]]:
    """The line's words, if it has any, without the marks <s> and </s> around them."""
    if line.lstrip().startswith("(") and line.rstrip().endswith(")") and _TREE.search(line):
        cause = "this is a tree; `headcount trees words` prints a treebank's sentences"
        raise InputError(source, number, cause)
    # In a line that no mark opens, `</s>` among the words is a word, as in a text about HTML.
    for marked in (_CLOSING if _OPENING.match(line) else _LAST_CLOSING).split(line):
        sentence = _OPENING.sub("", marked)
        words = _WORD.findall(sentence)
        if len(words) > MAX_WORDS:
            raise InputError(source, number, f"the sentence has more than {MAX_WORDS:,} words")
        if sentence.strip():
            yield list(map(unescaped, words))
