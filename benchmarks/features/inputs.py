"""What the rows are given: queries and sentences from a treebank, and raw text from Wikinews."""

import itertools
import random
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from benchmarks.peers.files import kept
from benchmarks.treebanks import data_file, treebank
from benchmarks.workloads import Workloads, as_columns, as_strings
from headcount_common.files.passages import read_lines
from headcount_common.text.tokenizer import tokenize
from headcount_parser import read_conllu

_WORD = r"[A-Za-z]+(?:['-][a-z]+)?[,.;:]?"
_TWO_WORDS = re.compile(rf"(?<!\S){_WORD} {_WORD}(?!\S)")


class Inputs:
    """A method with a size draws a new batch, with no item twice."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self._random = random.Random(0)
        work.mkdir(parents=True, exist_ok=True)

    def mixed(self, size: int) -> list[str]:
        return as_strings(self._workloads.mixed(size))

    def contexts(self, size: int) -> list[str]:
        return as_strings(self._workloads.contexts(size))

    def pairs(self, size: int) -> list[list[str]]:
        return as_columns(self._workloads.bigrams(size))

    def punctuated(self, size: int) -> list[str]:
        """Two words as they were typed, such as `However, the` and `don't know`."""
        return self._random.sample(self._punctuated, size)

    def words(self, size: int) -> list[str]:
        return self._cut(size, "{}", slice(None))

    def prefixes(self, size: int) -> list[str]:
        return self._cut(size, "{}*", slice(4))

    def suffixes(self, size: int) -> list[str]:
        return self._cut(size, "*{}", slice(-4, None))

    def infixes(self, size: int) -> list[str]:
        return self._cut(size, "*{}*", slice(1, 4))

    def sentences(self, size: int) -> list[str]:
        return self._random.sample(self._sentences, size)

    def news(self, size: int) -> list[str]:
        """Paragraphs of one sentence, which the index of news has."""
        return self._random.sample(self._news_sentences, size)

    def sample(self, paragraphs: int) -> Path:
        """A file of so many paragraphs."""
        lines = (f"{line}\n" for line in itertools.islice(self._paragraphs(), paragraphs))
        path = self.work / f"news-{paragraphs}.txt"
        return kept(path, lambda to: to.write_text("".join(lines), encoding="utf-8"))

    def _paragraphs(self) -> Iterator[str]:
        return (line for _, line in read_lines(data_file(self.data, "text/wikinews.txt")))

    def _cut(self, size: int, template: str, letters: slice) -> list[str]:
        """From running text, so that common words come as often as they do there."""
        drawn: dict[str, None] = {}
        while len(drawn) < size:
            drawn[template.format(self._random.choice(self._words)[letters])] = None
        return list(drawn)

    @cached_property
    def _workloads(self) -> Workloads:
        return Workloads(treebank(self.data, "ewt-train"))

    @cached_property
    def _sentences(self) -> list[str]:
        sentences = read_conllu(treebank(self.data, "ewt-train"))
        return list(dict.fromkeys(sentence.comment("text") for sentence in sentences))

    @cached_property
    def _words(self) -> list[str]:
        """Not `cannot`, which is two tokens and leaves no room for a window of four."""
        words = re.findall(r"\b[a-z]{5,}\b", " ".join(self._sentences))
        return [word for word in words if tokenize(word) == [word]]

    @cached_property
    def _news_sentences(self) -> list[str]:
        is_one_sentence = re.compile(r"[^.!?]{40,}\.").fullmatch
        return list(dict.fromkeys(filter(is_one_sentence, self._paragraphs())))

    @cached_property
    def _punctuated(self) -> list[str]:
        found = dict.fromkeys(_TWO_WORDS.findall("\n".join(self._paragraphs())))
        marked = (text for text in found if not text.replace(" ", "").isalpha())
        return [text for text in marked if len(tokenize(text)) <= 5]
