"""The peer, UDPipe 1, tagging and parsing given words."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ufal import udpipe

from headcount_parser import Sentence
from headcount_parser.formats.conllu import sentences_in


class UDPipe:
    def __init__(self, model: Path) -> None:
        self._model = udpipe.Model.load(str(model))
        if self._model is None:
            raise SystemExit(f"{model} is not a UDPipe model")
        default = udpipe.Pipeline.DEFAULT
        self._pipeline = udpipe.Pipeline(self._model, "conllu", default, default, "conllu")

    def process(self, conllu: str) -> str:
        error = udpipe.ProcessingError()
        parsed = self._pipeline.process(conllu, error)
        if error.occurred():
            raise SystemExit(error.message)
        return parsed

    def parse(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        return sentences_in(self.process(bare_words(sentences)).split("\n"))


def bare_words(sentences: Iterable[Sentence]) -> str:
    """CoNLL-U with the words and multiword tokens, and no annotation."""
    return "".join(
        "".join(
            "\t".join([*row[:2], *"_" * 8]) + "\n"
            for row in sentence.rows
            if len(row) > 1 and "." not in row[0]
        )
        + "\n"
        for sentence in sentences
    )
