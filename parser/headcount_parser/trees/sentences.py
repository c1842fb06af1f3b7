"""Tokenized text: one sentence a line."""

import re
from collections.abc import Iterator
from pathlib import Path

from headcount_parser.trees.tree import unescaped
from headcount_text.errors import InputError
from headcount_text.files import read_lines, source_name

MAX_WORDS = 100_000

_WORD = re.compile(r"\S+", re.ASCII)
_TREE = re.compile(r"\([^\s()]{1,20} \([^\s()]{1,20} [^\s()]{1,200}\)", re.ASCII)
# As language model tools and BLLIP's parser mark sentences. BLLIP's may carry a name: `<s 12>`.
_OPENING = re.compile(r"\A(?:\s*<s(?:\s[^<>]{0,200})?>)+", re.IGNORECASE)
_CLOSING = re.compile("</s>", re.IGNORECASE)
_LAST_CLOSING = re.compile(r"</s>(?=\s*(?:<s[\s>]|\Z))", re.IGNORECASE)


def read_tokenized(path: Path, *, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The words of each line that has any, without the marks <s> and </s> around them."""
    for number, line in read_lines(path, encoding=encoding):
        if line.lstrip().startswith("(") and line.rstrip().endswith(")") and _TREE.search(line):
            cause = "this is a tree; `headcount trees words` prints a treebank's sentences"
            raise InputError(source_name(path), number, cause)
        # In a line that no mark opens, `</s>` among the words is a word, as in a text about HTML.
        for marked in (_CLOSING if _OPENING.match(line) else _LAST_CLOSING).split(line):
            sentence = _OPENING.sub("", marked)
            words = _WORD.findall(sentence)
            if len(words) > MAX_WORDS:
                cause = f"the sentence has more than {MAX_WORDS:,} words"
                raise InputError(source_name(path), number, cause)
            if sentence.strip():
                yield list(map(unescaped, words))
